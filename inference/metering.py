"""A model whose calls are counted, and tried again where that is worth it."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing

from inference.chat import ChatModel, ChatRequest, Event, Finished, Text, estimate_tokens, text_of
from inference.errors import ModelError, ModelTimeout

PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 15.0


class Wrapper:
    """A model that passes requests on to another."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.remote = model.remote

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def context_tokens(self) -> int:
        return self.model.context_tokens

    @property
    def reading_speed(self) -> float | None:
        return self.model.reading_speed

    def stream(self, request: ChatRequest) -> Generator[Event, None, None]:
        raise NotImplementedError

    def complete(self, request: ChatRequest) -> str:
        return text_of(self.stream(request))


class Metered(Wrapper):
    def __init__(self, model: ChatModel, *, retries: bool = True) -> None:
        super().__init__(model)
        self.calls = 0
        self.prompt_tokens = 0
        self.completion_tokens = 0
        self.on_call: Callable[[], None] = lambda: None
        self._pauses = PAUSES if retries else ()
        self._timeout: ModelTimeout | None = None

    def stream(self, request: ChatRequest) -> Generator[Event, None, None]:
        """Only a passing failure before the first event is retried, so nothing is ever said twice."""
        if self._timeout:  # an earlier step of the same work has waited in vain already
            raise self._timeout
        cancelled = threading.Event()
        request.cancellation.on_cancel(cancelled.set)
        for pause in (*self._pauses, None):
            begun = False
            try:
                with closing(self._counted(request)) as events:
                    for event in events:
                        begun = True
                        yield event
                return
            except ModelTimeout as timeout:
                self._timeout = timeout
                raise
            except ModelError as error:
                if pause is None or begun:
                    raise
                if error.permanent or error.retry_after > LONGEST_PAUSE:
                    raise
                pause = max(pause, error.retry_after)
            if cancelled.wait(pause):
                yield Finished("cancelled")
                return

    def _counted(self, request: ChatRequest) -> Generator[Event, None, None]:
        """One attempt. Tokens that the provider does not count are estimated, also in a reply that is cut off."""
        self.calls += 1
        self.on_call()
        last: Event | None = None
        written: list[str] = []
        try:
            with closing(self.model.stream(request)) as events:
                for last in events:
                    if isinstance(last, Text):
                        written.append(last.text)
                    yield last
        finally:
            if last is not None:
                self._count(request, "".join(written), last)

    def _count(self, request: ChatRequest, reply: str, last: Event) -> None:
        end = last if isinstance(last, Finished) else Finished("cancelled")
        self.prompt_tokens += end.prompt_tokens or sum(estimate_tokens(message.content) for message in request.messages)
        self.completion_tokens += end.completion_tokens or estimate_tokens(reply)
