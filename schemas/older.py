"""edits.json, in which release 0.2.0 kept the edits of the minutes. It is only read, to be merged into the log."""

from typing import Literal

from .base import Record
from .log import Edit, Place


class Target(Record):
    """An item as the user saw it. Items had no ids."""

    section: str
    place: Place | None
    text: str
    owner: str | None = None
    due: str | None = None


class OlderEdit(Edit):
    target: Target | None = None
    earlier_corrections: int = 0
    """How many corrections came before it."""


class OlderEdits(Record):
    format_version: Literal[1] = 1
    edits: list[OlderEdit] = []
