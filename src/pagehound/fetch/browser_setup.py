"""Finding a browser to render with, without starting one."""

import json
import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

lazy import platformdirs

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def browser_problem() -> str | None:
    """What rendering lacks and how to get it, or None if nothing is missing."""
    spec = find_spec("playwright")
    if spec is None or spec.origin is None:
        return "rendering needs Playwright; install it with: pip install 'pagehound[render]'"
    if installed_chromium() or _has_own_chromium(Path(spec.origin).parent / "driver" / "package"):
        return None
    return (
        "rendering needs Chromium; put `chromium` on your PATH, "
        f"or download one with: {sys.executable} -m playwright install chromium"
    )


def installed_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _COMMANDS)), None)


def _has_own_chromium(package: Path) -> bool:
    browsers = json.loads((package / "browsers.json").read_bytes())["browsers"]
    revision = next(each["revision"] for each in browsers if each["name"] == "chromium-headless-shell")
    return (_downloads(package) / f"chromium_headless_shell-{revision}" / "INSTALLATION_COMPLETE").exists()


def _downloads(package: Path) -> Path:
    """Where `playwright install` puts browsers."""
    if folder := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return package / ".local-browsers" if folder == "0" else Path(folder)
    return platformdirs.user_cache_path("ms-playwright", appauthor=False, opinion=False)
