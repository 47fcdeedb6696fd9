import mmap
import sys
from pathlib import Path

import pytest

from inference.server.resident import release_mapped

SIZE = 4 << 20


def resident_kib(file):
    block = Path("/proc/self/smaps").read_text().partition(str(file))[2]
    return int(block.partition("Rss:")[2].split()[0])


@pytest.mark.skipif(sys.platform != "linux", reason="It does nothing elsewhere.")
def test_a_mapped_file_gives_its_memory_back_and_can_still_be_read(tmp_path):
    file = tmp_path / "weights.bin"
    file.write_bytes(b"w" * SIZE)
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        assert mapped[:].count(b"w") == SIZE and resident_kib(file) > 0
        release_mapped(file)
        assert resident_kib(file) == 0
        assert mapped[:].count(b"w") == SIZE
