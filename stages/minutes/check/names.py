"""The names that a line of the minutes uses."""

import re

from ...text import grammar
from ...text.chinese import HAN
from ...text.facts import dates
from ...text.terms import STOP_WORDS, plain, stem, word_set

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


def names(text: str, language: str | None) -> list[str]:
    said = plain(text)
    words = list(re.finditer(rf"[^\W\d_{HAN}]+", said))
    capitalised = [word for word in words if word[0][0].isupper() and len(word[0]) > 1]
    has_chinese = bool(re.search(f"[{HAN}]", said))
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
    if re.search(f"[{HAN}]", name):
        return name in said
    words = {stem(word) for word in re.findall(rf"[^\W_{HAN}]+", said)}
    return all(stem(word) in words for word in re.findall(r"[^\W_]+", name) if word != "the")
