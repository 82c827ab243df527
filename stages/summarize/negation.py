"""Whether a line of the minutes says the opposite of the words that it cites."""

import re
from difflib import SequenceMatcher

from ..text import HAN
from .terms import plain, stem, terms

NOT = "¬"
NOT_NEGATING = re.compile(
    r"(?i)\bnot (?:only|just)\b|\bwhy (?:not|don't)\b|\bor not\b|\b\w+n't (?:it|we|you|they|he|she|there)\b|\bno(?=[,.!]|$)|^no\b(?= (?:no|I|we|it|but|that)\b)|no (?:problem|later)"
    r"|(.)[不没]\1|不[仅但过管断错同少然论如得]|差不多|对不起|了不起|没问题|没关系|未来"
)
NEGATING = re.compile(
    r"(?i)\b(?:cannot|not|never|no|none|nobody|nothing|neither|nor|without|nicht|kein\w*|nie|pas|jamais|nunca|não|non|niet|geen)\b|n't\b"
    r"|没有|没|不|无法|未|并非|勿|(?<![特分区识类级性差个告])别(?![人的墅])"
)
# These may say "not" in other words, so with them a plain "not" on the other side is no contradiction.
AGAINST = re.compile(
    r"(?i)\b(?:rather than|instead|against|reject|drop|scrap|skip|remov|avoid|exclud|cancel|postpon|eliminat|leav\w+ out|get rid|forget|ditch|too |declin|omit|abandon|call(?:ed)? off|delay|推迟|un(?:decided|known|clear|sure|able))"
    r"|取消|放弃|拒绝|反对|否决|避免|暂缓|缺乏|待定"
)
UNDOING = re.compile(
    r"(?i)\b(?:cancel\w*|reject\w*|scrap(?:ped)?|postpon\w+|declined?|abandon\w*)\b|取消|放弃|拒绝|否决|暂缓"
)
SCOPE_TERMS = 2
# Words this near, on either side of a "not", must match for its place in a quotation to be certain.
NEAR_WORDS = 2
QUOTED_SHARE = 0.7


def is_negative(text: str) -> bool:
    return NOT in _marked(text)


def is_flipped(claim: str, evidence: list[str]) -> bool:
    ours, theirs = _marked(claim), " . ".join(map(_marked, evidence))
    if NOT not in ours and NOT not in theirs:
        return bool(UNDOING.search(ours) and not AGAINST.search(theirs)) or _drops_an_undoing(ours, theirs)
    verdict = _flipped_in_quotation(_tokens(ours), _tokens(theirs))
    if verdict is not None:
        return verdict
    if NOT in ours and NOT not in theirs:
        return not AGAINST.search(theirs)
    (our_denied, our_affirmed), (their_denied, their_affirmed) = _polarity(ours), _polarity(theirs)
    if (our_affirmed - our_denied) & (their_denied - their_affirmed) and NOT not in ours and not AGAINST.search(ours):
        return True
    return bool(our_denied & their_affirmed and not our_denied & their_denied and not AGAINST.search(theirs))


def _drops_an_undoing(ours: str, theirs: str) -> bool:
    found = UNDOING.search(theirs)
    return bool(found and not AGAINST.search(ours) and set(terms(theirs[found.end() :])[:1]) & set(terms(ours)))


def _marked(text: str) -> str:
    said = NOT_NEGATING.sub(lambda found: re.sub("(?i)no|n't|[不没未]", "", found[0]), plain(text))
    return NEGATING.sub(f" {NOT} ", re.sub(r"(?i)\bwon't", "will not", re.sub(r"(?i)\bcan't", "can not", said)))


def _tokens(marked: str) -> list[str]:
    return [stem(token) for token in re.findall(rf"{NOT}|[{HAN}]|[^\W_{HAN}]+", marked.casefold())]


def _flipped_in_quotation(ours: list[str], theirs: list[str]) -> bool | None:
    """None unless the claim nearly quotes. Then a "not" must stand between the same words in both."""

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


def _polarity(marked: str) -> tuple[set[str], set[str]]:
    """The terms just after a "not", and all others."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for clause in re.split(r"[,.;!?，。；！？]| but | because ", marked):
        first, *rest = clause.split(NOT)
        affirmed.update(terms(first))
        for part in rest:
            # "I don't know" denies nothing that follows it.
            if part.split()[:1] not in (["know"], ["mind"]) and not part.strip().startswith("知道"):
                denied.update(terms(part)[:SCOPE_TERMS])
            affirmed.update(terms(part)[SCOPE_TERMS:])
    return denied, affirmed
