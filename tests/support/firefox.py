"""The system's own Firefox, which Playwright drives through WebDriver BiDi."""

import os
import shutil
import socket
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
FIREFOX = pytest.param(
    "firefox", marks=[pytest.mark.slow, pytest.mark.skipif(not PROGRAM, reason="needs Firefox")]
)
# For tests that use `visit` or the bridge's `preview`. BiDi cannot emulate a finger.
both_browsers = pytest.mark.parametrize("engine", ["chromium", FIREFOX])

QUIET = {
    "app.normandy.enabled": False,
    "app.update.auto": False,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.server": "",
    "toolkit.telemetry.unified": False,
}


@contextmanager
def launch_firefox(playwright):
    """Whatever is not for loopback goes to a proxy that is ours and takes no call."""
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        proxy = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": dead_end.getsockname()[1],
            "network.proxy.socks5_remote_dns": True,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
        }
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=Path(__file__).with_name("firefox_relay.py"),
            firefox_user_prefs=QUIET | proxy,
            env={
                "FIREFOX": PROGRAM,
                "HOME": os.environ["HOME"],
                "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                # Without this a release build ignores `services.settings.server`.
                "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
            },
        )
        yield browser
        browser.close()
