"""Search in a large library. The contents are generated."""

import json
from argparse import Namespace

from benchmarks.driving import Figures, inside
from tests.servers import Instance


def measure(options: Namespace) -> Figures:
    with Instance() as instance:  # never started: each command brings the database up, and nothing else runs
        instance.command("migrate")
        for size in sorted(options.passages):
            yield from json.loads(inside(instance, "large_library", f"print_searches({size})"))
