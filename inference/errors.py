class ModelError(Exception):
    """A model could not answer. The message is a sentence fit to show, and holds no key and no user's words."""

    def __init__(self, message: str, *, permanent: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.permanent = permanent  # true when the same request would fail again
        self.retry_after = retry_after  # seconds, where the provider said


class SetupError(Exception):
    """The models cannot be prepared. The message is one sentence that says what to do."""


class Unsuitable(Exception):
    """One model cannot be used, though another might. The message is a clause that says why."""
