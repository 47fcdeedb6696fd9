import argparse
import errno
import os
import sys
from pathlib import Path

from inference.errors import SetupError
from inference.prepare.choosing import prepare


def main() -> None:
    parser = argparse.ArgumentParser("python -m inference.prepare", description="Fetch and choose the models.")
    parser.add_argument("--cache", required=True, type=Path, help="the folder of downloads")
    parser.add_argument("--home", required=True, type=Path, help="the data folder, which records the choice of models")
    parser.add_argument("--no-chat", action="store_true", help="prepare no chat model")
    options = parser.parse_args()
    try:
        choice = prepare(options.cache.absolute(), options.home, os.environ, chat=not options.no_chat)
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        place = error.filename or options.cache
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit(f"The disk that holds {place} is full: free some space and start again.")
        sys.exit(f"{place} cannot be used ({error.strerror}): mend that, or set COMPANION_CACHE to another folder.")
    except KeyboardInterrupt:
        sys.exit(130)
    if not options.no_chat:
        print(f"The chat model is {choice['chat'].name}.")


if __name__ == "__main__":
    main()
