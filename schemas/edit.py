"""edits.json: what the user changed in the minutes, in order."""

import datetime
from typing import Literal

from .base import Record
from .correction import Place


class Target(Record):
    """An item as the user saw it. After a redo it is found again by its place and its words."""

    section: str
    place: Place | None
    text: str
    owner: str | None = None
    due: str | None = None


class Edit(Record):
    """What is None stays as it is, and an empty owner or due date is removed. With no target, a text is a new item."""

    target: Target | None = None
    strikes: bool = False
    section: str | None = None
    text: str | None = None
    owner: str | None = None
    due: str | None = None
    done: bool | None = None
    title: str | None = None
    date: datetime.date | None = None
    earlier_corrections: int = 0
    """How many there were. Later ones reach these words too."""


class Edits(Record):
    format_version: Literal[1] = 1
    edits: list[Edit] = []
