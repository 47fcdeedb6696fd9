"""Finds a Chromium for the tests and the screenshots, and gets one if there is none. It is also a pytest plugin."""

import os
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
DOWNLOAD = "playwright install chromium --no-shell"
PACKAGE_MANAGERS = {
    "apt-get": "apt-get update -qq && apt-get install -qq --no-install-recommends chromium",
    "dnf": "dnf install -qy chromium",
    "pacman": "pacman -S --noconfirm chromium",
    "zypper": "zypper --non-interactive install chromium",
}


class NoChromium(Exception):
    """The message names the one command to run."""


def find_chromium(download):
    """The system's, else Playwright's, whose place is `download`, else the package manager's."""
    if found := _installed(download):
        return found
    if not download.exists():
        _say("The browser tests need Chromium. Downloading Playwright's (only needed once).")
        _succeeds(DOWNLOAD.split())
    if _starts(download):
        return download
    install = _install_command(download)
    as_root = _way_to_root()
    if install and as_root is not None:
        _say(f"Getting Chromium to run with: {install}")
        _succeeds([*as_root, "/bin/sh", "-c", f"export DEBIAN_FRONTEND=noninteractive; {install}"])
        if found := _installed(download):
            return found
    command = f"sudo sh -c {shlex.quote(install)}" if install else f"./run tool {DOWNLOAD}"
    raise NoChromium(f"The browser tests need Chromium, and none could be had. Run this, and test again: {command}")


def launch_chromium(playwright):
    outcome = _outcome(playwright.chromium.executable_path)
    if isinstance(outcome, NoChromium):
        raise NoChromium(str(outcome))
    return playwright.chromium.launch(executable_path=outcome, args=["--no-sandbox"])


def pytest_sessionstart(session):
    """With several processes, the first one sets up before it starts the others, whose output is not shown."""
    if session.config.getoption("numprocesses"):
        _set_up()


def pytest_collection_finish(session):
    """Set up before the first test, while what is printed can still be seen."""
    needed = any(item.get_closest_marker("browser") or item.get_closest_marker("drill") for item in session.items)
    if needed and not session.config.option.collectonly:
        _set_up()


def _set_up():
    with sync_playwright() as playwright:
        outcome = _outcome(playwright.chromium.executable_path)
    if isinstance(outcome, NoChromium):
        _say(outcome)


@cache
def _outcome(download):
    """The executable or the failure, so that a machine without Chromium is not searched again for each test."""
    try:
        return find_chromium(Path(download))
    except NoChromium as failure:
        return failure


def _installed(download):
    candidates = [Path(path) for path in map(shutil.which, NAMES) if path]
    return next(filter(_starts, [*candidates, download]), None)


def _starts(executable):
    """Being there is not enough: Ubuntu's may be a stub for a snap, and a download may lack its libraries."""
    return _succeeds([executable, "--version"], quiet=True)


def _install_command(download):
    """What root must run; empty if no package manager is known."""
    if download.exists() and shutil.which("apt-get"):
        return shlex.join([sys.executable, "-m", "playwright", "install-deps", "chromium"])
    return next((command for program, command in PACKAGE_MANAGERS.items() if shutil.which(program)), "")


def _way_to_root():
    """The words that run a command as root without a password; None if there are none."""
    if os.geteuid() == 0:
        return []
    return ["sudo", "-n"] if _succeeds(["sudo", "-n", "true"], quiet=True) else None


def _succeeds(command, quiet=False):
    # Behind a firewall, Playwright would otherwise wait half a minute for each of five tries.
    env = {"PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": "10000", **os.environ}
    try:
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError:
        return False
    if done.returncode and not quiet:
        lines = [line for line in (done.stdout + done.stderr).splitlines() if line.strip()]
        _say("\n  ".join(["That failed:", *lines[-5:]]))
    return done.returncode == 0


def _say(sentence):
    print(sentence, file=sys.stderr, flush=True)
