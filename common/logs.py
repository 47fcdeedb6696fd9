import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Logs where an exception arose but not its text, which often quotes a message or a row."""

    def __init__(self, with_exception_text: bool = False) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self.with_exception_text = with_exception_text

    def formatException(self, ei: Any) -> str:
        if self.with_exception_text or ei[0] is None:
            return super().formatException(ei)
        return "".join(traceback.format_tb(ei[2])) + f"{ei[0].__module__}.{ei[0].__qualname__}"
