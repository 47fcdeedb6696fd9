"""Every socket counts as an open file, and macOS starts a program with room for only 256."""

import resource
from contextlib import suppress

OPEN_FILES = 10_240  # macOS may refuse more, although it reports no hard limit


def raise_open_file_limit() -> None:
    """The processes that this one starts inherit it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):  # the old limit is enough for one person
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
