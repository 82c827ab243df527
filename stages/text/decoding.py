"""Users' text files, however they were saved."""

import json
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.message import Message

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
OLDER = ["cp1252", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"]


def encoding_of(data: bytes) -> str | None:
    """Guesses the encoding. Returns None for what is not text."""
    import chardet  # It imports slowly, and many commands read no such file.

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=UNICODE + OLDER, compat_names=False)
    return found["encoding"]


def read_unicode(path: Path, what: str) -> str:
    """Reads UTF-8 or UTF-16. It is for files too short to guess an older encoding from."""
    try:
        data = path.read_bytes()
        return "\n".join(data.decode(json.detect_encoding(data)).splitlines())
    except OSError as error:
        raise UsageError(Message("Can't read the {} {}: {}. Check the path.", what, path, error.strerror)) from error
    except UnicodeDecodeError as error:
        raise UsageError(Message("The {} {} is not UTF-8 text. Save it as UTF-8.", what, path)) from error
