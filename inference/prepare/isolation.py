"""Runs a step in a process of its own, so that its memory is given back and its crash can be explained."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from inference.errors import SetupError, Unsuitable

Result = TypeVar("Result")


def isolated(step: Callable[[], Result]) -> Result:
    context = multiprocessing.get_context("fork")  # a fork keeps the cache's lock, even if its parent is killed
    ours, theirs = context.Pipe(duplex=False)
    sys.stdout.flush()
    child = context.Process(target=_run, args=(step, theirs), daemon=True)
    child.start()
    theirs.close()
    try:
        result, error = ours.recv()
    except EOFError:
        raise Unsuitable("preparing it crashed, perhaps for lack of memory") from None
    finally:
        ours.close()
        child.join(5)
    if error:
        raise error
    return result


def _run(step: Callable[[], Any], pipe: Any) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the engine chatters there
    try:
        pipe.send((step(), None))
    except (SetupError, Unsuitable, OSError) as error:
        pipe.send((None, error))
    except KeyboardInterrupt:
        pass
    except Exception as error:  # a stranger's files can be wrong in any way
        detail = str(error).strip().rpartition("\n")[2][:120]
        pipe.send((None, Unsuitable(f"its files were not understood ({type(error).__name__}: {detail})")))
    os._exit(0)
