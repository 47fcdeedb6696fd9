#!/usr/bin/env python3
"""Django's management commands, with the private servers running for those that need them."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.argv.append("help")
    if sys.argv[1] == "test" or not all(find_spec(name) for name in ("django", "channels", "rattler")):
        os.execvp("sh", ["sh", str(Path(__file__).resolve().with_name("run")), *sys.argv[1:]])

    from companion.cli import main

    main()
