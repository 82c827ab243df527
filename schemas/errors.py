"""Failures that a user can act on. Each message names the cause and the cure."""

from enum import StrEnum

from .message import Message


class Reason(StrEnum):
    """Why a file ended as it did. Code goes by this, and people by the message."""

    PROCESSED = "processed"
    DONE_BEFORE = "done_before"
    TAKEN_BY_ANOTHER_RUN = "taken_by_another_run"
    STILL_WRITTEN = "still_written"
    HELD_BACK = "held_back"
    GONE = "gone"
    BAD_RECORDING = "bad_recording"
    WRONG_USAGE = "wrong_usage"
    UNAVAILABLE = "unavailable"
    ENGINE_FAILED = "engine_failed"
    CANCELLED = "cancelled"
    OTHER = "other"


class NightscribeError(Exception):
    exit_code = 1
    reason = Reason.OTHER


class UsageError(NightscribeError):
    """A wrong flag or setting."""

    exit_code = 2
    reason = Reason.WRONG_USAGE


class FieldError(UsageError):
    """Something that the user typed is refused. A page shows why by that field."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class BadRecordingError(NightscribeError):
    """The file itself is at fault, so trying it again would not help."""

    reason = Reason.BAD_RECORDING


class UnavailableError(NightscribeError):
    """The file or the machine is not ready; the same recording may work later."""

    reason = Reason.UNAVAILABLE


class NewerFormatError(UnavailableError):
    def __init__(self, path: object, version: int) -> None:
        super().__init__(
            Message("{} has format version {}, from a newer nightscribe. Upgrade to open it.", path, version)
        )


class StoppedError(UnavailableError):
    def __init__(self) -> None:
        super().__init__(Message("The run was stopped. Run it again to go on from its checkpoints."))


class CancelledError(NightscribeError):
    reason = Reason.CANCELLED

    def __init__(self) -> None:
        super().__init__(Message("Cancelled in the UI. `nightscribe retry` goes on from its checkpoints."))
