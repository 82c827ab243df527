"""What a model's replies hold."""

import re
from collections import Counter
from typing import Annotated
from unicodedata import name as character_name

from pydantic import BaseModel, BeforeValidator

from ...models.chat.reply import without_reasoning
from ...text.printing import one_line


def _clean(value: object) -> object:
    return one_line(without_reasoning(value)) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_clean)]


class Sentence(BaseModel):
    text: Text


class Judgement(BaseModel):
    kind: str


class Finding(Sentence):
    lines: list[int] = []


class Findings(BaseModel):
    items: list[Finding]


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
