import subprocess
import sys

import pytest

from rag.parsers.isolation import OUT_OF_MEMORY_STATUS
from tests.servers import ROOT

AS_ON_MACOS = """
import resource, sys, time
from rag.parsers import child
sys.platform = "darwin"
resource.setrlimit = lambda *_: None
child._MemoryCap().set(child._resident_bytes() + (50 << 20))
held = b"x" * ({megabytes} << 20)
time.sleep({seconds})
"""


@pytest.mark.parametrize(("megabytes", "seconds", "status"), [(1, 0.3, 0), (100, 30, OUT_OF_MEMORY_STATUS)])
def test_memory_is_capped_where_the_system_ignores_the_limit(megabytes, seconds, status):
    script = AS_ON_MACOS.format(megabytes=megabytes, seconds=seconds)
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == status
