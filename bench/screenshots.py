"""Scores the bridge's screenshots against the browser's own: python -m bench.screenshots [CASE ...]"""

import argparse
import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.bridge.fidelity import CASES, photograph, score
from tests.bridge.harness import WINDOW, Preview, Site


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--ratio", type=float, default=1, help="device pixels to a CSS pixel")
    parser.add_argument("--out", type=Path, help="a folder in which to keep both pictures of each case")
    parser.add_argument("--scroll-bars", action="store_true", help="show classic scroll bars")
    options = parser.parse_args()
    with sync_playwright() as playwright, Site() as workbench, Site(workbench.origin) as site:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("KANDEV_TEST_BROWSER") or shutil.which("chromium"),
            # Emulation alone would scale a layout made for ratio 1, as no real screen does.
            args=[f"--force-device-scale-factor={options.ratio}"],
            ignore_default_args=["--hide-scrollbars"] if options.scroll_bars else [],
        )
        preview = Preview(
            browser.new_page(viewport=WINDOW, device_scale_factor=options.ratio), workbench, site
        )
        for case in options.cases:
            print(f"{case:16}{measure(preview, case, options.out):6.1f}", flush=True)


def measure(preview, case, folder):
    truth, taken = photograph(preview, case)
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        truth.save(folder / f"{case}-browser.png")
        taken.save(folder / f"{case}-bridge.png")
    return score(truth, taken)


if __name__ == "__main__":
    main()
