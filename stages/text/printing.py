"""Names, messages and times as they are shown and stored."""

import re
from collections.abc import Callable, Sequence

from ...schemas.message import Message

Say = Callable[[str], None]
"""Tells the user one line."""
# A terminal's colours and cursor moves, and its commands that carry a text, such as a window's title.
ESCAPE_CODE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)")


def printable(text: object) -> str:
    """A file name or message made safe to store and show: no undecodable bytes, no control characters."""
    if isinstance(text := str(text), Message):
        return Message(text.template, *map(printable, text.values))
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def clock(milliseconds: int, is_estimated: bool = False) -> str:
    seconds, mark = milliseconds // 1000, "~" if is_estimated else ""
    return f"{mark}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def short_clock(milliseconds: int, is_estimated: bool = False) -> str:
    """4:05 or 1:04:05, and ~4:05 for an estimate."""
    return ("~" if is_estimated else "") + clock(milliseconds).removeprefix("00:").removeprefix("0")


def read_clock(stamp: str) -> int:
    """Milliseconds, from 1:02:03,450 or any shorter form."""
    parts = stamp.replace(",", ".").split(":")
    return round(1000 * sum(float(part) * 60**power for power, part in enumerate(reversed(parts))))


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def plain_line(text: str) -> str:
    """Makes one line without escape codes, of speech that may have been copied from a terminal."""
    return one_line(ESCAPE_CODE.sub("", text))


def first_few(names: Sequence[object], most: int) -> str:
    listed = [*map(str, names[:most]), *(["…"] if len(names) > most else [])]
    # Teams writes "Okafor, Maya", which would read as two people.
    return ("; " if any(", " in name for name in listed) else ", ").join(listed)
