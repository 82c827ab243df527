"""Who took or was given a task. Where that is not plain, it has no owner."""

import re
from collections.abc import Sequence

import numpy as np

from ....schemas.language import CHINESE
from ....schemas.transcript import number_in_label
from ...text import grammar
from ...text.facts import CHINESE_DATE
from ...text.terms import plain
from ...text.words import LETTER
from ..check.lines import Line
from ..check.names import OBJECT
from . import cues
from .network import Role
from .picks import Pick
from .rules import named_owner

# The network's chance that the task is the speaker's: with the words of a promise, and without them.
ENOUGH_WITH_WORDS, ENOUGH_WITHOUT_WORDS = 0.15, 0.55
PROMISES = grammar.any_of(
    rf"\bI(?:{grammar.WILL}| can| could| hope to| need to| have to| should)\b(?!'t| not)"
    r"(?! (?:ask you|let you|leave|pick|need you))",
    r"\b(?:let me(?! know)|leave (?:it|that) (?:to|with) me|on me|my (?:job|task))\b",
    rf"(?<![给跟和找向诉系让请问])我(?:这边)?[再先就也]?(?:来|会|去|负责|可以|到时候|回头|马上|把|{CHINESE_DATE})",
    rf"(?<![给跟和找向诉系让请问])我[再先就也](?:{cues.CHINESE_TASK})|交给我[吧了，。]",
)
FIRST_PERSON = grammar.any_of(r"\b(?:I|me|my|mine)\b", "我(?!们)")
WE = grammar.any_of(r"\b(?:we|let's)\b", "我们|咱")
WE_WILL = re.compile(rf"(?i)^\w+, we{grammar.WILL}")
ASKS = grammar.any_of(
    r"\b(?:(?:can|could|would|will) you|if you|please|you (?:should|need|have|can|will))\b",
    "(?<![给跟和找诉系])[你您]|请|麻烦",
)
# A thing's name comes after these, as a person's does not.
BEFORE_A_THING = r"(?i)\b(?:the|an?|in|into|inside|our|their|using|use|run|version of) "
BODIES = re.compile(r"[部署局处處院会會组組科司]$|中心$|部门$|团队$")


def find_owner(pick: Pick, lines: Sequence[Line], chances: np.ndarray, tagged: dict[int, str]) -> str | None:
    """tagged has the words that the tagger takes for an owner, by their lines."""
    speakers = {line.speaker for line in lines if line.speaker}
    named = {index: name for index in pick.quoted if (name := _doer(lines[index], tagged.get(index), speakers))}
    people = {index: name for index, name in named.items() if name in speakers or _is_person(name, lines[index], lines)}
    # What is said last holds: "Who can? Tom? No, I will."
    for index in sorted(pick.quoted, key=lambda index: (index != pick.anchor, -index)):
        line = lines[index]
        is_subject = index in named and named_owner(line) and not _is_only_addressed(line)
        if not is_subject and _takes_it_on(line, chances[index, Role.SPEAKER_OWNS]):
            # One who answers to "Tom" is better known by that than as "Speaker 2".
            called = [name for at, name in people.items() if at < index and _may_be_other(lines[at], line)]
            return called[-1] if called and (not line.speaker or number_in_label(line.speaker)) else line.speaker
        if index in named:
            return people.get(index)
    return _who_says_yes(pick, lines)


def named_person(line: Line, lines: Sequence[Line]) -> str | None:
    """The subject of a task's sentence, if that is a person."""
    name, speakers = named_owner(line), {each.speaker for each in lines if each.speaker}
    if name and (in_full(name, speakers) in speakers or _is_person(name, line, lines)):
        return in_full(name, speakers)
    return None


def in_full(name: str, speakers: set[str]) -> str:
    """ "Ann" is Ann Lee, if only one speaker is called so."""
    part = rf"(?i)(?<!{LETTER}){re.escape(name)}(?!{LETTER})"
    fitting = [speaker for speaker in speakers if len(name) > 1 and re.search(part, speaker)]
    return fitting[0] if len(fitting) == 1 else name


