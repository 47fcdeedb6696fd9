"""Makes the `run` script's environments and lock files. It runs before anything is installed, so it stands alone."""

import fcntl
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BYTES_NEEDED = 1400 << 20  # the environment, and the downloads while it is made
KEEP_UNUSED_SECONDS = 7 * 24 * 3600
# About 130 MiB that nothing loads: the installer, libraries' own tests, and engines for devices other than the processor.
UNUSED = (
    *("pip", "pip-*", "setuptools", "setuptools-*", "pkg_resources", "distutils-precedence.pth"),
    *("numpy/**/tests", "twisted/**/test"),
    *("openvino/include", "openvino/libs/*_intel_[gn]pu_*", "openvino/libs/cache.json"),
)


def install(environment: Path, pins: Path, below: Path | None = None) -> None:
    """Make a virtual environment with the lock's packages, through which those of `below` can be seen too."""
    environment.parent.mkdir(parents=True, exist_ok=True)
    with (environment.parent / "install.lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if (environment / "ready").exists() and (environment / "bin/python").exists():
            return
        shutil.rmtree(environment, ignore_errors=True)
        remove_unused(environment.parent)
        if shutil.disk_usage(environment.parent).free < BYTES_NEEDED:
            sys.exit(
                f"The disk that holds {environment.parent} is too full: "
                "free 2 GB, or set COMPANION_CACHE to a folder on another disk."
            )
        print(f"Installing Python packages in {environment}. It takes a few minutes, once.", file=sys.stderr)
        installer = _create(environment, os.path.realpath(below / "bin/python") if below else sys.executable)
        if not _succeeds(*installer, "--quiet", "--no-deps", "-r", pins):
            sys.exit(
                "The Python packages could not be installed: check the network (or set HTTPS_PROXY, "
                "or PIP_INDEX_URL for a mirror) and start again, and finished downloads will be reused."
            )
        remove_matching(_packages(environment), UNUSED)
        if below:
            (_packages(environment) / "product.pth").write_text(f"{_packages(below)}\n")
        (environment / "ready").touch()


def remove_matching(folder: Path, patterns: tuple[str, ...]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def remove_unused(environments: Path) -> None:
    """Remove what earlier versions left. A running Companion holds a shared lock on its environment's stamp."""
    for stamp in environments.glob("*/ready"):
        if time.time() - stamp.stat().st_mtime > KEEP_UNUSED_SECONDS:
            with suppress(OSError), stamp.open() as held:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                stamp.unlink()
                shutil.rmtree(stamp.parent)


def write_locks(uv: str | Path, options: list[str]) -> None:
    """Pin versions for every platform. No index is named, so the locks work behind any mirror."""
    pin = [uv, "pip", "compile", "--directory", ROOT, "--quiet", "--universal", "--python-version", "3.11"]
    pin += ["--no-annotate", "--custom-compile-command", "./run lock", *options]
    if not (
        _succeeds(*pin, "pyproject.toml", "--no-emit-package", "openvino-telemetry", "-o", "requirements.lock")
        and _succeeds(*pin, "--group", "dev", "-c", "requirements.lock", "-o", "requirements-dev.lock")
    ):
        sys.exit("The dependencies could not be resolved.")


def check_lock(uv: str | Path, scratch: Path) -> None:
    """Every pin must have a wheel, since a student's laptop has no compiler. Nothing is installed."""
    machines = runpy.run_path(str(Path(__file__).with_name("machines.py")))
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = f"{machines['OLDEST_MACOS']}.0"
    platforms = [f"{kind}-manylinux_{major}_{minor}" for kind, (major, minor) in machines["OLDEST_GLIBC"].items()]
    trial = [uv, "pip", "install", "--quiet", "--dry-run", "--no-deps", "--only-binary", ":all:"]
    trial += ["--python", sys.executable, "--target", scratch / "packages", "-r", ROOT / "requirements.lock"]
    for platform in [*platforms, "aarch64-apple-darwin"]:
        for python in machines["PYTHONS"]:
            if not _succeeds(*trial, "--python-platform", platform, "--python-version", python):
                sys.exit(f"requirements.lock cannot be installed for Python {python} on {platform}.")
        print(f"requirements.lock has wheels for {platform}.")


def lock(options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        uv: str | Path | None = shutil.which("uv")
        if not uv:
            _succeeds(*_create(Path(folder), sys.executable), "--quiet", "uv")
            uv = Path(folder, "bin/uv")
        if options == ["--check"]:
            check_lock(uv, Path(folder))
        else:
            write_locks(uv, options)


def _create(environment: Path, python: str) -> list[str | Path]:
    """Make an empty environment, and return the command that installs into it."""
    inside = environment / "bin/python"
    uv = shutil.which("uv")
    if uv and _succeeds(uv, "venv", "--quiet", "--no-project", "--python", python, environment):
        return [uv, "pip", "install", "--no-config", "--python", inside, "--compile-bytecode"]
    if subprocess.run([python, "-I", "-m", "venv", environment], capture_output=True).returncode:
        sys.exit("This Python cannot make virtual environments: install the python3-venv package (or uv).")
    return [inside, "-m", "pip", "install", "--disable-pip-version-check", "--no-user", "--prefer-binary"]


def _packages(environment: Path) -> Path:
    return next(environment.glob("lib/python3*/site-packages"))


def _succeeds(*command: str | Path) -> bool:
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONPYCACHEPREFIX")}
    env.setdefault("UV_SYSTEM_CERTS", "1")
    if "PIP_INDEX_URL" in env:
        env.setdefault("UV_DEFAULT_INDEX", env["PIP_INDEX_URL"])
    # Standard output belongs to the command that the person asked for.
    return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0


if __name__ == "__main__":
    os.umask(0o022)
    try:
        if sys.argv[1] == "lock":
            lock(sys.argv[2:])
        else:
            install(*map(Path, sys.argv[2:]))
    except OSError as error:
        sys.exit(f"{error.filename} cannot be written ({error.strerror}): set COMPANION_CACHE to a folder that can.")
    except KeyboardInterrupt:
        sys.exit(130)
