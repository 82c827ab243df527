"""Check what the user typed into a field or after a flag."""

import re

from ....schemas.errors import FieldError
from ....schemas.message import Message
from ...text.dates.written import names_no_day
from ...text.printing import one_line

LONGEST_NAME, LONGEST_TEXT, LONGEST_PASSAGE = 100, 2000, 10_000


def typed_line(typed: str, field: str, longest: int = LONGEST_TEXT) -> str:
    if len(line := one_line(typed)) > longest:
        raise FieldError(Message("That has {} characters. Shorten it to {} at most.", len(line), longest), field)
    return line


def typed_name(typed: str, field: str) -> str:
    name = typed_line(typed, field, LONGEST_NAME)
    if not re.search(r"\w", name):
        raise FieldError(Message("A name needs at least one letter."), field)
    return name


def typed_due(typed: str) -> str:
    if names_no_day(due := typed_line(typed, "due")):
        raise FieldError(Message("There is no such day as “{}”. Check the month and the day.", due), "due")
    return due
