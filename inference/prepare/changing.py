"""Changes the chat model of a running server. The old one answers until the new one has loaded."""

import json
import logging
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Unpack

from inference.builtin_types import ChangeFields
from inference.chat import JsonObject
from inference.choice import Chosen, read_choice, write_choice
from inference.engines import engine_of
from inference.errors import UnsuitableModel
from inference.listing import Change, ListedModel, Listing
from inference.prepare.fitting import list_chat_models
from inference.server.calls import Call, Rejected, Route
from inference.server.engine import Engine

log = logging.getLogger("inference")


class ModelChanger:
    """`use` puts a loaded engine to work under a name, and returns the engine that it replaces."""

    def __init__(
        self, cache: Path, home: Path, in_use: Chosen | None, use: Callable[[str, Engine], Engine | None]
    ) -> None:
        self._cache = cache
        self._home = home
        self._in_use = in_use
        self._use = use
        self._engine = engine_of(in_use.path(cache)) if in_use else "openvino"
        self._lock = threading.Lock()  # for all that follows
        self._change: Change | None = None
        self._preparer: subprocess.Popen[str] | None = None

    def routes(self) -> dict[str, Route]:
        return {
            "GET /chat-models": self._list,
            "POST /chat-models/change": self._begin,
            "POST /chat-models/cancel": self._cancel,
        }

    def _listing(self) -> Listing:
        in_use = self._in_use or Chosen("", "")
        return Listing(list_chat_models(self._cache, self._engine), in_use.name, bool(in_use.asked), self._change)

    def _list(self, call: Call) -> JsonObject:
        with self._lock:
            return asdict(self._listing())

    def _begin(self, call: Call) -> JsonObject:
        name = call.field("name", str)
        with self._lock:
            model = _require_possible(name, self._listing())
            command = [sys.executable, "-P", "-m", "inference.prepare.one_model", str(self._cache), name, self._engine]
            self._preparer = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
            self._change = Change(name, step="check" if model.downloaded else "download")
            threading.Thread(target=self._carry_out, args=(name, self._preparer), daemon=True).start()
        return self._list(call)

    def _cancel(self, call: Call) -> JsonObject:
        with self._lock:
            if self._preparer and self._change and self._change.state == "running":
                self._change = replace(self._change, state="cancelling")
                self._preparer.terminate()
        return self._list(call)

    def _carry_out(self, name: str, preparer: subprocess.Popen[str]) -> None:
        try:
            chosen = Chosen(name, self._follow(preparer))
            self._update(step="load", done=0, total=0)
            replaced = self._load(chosen)
        except UnsuitableModel as reason:
            self._fail(str(reason))
        except Exception as error:  # the page must never show a change as running for ever
            log.exception("The chat model could not be changed.")
            self._fail(f"the model server failed ({error})")
        else:
            self._update(state="finished")
            if replaced:
                replaced.close_when_idle()

    def _follow(self, preparer: subprocess.Popen[str]) -> str:
        """Pass its progress on, and return the prepared model's folder."""
        outcome = {"error": "preparing it crashed, perhaps for lack of memory"}
        with preparer:
            for line in preparer.stdout or ():
                report = json.loads(line)
                if "total" in report:
                    self._update(**report)
                else:
                    outcome = report
        if "error" in outcome:
            raise UnsuitableModel(outcome["error"])
        return outcome["folder"]

    def _load(self, chosen: Chosen) -> Engine | None:
        engine = Engine(chosen.path(self._cache))
        try:
            engine.await_loading(self._require_wanted)
            return self._switch(chosen, engine)
        except Rejected:
            engine.close()
            raise UnsuitableModel("it did not load, perhaps for lack of memory") from None
        except Exception:
            engine.close()
            raise

    def _switch(self, chosen: Chosen, engine: Engine) -> Engine | None:
        """The record and the running model change together, or neither does."""
        with self._lock:
            self._require_wanted()
            before = read_choice(self._home)
            write_choice(self._home, before | {"chat": chosen})
            try:
                replaced = self._use(chosen.name, engine)
            except Exception:
                write_choice(self._home, before)
                raise
            self._in_use = chosen
        return replaced

    @property
    def _cancelled(self) -> bool:
        return self._change is not None and self._change.state == "cancelling"

    def _require_wanted(self) -> None:
        if self._cancelled:
            raise UnsuitableModel("it was cancelled")

    def _fail(self, cause: str) -> None:
        if self._cancelled:
            self._update(state="cancelled")
        else:
            self._update(state="failed", error=cause)

    def _update(self, **fields: Unpack[ChangeFields]) -> None:
        with self._lock:
            if self._change:
                self._change = replace(self._change, **fields)


def _require_possible(name: str, listing: Listing) -> ListedModel:
    if not listing.in_use:
        raise Rejected("No built-in chat model is running, because COMPANION_MODEL_URL is set.", 409)
    if listing.fixed:
        raise Rejected("COMPANION_MODEL fixes the chat model. Unset it and start again to choose here.", 409)
    if listing.changing:
        raise Rejected("The chat model is already being changed. Wait for that, or cancel it.", 409)
    model = next((model for model in listing.models if model.name == name), None)
    if not model:
        raise Rejected("That model is not in the catalogue.")
    if name == listing.in_use:
        raise Rejected(f"{name} is already in use.", 409)
    if model.obstacle:
        raise Rejected(f"{name} cannot be used, because {model.obstacle}.", 409)
    return model
