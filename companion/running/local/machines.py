"""Says why Companion cannot run on a machine. `run` calls this before anything is installed, so it stands alone.

It also runs on Pythons that are too old for Companion, back to 3.8.
"""

import platform
import sys

# The oldest systems for which every pinned package has a wheel. `./run lock --check` holds the lock to them.
OLDEST_MACOS = 15
OLDEST_GLIBC = {"x86_64": (2, 28), "aarch64": (2, 35)}
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
WRONG_PYTHON = 3  # the exit status that tells `run` that the machine is not at fault


def obstacle(system: str, processor: str, version: str) -> str:
    """One sentence, or nothing if it can run. The version is that of macOS, or on Linux that of glibc."""
    numbers = tuple(int(number) for number in version.split(".")[:2] if number.isdecimal())
    if system == "Darwin":
        if processor != "arm64":
            return (
                "Companion cannot run on an Intel Mac, for which its engine is no longer built: "
                "use Docker, or on Apple silicon install a Python for arm64."
            )
        if numbers < (OLDEST_MACOS,):
            return f"Companion needs macOS {OLDEST_MACOS} or newer, and this is {version}: update it, or use Docker."
        return ""
    if system != "Linux":
        return f"Companion does not run on {system} itself: use WSL or Docker, as docs/machines.md describes."
    if processor not in OLDEST_GLIBC:
        return f"Companion needs a 64-bit x86 or Arm system, and this one is {processor}."
    if numbers < OLDEST_GLIBC[processor]:
        needed = ".".join(map(str, OLDEST_GLIBC[processor]))
        return f"Companion needs glibc {needed} or newer, and this system has {version or 'none'}: use Docker."
    return ""


def require_supported_machine() -> None:
    system = platform.system()
    version = platform.mac_ver()[0] if system == "Darwin" else platform.libc_ver()[1]
    processor = platform.machine() if sys.maxsize > 2**32 else "32-bit"
    if sentence := obstacle(system, processor, version):
        sys.exit(sentence)


def require_supported_python() -> None:
    """Only for `run`, whose pinned packages have wheels for these versions alone."""
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    if version not in PYTHONS:
        print(f"Companion needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and found {version}", file=sys.stderr)
        sys.exit(WRONG_PYTHON)


if __name__ == "__main__":
    require_supported_machine()
    require_supported_python()
