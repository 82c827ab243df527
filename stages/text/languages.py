"""Tell a text's language."""

import re
from contextlib import suppress

import pycld2

from ...schemas.language import normalize_language, split_language
from .chinese import HAN
from .terms import STOP_WORDS

ENGLISH_STOP_SHARE = 0.3
# The detector still uses codes that were withdrawn.
OLD_CODES = {"iw": "he"}


def guess_language(text: str) -> tuple[str | None, bool]:
    """Returns the language, and whether there was enough text to be sure."""
    chinese, words = len(re.findall(f"[{HAN}]", text)), re.findall(r"[^\W\d_]+", text.lower())
    # The detector counts bytes, and takes Chinese with many English terms for English.
    others = len(re.findall("[a-z]+", text)) / 2 + 10 * len(re.findall("[\u3041-\u30ff\uac00-\ud7a3]", text))
    if chinese > others:
        return "zh", True
    letters = " ".join(words)  # It refuses control characters.
    is_sure, _, ((_, code, *_), *_) = pycld2.detect(letters, isPlainText=True)
    if not is_sure and sum(word in STOP_WORDS for word in words) > ENGLISH_STOP_SHARE * len(words):
        return "en", True
    if not is_sure:
        code = pycld2.detect(letters, isPlainText=True, bestEffort=True)[2][0][1]
    with suppress(ValueError):
        return split_language(normalize_language(OLD_CODES.get(code) or code))[0], is_sure
    return None, False
