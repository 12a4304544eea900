"""Errors that an owner reads. Each names the cause and, where there is one, the next step."""


class AssistantError(Exception):
    """Something could not be done, and repeating it unchanged will not help."""

    exit_code = 1

    def __init__(self, cause: str, *, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}".strip())

    def __reduce__(self) -> tuple[object, ...]:
        """For `apart`. Pickle would call `__init__`, whose arguments differ between subclasses."""
        return _unpickled, (type(self), str(self)), vars(self)


def _unpickled(kind: type[AssistantError], message: str) -> AssistantError:
    return kind.__new__(kind, message)


class UsageError(AssistantError):
    """The command line or the settings are wrong."""

    exit_code = 2


class Unavailable(AssistantError):
    """A server, folder or note is out of reach for now. The work is kept and tried again."""

    def __init__(self, cause: str, *, fix: str = "", retry_after: float = 0) -> None:
        """`retry_after` is in seconds, where the server named them."""
        super().__init__(cause, fix=fix)
        self.retry_after = retry_after


class Unfinished(Unavailable):
    """Long work gives the loop a turn, and goes on in the next."""
