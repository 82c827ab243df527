"""Users' text files, however they were saved."""

from pathlib import Path
from typing import NamedTuple

from ...schemas.errors import UsageError

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
OLDER = ["cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"]


class Decoded(NamedTuple):
    text: str
    guessed_as: str | None
    """The encoding, unless it is Unicode, which can't be mistaken."""


def decode_text(data: bytes) -> Decoded | None:
    """None for what is not text."""
    import chardet  # It imports slowly, and many commands read no such file.

    # Without the escapes of a terminal's colours, which would pass for binary data.
    sample = data.replace(b"\x1b[", b"")
    found = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=UNICODE + OLDER, compat_names=False)
    if not (encoding := found["encoding"]):
        return None
    return Decoded(data.decode(encoding, errors="replace"), None if encoding in UNICODE else encoding)


def read_unicode(path: Path, what: str) -> str:
    """For files too short to guess an encoding from."""
    try:
        decoded = decode_text(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Can't read the {what} {path}: {error.strerror}. Check the path.") from error
    if decoded is None or decoded.guessed_as or "\ufffd" in decoded.text:
        raise UsageError(f"The {what} {path} is not UTF-8 text. Save it as UTF-8.")
    return "\n".join(decoded.text.splitlines())
