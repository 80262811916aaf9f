import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = os.environ.get("KANDEV_TEST_BROWSER") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path)
