import json
import logging
import traceback
from typing import Any

OURS = ("companion", "rag", "memory", "search", "text", "common", "inference")


def is_news(record: logging.LogRecord) -> bool:
    """A health check that says "not yet" is doing its job."""
    return _route_of(record) != "/healthz"


def _route_of(record: logging.LogRecord) -> str:
    """The pattern, since the path itself may hold a token."""
    match = getattr(getattr(record, "request", None), "resolver_match", None)
    return f"/{match.route}" if match else "an unknown route"


class PrivateFormatter(logging.Formatter):
    """Logs where an exception arose but not its text, which often quotes a message or a row.

    For the same reason, a library's line is logged without the values that it would fill in.
    """

    def __init__(self, with_exception_text: bool = False, as_json: bool = False) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self.with_exception_text, self.as_json = with_exception_text, as_json

    def format(self, record: logging.LogRecord) -> str:
        if not self.with_exception_text and (status := getattr(record, "status_code", None)):
            record.msg, record.args = "Status %s for %s", (status, _route_of(record))
        elif not self.with_exception_text and record.name.partition(".")[0] not in OURS:
            record.msg, record.args = str(record.msg).partition("\n")[0][:80] if record.args else "An event", ()
            record.msg += f" ({record.module}.py:{record.lineno})"
        record.exc_text = None  # another handler may have left its own there
        if not self.as_json:
            return super().format(record)
        entry = {
            "time": self.formatTime(record),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(entry | ({"exception": self.formatException(record.exc_info)} if record.exc_info else {}))

    def formatException(self, ei: Any) -> str:
        if self.with_exception_text or ei[0] is None:
            return super().formatException(ei)
        return "".join(traceback.format_tb(ei[2])) + f"{ei[0].__module__}.{ei[0].__qualname__}"
