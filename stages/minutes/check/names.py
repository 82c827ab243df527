"""The people in a line of the minutes: the names that it uses, and whom it can make a task's owner."""

import re
from collections.abc import Sequence

from ...text import grammar
from ...text.chinese import HAN, has_han
from ...text.facts import CHINESE_DATE, dates
from ...text.terms import STOP_WORDS, plain, stem, word_set
from .lines import Line

ANYONE = word_set("team group participants members attendees speaker speakers meeting all unassigned none unknown")
NO_NAMES = STOP_WORDS | ANYONE | word_set("euro euros dollar dollars")
# A sentence's first word is capitalised anyway, so it counts only where it acts.
ACTS = re.compile(
    r"(?: [A-Z]\w+)*(?:'ll|'s| will| shall| is to| and [A-Z]| to "
    r"| said| asked| agreed| proposed| suggested| volunteered| \w+s (?:the|an?|our)\b|,|:)"
)
# In a heading, capitals mark no names.
TITLE_CASE_SHARE = 0.7
CHINESE_NAME_TAGS = ("nr", "ns", "nt")
SELF = (
    rf"\bI{grammar.WILL}|\bI{grammar.MUST}|(?i:\blet me\b|\bmy (?:job|task)\b)"
    rf"|我(?:来|会|去|负责|可以|(?={CHINESE_DATE}))"
)
# After these, a name is the one to whom something is done.
CHINESE_OBJECT = "[给跟和向找与系络知问]"
OBJECT = re.compile(
    r"\b(?:to|for|with|from|about|send|give|call|e-?mail|contact|invite|meet) (?:the )?"
    rf"{grammar.NAME}(?!\w| to |{grammar.WILL})|{CHINESE_OBJECT}(?:{grammar.CHINESE_NAME})"
)


def names(text: str, language: str | None) -> list[str]:
    said = plain(text)
    words = list(re.finditer(rf"[^\W\d_{HAN}]+", said))
    capitalised = [word for word in words if word[0][0].isupper() and len(word[0]) > 1]
    has_chinese = has_han(said)
    is_heading = (
        not has_chinese and len(words) > 2 and sum(word[0].istitle() for word in words) > TITLE_CASE_SHARE * len(words)
    )
    found = []
    for word in capitalised:
        is_first = not has_chinese and re.search(r"(?:^|[.!?:] )[\"“(]?$", said[: word.start()])
        # German capitalises every noun.
        is_marked = not (is_first or is_heading or language == "de") or ACTS.match(said, word.end())
        if is_marked and word[0].lower() not in NO_NAMES and not dates(f"in {word[0]}"):
            found.append(word[0])
    if has_chinese:
        import rjieba

        found += re.findall(grammar.CHINESE_NAME, said)
        found += [word for word, tag in rjieba.tag(said) if tag.startswith(CHINESE_NAME_TAGS) and len(word) > 1]
    return list(dict.fromkeys(found))


def mentions(text: str, name: str) -> bool:
    said, name = plain(text).casefold(), plain(name).casefold()
    if has_han(name):
        return name in said
    words = {stem(word) for word in re.findall(rf"[^\W_{HAN}]+", said)}
    return all(stem(word) in words for word in re.findall(r"[^\W_]+", name) if word != "the")


def may_own(lines: Sequence[Line], index: int, owner: str) -> bool:
    """Lenient, since a model proposed this owner. A mention as object still does not count."""
    line, said = lines[index], plain(lines[index].text)
    subjects = OBJECT.sub(" ", said)
    has_promised = re.search(rf"{SELF}|(?i:\bwe{grammar.WILL})", said) or (
        grammar.ASSENT.search(said) and len(line.terms) < 2
    )
    reply = agreeing_reply(lines, index)
    candidates = [subjects, line.speaker if has_promised else None, reply and reply.speaker]
    return any(mentions(text, owner) for text in candidates if text)


def agreeing_reply(lines: Sequence[Line], index: int) -> Line | None:
    line, reply = lines[index], lines[min(index + 1, len(lines) - 1)]
    is_agreed = (
        grammar.SECOND_PERSON.search(line.text)
        and reply.speaker != line.speaker
        and grammar.ASSENT.search(plain(reply.text))
    )
    return reply if is_agreed else None
