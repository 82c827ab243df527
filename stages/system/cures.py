"""The system's errors, each with its cure."""

import errno
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.message import Message
from ..text.printing import printable

FREE_SPACE = Message("Free some space and run it again; finished chunks are kept.")
CURES = {
    errno.ENOSPC: FREE_SPACE,
    errno.EDQUOT: FREE_SPACE,
    errno.ENOENT: Message("Check the path (one with spaces needs quotes), and that its disk is mounted."),
    errno.EACCES: Message("Check its permissions, or choose another place."),
    errno.EROFS: Message("Choose a place that can be written."),
    **dict.fromkeys(
        (errno.ENOTDIR, errno.EEXIST), Message("A file stands where a folder should; choose another place.")
    ),
}


def cure_for(error: OSError) -> str:
    if error.errno == errno.EPERM and sys.platform == "darwin":
        return Message(
            "macOS guards Desktop, Documents, Downloads and other disks. Use another folder, or give Full "
            "Disk Access to your terminal or, under launchd, to {}.",
            Path(sys.executable).resolve(),
        )
    return CURES.get(error.errno or 0, Message("Check it and try again."))


def explain(error: NightscribeError | OSError) -> NightscribeError:
    if isinstance(error, NightscribeError):
        return error
    place = printable(os.fsdecode(error.filename)) if error.filename else "a file"
    return UnavailableError(Message("{}: {}. {}", error.strerror or error, place, cure_for(error)))


def explain_any(error: Exception, home: Path) -> NightscribeError:
    return explain(error) if isinstance(error, NightscribeError | OSError) else explain_bug(error, home)


def explain_bug(error: Exception, home: Path) -> NightscribeError:
    log = home / "logs/last-error.log"
    with suppress(OSError):
        log.parent.mkdir(exist_ok=True)
        log.write_text("".join(traceback.format_exception(error)), "utf-8", errors="backslashreplace")
    return NightscribeError(
        Message("Unexpected {}: {}. This is a bug; the details are in {}.", type(error).__name__, error, log)
    )
