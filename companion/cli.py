"""The `companion` command."""

import errno
import os
import sys

from companion.running.local.errors import SetupError
from companion.running.local.machines import require_supported_machine

USAGE = """\
companion up            Run Companion until Ctrl-C.
companion link          Print the address to open.
companion adduser NAME  Make an account (--admin, --teacher, --token).
companion sync FOLDER   Keep a collection in step with a folder (--collection NAME, --watch).
companion eval FILE     Measure answers on your own questions.
companion ledger verify Check every hash chain.
companion backup FILE   Save everything to one file; `restore FILE` and `push URL` bring it elsewhere.
companion doctor        Say what is wrong, and how to fix it.
companion train NAME    Train a classifier on its corpus, and score it (for developers).
companion serve ROLE    Run a single process, under a supervisor of your own.
companion help          List the remaining commands, Django's included.

Settings come from the environment: COMPANION_HOME, COMPANION_PORT, COMPANION_MODEL_URL and others (docs/running.md)."""


def main() -> None:
    require_supported_machine()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "companion.settings")
    os.environ.setdefault("SPT_NOENV", "1")  # naming a process must not overwrite its environment
    try:
        _dispatch(sys.argv[1:])
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        sys.exit("The disk is full: free some space and start again.")


def _dispatch(words: list[str]) -> None:
    # Windows cannot import these.
    from companion.running.local.open_files import raise_open_file_limit
    from companion.running.local.supervisor import interrupt_on_stop_signals

    raise_open_file_limit()
    match words:
        case ["up"]:
            from companion.running.launch.up import up

            interrupt_on_stop_signals()
            up()
        case [] | ["-h" | "--help"] | ["help", "up"] | ["up", "-h" | "--help"]:
            print(USAGE)
        case ["up", *_]:
            raise SetupError("`up` takes no options: set COMPANION_PORT and the like in the environment instead.")
        case ["--version" | "version"]:
            print(_version())
        case ["serve", *_] | ["help", "serve"]:
            from companion.running.launch.serve import serve

            interrupt_on_stop_signals()
            serve(words[1:] if words[0] == "serve" else ["--help"])
        case ["train", *_]:
            from companion.training import train

            train(words[1:])
        case _:
            from companion.running.launch.commands import manage

            if words[0] not in ("shell", "dbshell"):  # where Ctrl-C only cancels a line
                interrupt_on_stop_signals()
            manage(words)


def _version() -> str:
    import tomllib
    from importlib.metadata import version
    from pathlib import Path

    checkout = Path(__file__).resolve().parents[1] / "pyproject.toml"
    return tomllib.loads(checkout.read_text())["project"]["version"] if checkout.exists() else version("companion")
