"""What Sayso raises. No message here ever holds conversation text or a note."""

from typing import Any, ClassVar


class SaysoError(Exception):
    """An expected refusal. Nothing was changed, and `code` is stable."""

    code: ClassVar[str]


class SessionNotFound(SaysoError):
    """No such session, or the handle belongs to a session that was deleted."""

    code = "session-not-found"


class SessionExists(SaysoError):
    """The session id is taken."""

    code = "session-exists"


class TargetNotFound(SaysoError):
    """The session has no rateable message with that id."""

    code = "target-not-found"


class VersionConflict(SaysoError):
    """The item is not at the expected version. `current` is the item now, or None."""

    code = "version-conflict"

    def __init__(self, current: Any) -> None:
        super().__init__()
        self.current = current

    def __str__(self) -> str:
        return "The rating is not at the version given. Read it again, then retry."

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.current,)


class NoteBlank(SaysoError):
    """A note, remark or correction holds only white space."""

    code = "note-blank"


class NoteTooLarge(SaysoError):
    """A note, remark or correction is over its limit in UTF-8 bytes."""

    code = "note-too-large"

    def __init__(self, max_bytes: int, actual_bytes: int) -> None:
        super().__init__(max_bytes, actual_bytes)
        self.max_bytes = max_bytes
        self.actual_bytes = actual_bytes

    def __str__(self) -> str:
        return f"The text takes {self.actual_bytes} bytes; the limit is {self.max_bytes}."


class ShareNotAllowed(SaysoError):
    """`share` is wider than the session's `max_share`."""

    code = "share-not-allowed"


class HistoryFailed(SaysoError):
    """The app's `history` raised, hung, gave something unreadable, or is needed and not there."""

    code = "history-failed"


class HistoryChanged(SaysoError):
    """The app's `history`, or one of its own ids, no longer gives what the preview showed."""

    code = "history-changed"


class InvalidInput(SaysoError):
    """An argument has the wrong shape or is over a limit."""

    code = "invalid-input"


class InvalidSettings(SaysoError):
    """A setting is wrong, or names a database that Sayso must not touch."""

    code = "invalid-settings"


class Closed(SaysoError):
    """The call came after `close()`."""

    code = "closed"


class StorageError(Exception):
    """The database failed or holds a corrupt row. Deliberately not a `SaysoError`."""
