"""Finding a browser that Playwright can drive, for the app's benchmark and its tests."""

import os
import shutil

ADVICE = (
    "This needs Chromium, Chrome or Edge. Install one (on Debian: sudo apt install chromium), or "
    "set AUIE_BROWSER to its program"
)
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)


def find_browser() -> str | None:
    return next(filter(None, map(shutil.which, (os.getenv("AUIE_BROWSER", ""), *_PROGRAMS))), None)
