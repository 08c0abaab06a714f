"""Finds a Chromium for the tests of the HTML report, installing one if there is none.

`python -m tools.lab.browser` prints its path.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from .binaries import CACHE, Unavailable

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
FLAGS = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")


def find() -> str:
    """The browser's path. Call it before starting Playwright, which cannot be started twice in a thread."""
    if path := _on_path():
        return path
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "chromium.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        problems: list[str] = []
        if path := _on_path() or _from_apt(problems) or _from_playwright(problems):
            return path
    advice = (
        "The tests of the HTML report need Chromium. Install it with your package manager (Debian: "
        f"`sudo apt-get install chromium`), so that one of {', '.join(NAMES)} is on PATH."
    )
    raise Unavailable("\n\n".join([advice, *problems]))


def _on_path() -> str | None:
    return next(filter(None, map(shutil.which, NAMES)), None)


def _from_apt(problems: list[str]) -> str | None:
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        return None
    print("Installing chromium with apt-get, once.", file=sys.stderr)
    _run(problems, "apt-get", "update")
    _run(problems, "apt-get", "-o", "DPkg::Lock::Timeout=300", "install", "-y", "--no-install-recommends", "chromium")
    return _on_path()


def _from_playwright(problems: list[str]) -> str | None:
    with sync_playwright() as playwright:
        path = Path(playwright.chromium.executable_path)
    if not path.exists():
        print("Installing Playwright's Chromium, once.", file=sys.stderr)
        _run(problems, sys.executable, "-m", "playwright", "install", "--no-shell", "chromium")
    return str(path) if path.exists() else None


def _run(problems: list[str], *command: str) -> None:
    env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        problems.append(f"{' '.join(command)} failed:\n{(done.stdout + done.stderr)[-1000:]}")


if __name__ == "__main__":
    try:
        print(find())
    except Unavailable as error:
        sys.exit(str(error))
