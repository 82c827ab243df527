"""What a model's replies hold."""

import re
from collections import Counter
from typing import Annotated
from unicodedata import name as character_name

from pydantic import BaseModel, BeforeValidator

from ..llm.reply import without_reasoning
from ..text.printing import one_line

NOBODY = re.compile(
    r"(?i)(?:|-|n/?a|none|null|unknown|unassigned|unspecified|tbd|not \w+|i|we|you|me|us"
    r"|[无無]|未\w+|不[详詳明]|我|我[们們]|你)"
)


def _clean(value: object) -> object:
    return one_line(without_reasoning(value)) if isinstance(value, str) else value


def _optional(value: object) -> object:
    text = _clean(value)
    return None if isinstance(text, str) and NOBODY.fullmatch(text) else text


Text = Annotated[str, BeforeValidator(_clean)]
OptionalText = Annotated[str | None, BeforeValidator(_optional)]


class Point(BaseModel):
    text: Text
    lines: list[int] = []
    owner: OptionalText = None
    due: OptionalText = None


class Combined(BaseModel):
    overview: list[Point]


class Part(BaseModel):
    overview: list[Point] = []
    topics: list[Point] = []
    decisions: list[Point] = []
    actions: list[Point] = []
    questions: list[Point] = []


class Change(BaseModel):
    earlier: int
    later: int


class Changes(BaseModel):
    changes: list[Change]


class Translation(BaseModel):
    line: int
    text: Text


class Translations(BaseModel):
    translations: list[Translation]


def main_script(text: str) -> str | None:
    """Such as LATIN or CJK. A character of the latter counts as much as a short word."""
    counts: Counter[str] = Counter()
    for letter in filter(str.isalpha, text):
        script = re.sub("HIRAGANA|KATAKANA.*", "CJK", character_name(letter, "?").split()[0])
        counts[script] += 4 if script in ("CJK", "HANGUL") else 1
    return counts.most_common(1)[0][0] if counts else None
