"""Whether a line of the minutes says the opposite of the words that it cites."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from .chinese import HAN
from .grammar import any_of
from .terms import plain, stem, stems, terms

NOT = "¬"
NOT_NEGATING = any_of(
    r"(?<!\bwill )\bnot (?:only|just)\b|\bwhy (?:not|don't)\b|\bdo you not\b",
    r"\bor not\b|\b\w+n't (?:it|we|you|they|he|she|there)\b",
    r"\bno(?=[,.!]|$)|^no\b(?= (?:no|I|we|it|but|that)\b)|no (?:problem|later|other)",
    r"(.)[不没]\1|不[仅但过管断错同少然论如得]|差不多|对不起|了不起|没问题|没关系|未来",
)
NEGATING = any_of(
    r"\b(?:cannot|not|never|no|none|nobody|nothing|neither|nor|without)\b|n't\b",
    r"\b(?:nicht|kein\w*|nie|pas|jamais|nunca|não|non|niet|geen)\b",
    r"没有|没|不|无法|未|并非|勿|(?<![特分区识类级性差个告])别(?![人的墅])",
)
UNDOING = any_of(
    r"\b(?:cancel\w*|reject\w*|scrap(?:ped)?|postpon\w+|declined?|abandon\w*|skip(?:ped)?|ditch|leave out)\b",
    r"取消|放弃|拒绝|否决|暂缓",
)
# These may say "not" in other words, so with them a plain "not" on the other side is no contradiction.
AGAINST = any_of(
    UNDOING.pattern,
    r"\b(?:rather than|instead of|against|drop|remov|avoid|exclud|eliminat|leav\w+ out|get rid|forget|omit|delay)\w*",
    r"\b(?:too \w+|call(?:ed)? off|outdated|obsolete|expensive|pricey|un(?:decided|known|clear|sure|\w*able))",
    r"推迟|反对|避免|缺乏|待定",
)
POINTING_BACK = re.compile(r"(?i)\b(?:leave|skip|drop|scrap|forget) (?:that|it)\b")
LIGHT_VERBS = stems("feature include involve work become longer")
# A "not" denies the next few content words, not its whole clause.
SCOPE_TERMS = 2
# Words this near, on either side of a "not", must match for its place in a quotation to be certain.
NEAR_WORDS = 2
QUOTED_SHARE = 0.7


def is_negative(text: str) -> bool:
    return NOT in _marked(text)


def is_flipped(claim: str, evidence: list[str]) -> bool:
    ours, theirs = _marked(claim), " . ".join(map(_marked, evidence))
    if NOT in ours + theirs and (verdict := _flipped_in_quotation(_tokens(ours), _tokens(theirs))) is not None:
        return verdict
    their_denials, their_affirmed = _polarity(AGAINST.sub(f" {NOT} ", theirs))
    their_denied = {term for denial in their_denials for term in denial}
    if NOT in ours:
        # A "not" about something else is no support, but "we'll skip that" may point back at anything.
        return not (POINTING_BACK.search(theirs) or all(denial & their_denied for denial in _polarity(ours)[0]))
    if AGAINST.search(ours):
        return bool(UNDOING.search(ours) and not their_denials)
    return bool(set(terms(ours)) & (their_denied - their_affirmed))


def _marked(text: str) -> str:
    said = NOT_NEGATING.sub(lambda found: re.sub("(?i)no|n't|[不没未]", "", found[0]), plain(text))
    said = re.sub(r"(?i)\b(?:any )?more than\b", "exceed", said)
    return NEGATING.sub(f" {NOT} ", re.sub(r"(?i)\bwon't", "will not", re.sub(r"(?i)\bcan't", "can not", said)))


def _tokens(marked: str) -> list[str]:
    return [stem(token) for token in re.findall(rf"{NOT}|[{HAN}]|[^\W_{HAN}]+", marked.casefold())]


def _flipped_in_quotation(ours: list[str], theirs: list[str]) -> bool | None:
    """Whether a near quotation has gained or lost a "not" between the same words. None if it is no such quotation."""

    def split(tokens: list[str]) -> tuple[list[str], set[int]]:
        words: list[str] = []
        negated = set()
        for token in tokens:
            negated.add(len(words)) if token == NOT else words.append(token)
        return words, negated

    (our_words, our_nots), (their_words, their_nots) = split(ours), split(theirs)
    blocks = SequenceMatcher(None, our_words, their_words, autojunk=False).get_matching_blocks()
    pairs = {a + step: b + step for a, b, size in blocks for step in range(size)}
    if len(pairs) < QUOTED_SHARE * len(our_words) or not pairs:
        return None

    def lacks_twin(place: int, mapping: dict[int, int], others: set[int], must_be_quoted: bool) -> bool:
        near = [mapping[at] + place - at for at in range(place - NEAR_WORDS, place + NEAR_WORDS) if at in mapping]
        if must_be_quoted and not (place in mapping or place + 1 in mapping or (place == len(their_words) and near)):
            return False
        return not any(abs(other - at) <= NEAR_WORDS for other in others for at in near)

    back = {theirs: ours for ours, theirs in pairs.items()}
    return any(lacks_twin(place, pairs, their_nots, False) for place in our_nots) or any(
        lacks_twin(place, back, our_nots, True) for place in their_nots
    )


def _polarity(marked: str) -> tuple[list[set[str]], set[str]]:
    """What each "not" denies, and all other terms."""
    denials: list[set[str]] = []
    affirmed: set[str] = set()
    for clause in re.split(r"[,.;!?，。；！？]| but | because ", marked):
        parts = clause.split(NOT)
        contents = [[term for term in terms(part) if term not in LIGHT_VERBS] for part in parts]
        affirmed.update(term for content in contents[1:] for term in content[SCOPE_TERMS:])
        for part, (before, after) in zip(parts[1:], pairwise(contents), strict=True):
            # "I don't know" denies nothing that follows it. In "the stand won't be used", what is denied comes first.
            if not re.match(r"\s*(?:know|mind|sure|because|知道)", part):
                denials.append(set(after[:SCOPE_TERMS] or before[-SCOPE_TERMS:]))
        affirmed.update(contents[0] if len(contents) == 1 or contents[1] else contents[0][:-SCOPE_TERMS])
    return [denial for denial in denials if denial], affirmed