def _doer(line: Line, tagged: str | None, speakers: set[str]) -> str | None:
    """The name that a line gives the task to. One to whom something is done is none."""
    by_rules, first_words = named_owner(line), re.split(r"[,，、]", line.tidy)[0]
    said, addressed = plain(line.tidy), in_full(first_words, speakers)
    has_other_doer = PROMISES.search(said) or (by_rules and by_rules != first_words) or WE_WILL.search(said)
    if addressed in speakers - {line.speaker} and not has_other_doer:
        return addressed
    if by_rules and by_rules != first_words and tagged == first_words:
        tagged = by_rules
    elif tagged == first_words and WE_WILL.search(said):
        return None
    if not tagged or plain(tagged) not in OBJECT.sub(" ", plain(line.text)):
        return in_full(by_rules, speakers) if by_rules and in_full(by_rules, speakers) in speakers else None
    return in_full(by_rules if by_rules and (by_rules in tagged or tagged in by_rules) else tagged, speakers)


def _is_only_addressed(line: Line) -> bool:
    """As in "Notetaker, please note that I will send it"."""
    return bool(
        re.search(r"(?i)\b(?:note|write|put|record|minute|remember)\b.{0,25}\bI\b|记.{0,4}我", plain(line.tidy))
    )


def _takes_it_on(line: Line, chance: float) -> bool:
    said = plain(line.tidy)
    if line.language not in ("en", *CHINESE, None):
        return chance >= ENOUGH_WITHOUT_WORDS
    if PROMISES.search(said):
        return chance >= ENOUGH_WITH_WORDS or not ASKS.search(said)
    is_for_others = ASKS.search(said) or (WE.search(said) and not FIRST_PERSON.search(said))
    is_for_others = is_for_others or re.search(r"(?i)\bI (?:can't|cannot|won't)|let me know|我也?(?:觉得|认为)", said)
    is_answer = FIRST_PERSON.search(said) or grammar.ASSENT.search(plain(line.fluent)) or len(line.terms) < 3
    return chance >= ENOUGH_WITHOUT_WORDS and bool(is_answer) and not is_for_others


def _may_be_other(asking: Line, answering: Line) -> bool:
    return not answering.speaker or asking.speaker != answering.speaker


def _is_person(name: str, line: Line, lines: Sequence[Line]) -> bool:
    if name.isascii() and line.language in CHINESE:  # There a Latin word is mostly a product's name.
        return bool(
            re.search(rf"{re.escape(name)} ?[，,]? ?(?:你|负责|来|去|会)|[请让给] ?{re.escape(name)}", plain(line.text))
        )
    if name.isascii():
        is_thing = any(re.search(rf"{BEFORE_A_THING}{re.escape(name)}\b(?!')", each.text) for each in lines)
        return name.istitle() and not (is_thing and line.language == "en")
    if line.language in CHINESE:
        said = plain(name)
        is_name = re.search(rf"^[{grammar.SURNAMES}小老阿]|[哥姐叔姨工总]$", said) or _is_tagged_as_name(said)
        return 1 < len(name) <= 4 and bool(is_name) and said != "老师" and not BODIES.search(said)
    return True


def _is_tagged_as_name(name: str) -> bool:
    import rjieba

    words = rjieba.tag(name)
    return len(words) > 1 or words[0][1].startswith(("nr", "x"))


def _who_says_yes(pick: Pick, lines: Sequence[Line]) -> str | None:
    line, reply = lines[pick.anchor], lines[min(pick.anchor + 1, len(lines) - 1)]
    is_agreed = reply.speaker != line.speaker and grammar.ASSENT.search(plain(reply.text))
    return reply.speaker if is_agreed and ASKS.search(plain(line.tidy)) else None
