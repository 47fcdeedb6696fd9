import os
import shutil
import subprocess
import sys

import pytest

from companion.running.local.machines import obstacle
from tests.servers import ROOT

# A Python on macOS, which stops where it would begin to install.
IMITATION = """#!{python}
import pkgutil, platform, runpy, sys
sys.version_info = {version}
platform.system = lambda: "Darwin"
platform.mac_ver = lambda: ["15.1"]
platform.machine = lambda: "{processor}"
if sys.argv[1] == "-c":
    exec(sys.argv[2])
if sys.argv[2].endswith("bootstrap.py"):
    sys.exit("Installing with {name}")
runpy.run_path(sys.argv[2], run_name="__main__")
"""


@pytest.mark.parametrize(
    "machine", [("Darwin", "arm64", "15.0"), ("Linux", "aarch64", "2.35"), ("Linux", "x86_64", "2.28")]
)
def test_a_supported_machine_has_no_obstacle(machine):
    assert obstacle(*machine) == ""


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (("Darwin", "x86_64", "15.1"), "Intel Mac"),
        (("Darwin", "arm64", "14.7.1"), "macOS 15"),
        (("Windows", "AMD64", ""), "WSL or Docker"),
        (("Linux", "armv7l", "2.36"), "64-bit"),
        (("Linux", "aarch64", "2.31"), "glibc 2.35"),
        (("Linux", "x86_64", ""), "has none"),
    ],
)
def test_any_other_is_told_why_in_one_sentence(machine, cause):
    sentence = obstacle(*machine)
    assert cause in sentence and ". " not in sentence


@pytest.mark.skipif(sys.platform != "linux", reason="setarch is Linux's")
def test_run_refuses_before_it_installs_anything(tmp_path):
    command = [shutil.which("setarch"), "linux32", ROOT / "run"]
    done = subprocess.run(command, env=os.environ | {"COMPANION_CACHE": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1 and "needs a 64-bit" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture
def run_with(tmp_path):
    """run_with(pythons) starts `run` where the only Pythons are these imitations: {name: (version, processor)}."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("dirname", "cat", "cksum"):
        (folder / name).symlink_to(shutil.which(name))

    def write(name, script):
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)

    def run(pythons, machine="Darwin arm64"):
        write("uname", f"#!/bin/sh\necho {machine}\n")
        for name, (version, processor) in pythons.items():
            write(name, IMITATION.format(python=sys.executable, name=name, version=version, processor=processor))
        environment = {"PATH": str(folder), "COMPANION_CACHE": str(tmp_path / "cache")}
        return subprocess.run([ROOT / "run"], env=environment, capture_output=True, text=True).stderr

    return run


@pytest.mark.parametrize("unusable", [((3, 11), "x86_64"), ((3, 15), "arm64"), ((3, 9), "arm64")])
def test_run_passes_over_a_python_that_it_cannot_use(run_with, unusable):
    assert run_with({"python3.11": unusable, "python3.14": ((3, 14), "arm64")}) == "Installing with python3.14\n"


@pytest.mark.parametrize(
    ("pythons", "machine", "cause"),
    [
        ({"python3": ((3, 15), "arm64")}, "Darwin arm64", "3.11 to 3.14, and found 3.15: install"),
        ({"python3.11": ((3, 11), "x86_64"), "python3": ((3, 9), "arm64")}, "Darwin arm64", "found 3.9"),
        ({"python3": ((3, 9), "x86_64")}, "Darwin x86_64", "Intel Mac"),
        ({}, "Darwin x86_64", "does not run on Darwin x86_64"),
        ({}, "Darwin arm64", "needs Python 3.11 to 3.14: install"),
    ],
)
def test_run_says_why_when_no_python_is_left(run_with, pythons, machine, cause):
    assert cause in run_with(pythons, machine)
