"""Gives back the memory of model files that the engine has finished reading."""

import ctypes
import mmap
from contextlib import suppress
from pathlib import Path


def release_mapped(file: Path) -> None:
    """OpenVINO maps the weights and then copies them into a layout of its own, which leaves them resident twice.

    The mapping is read-only, so whatever is needed again is read again. It does nothing outside Linux.
    """
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_text().splitlines():
            addresses, permissions, *_, path = line.split(maxsplit=5)
            if path == str(file.resolve()) and "w" not in permissions:
                start, end = (int(address, 16) for address in addresses.split("-"))
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
