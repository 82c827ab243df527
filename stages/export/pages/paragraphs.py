"""The report's paragraphs. A change leaves most of them as they are, so each is rendered once."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from markupsafe import Markup

from ....schemas.finding import Kind
from ....schemas.transcript import CACHED_SEGMENTS, HARMLESS_FLAGS, Gap, Segment
from ...text.words import join_texts
from .page import macro_in


class Sentence(NamedTuple):
    segment: Segment
    heard: str
    """Its text before any correction."""
    doubts: tuple[Gap, ...]
    duplicates: tuple["Sentence", ...]


def unsure_words(segment: Segment) -> str:
    """Empty where the whole segment is unsure."""
    unsure = [word.text.strip(" ,.?!") for word in segment.words if Kind.LOW_CONFIDENCE in word.flags]
    return ", ".join(unsure) if len(unsure) < len(segment.words) else ""


def _gap_between(first: str, second: str) -> str:
    return "" if join_texts([first, second]) == first + second else " "


HELPERS = {"unsure_words": unsure_words, "harmless": HARMLESS_FLAGS, "gap_between": _gap_between}
"""What the macros of paragraph.html need."""


@lru_cache(CACHED_SEGMENTS)
def to_paragraph(sentences: tuple[Sentence, ...], language: str, voice: str, page_language: str) -> Markup:
    return _macro(page_language)(sentences, language, voice)


@cache
def _macro(page_language: str) -> Callable[..., Markup]:
    return macro_in("paragraph", page_language, **HELPERS)
