import subprocess
import sys

import pytest

from tests.servers import ROOT

START = """
import resource
from companion.cli import main
resource.setrlimit(resource.RLIMIT_NOFILE, (256, {hard}))
main()
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""


@pytest.mark.parametrize("hard", [256, 2000])
def test_a_start_raises_the_limit_on_open_files_as_far_as_it_may(hard):
    command = [sys.executable, "-c", START.format(hard=hard), "--version"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-1] == str(hard)
