"""Whether a few words look like somebody's name, and when two spellings are one person."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache

from ...text import grammar
from ...text.chinese import has_han
from ...text.fillers import LISTENING
from ...text.terms import STOP_WORDS, length_in_words, plain, word_set
from .turns import Turn

LONGEST_NAME_WORDS = 7
# What stands before a colon in a header or in notes.
FIELDS = re.compile(
    r"(?i)(?:(?:meeting|start|end|next|due|total) )?"
    r"(?:action(?: item)?|decision|agreed|todo|note|agenda|date|time|subject|title|topic|question|summary|keyword"
    r"|attendee|participants|speakers|apologies|absent|purpose|minutes|invited|present|location|duration"
    r"|language|file|audio file|meeting|step|transcript"
    r"|budget|deadline|total|price|cost|status|update|reminder|link|example|result|reason|problem|goal|p\.?s\.?|re"
    r"|music|applause|laughter|inaudible|silence|crosstalk|https?|datum|fecha"
    r"|(?:option|step|item|phase|plan) \w{1,2})s?"
    r"|(?:会议|开始|结束)?(?:决定|时间|日期|地点|主题|名称|议程|时长|关键词|摘要|备注|文字记录"
    r"|[参与]会人员?|[出列缺]席人?员?|[记纪]录人?员?)"
)
SENTENCE_WORDS = word_set(
    "i we you it is are was were be have has had will would can could should let's that this there here my our your "
    "said says not what how why it's that's here's there's i'll we'll i'm we're"
)
PARTICLES = word_set("van von der den de del della da di du la le bin binti al el ter ten dos das y")
ALSO_NAMES = word_set("will may me you guy an he do")
ROLE = re.compile(rf"(?:[发说讲][言话][人者]|主持人|{grammar.TITLES}|[人员长席者官师方])\d*[A-Z]?$|\d$|^[我甲乙丙]$")


class Likeness(IntEnum):
    NO_NAME = 0
    POSSIBLE = 1
    """A display name may be anything, such as "iPhone" or "Kim from the depot"."""
    NAME = 2


@lru_cache(maxsize=4096)
def likeness(label: str) -> Likeness:
    name = plain(re.sub(r"\s*[(（][^()（）]*[)）]$", "", label)).strip() or label
    words = name.split()
    has_marks = re.search(r"[!?<>。，！？…]|\w{4}\.(?: |$)|(?<![\d+])(?:19|20)\d\d(?!\d)|^[-*•#]|,$", name)
    if has_marks or is_field(name) or length_in_words(name) > LONGEST_NAME_WORDS or LISTENING.fullmatch(name):
        return Likeness.NO_NAME
    if has_han(name):
        return _chinese_likeness(name)
    if not re.search(r"\w", name):
        return Likeness.NO_NAME
    if all(not word[0].islower() or word in PARTICLES for word in words) and not words[0][0].islower():
        is_plain_word = len(words) == 1 and len(name) > 1 and name.lower() in STOP_WORDS - ALSO_NAMES
        return Likeness.NO_NAME if is_plain_word else Likeness.NAME
    is_sentence = SENTENCE_WORDS.intersection(name.lower().split()) or words[0].lower() in STOP_WORDS
    return Likeness.NO_NAME if is_sentence or words[-1] in STOP_WORDS or name.endswith(".") else Likeness.POSSIBLE


def is_field(label: str) -> bool:
    return bool(FIELDS.fullmatch(plain(label)))


def _chinese_likeness(name: str) -> Likeness:
    import rjieba  # Loads its dictionary, which other languages don't need.

    if re.fullmatch(r".{1,8}的 ?(?:[A-Za-z].*|手机|电脑|平板|会议室)", name):  # A device's own name.
        return Likeness.NAME
    if re.search("[的是了吗呢吧]|我.|[你这]", name):
        return Likeness.NO_NAME
    tags = [tag for _, tag in rjieba.tag(name)]
    if ROLE.search(name) or any(tag.startswith("nr") for tag in tags):
        return Likeness.NAME
    if len(tags) == 1 and tags[0] != "x":  # A word of the dictionary, such as 预算.
        return Likeness.POSSIBLE
    return Likeness.NAME if re.match(f"[{grammar.SURNAMES}小老阿]", name) else Likeness.POSSIBLE


def name_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def with_one_spelling(turns: Sequence[Turn]) -> list[Turn]:
    """Gives "ANN" and "Ann" the same name: one in mixed case, and then the commonest."""
    counts = Counter(turn.speaker for turn in turns if turn.speaker)
    best_last = sorted(counts, key=lambda name: (not (name.isupper() or name.islower()), counts[name]))
    spellings = {name_key(name): " ".join(name.split()) for name in best_last}
    return [replace(turn, speaker=spellings[name_key(turn.speaker)]) if turn.speaker else turn for turn in turns]
