"""A last look for items that a later line takes back. It is better to doubt a true one than to let a void one stand."""

from ...text import grammar
from ...text.terms import plain
from . import cues
from .links import LEAD_LINES, Links
from .network import Role
from .picks import Pick

ENOUGH_TO_TAKE_BACK = 0.12
# How near in meaning an item is to the talk that takes something back: if that is the only sign, and if it has
# already taken another item back.
ALIKE_ENOUGH, ALIKE_AS_SECOND = 0.3, 0.6
MOST_LOOKED_BACK = 40
TAKES_BACK = grammar.any_of(
    r"\btake (?:it|that) back\b|\b(?:scratch|scrap|forget) (?:that|the|it)\b|\bno need\b|\bis off\b",
    r"收回|不算|作废|不用.{1,4}了|不成了|算了",
)


def doubt_what_is_taken_back(picks: list[Pick], links: Links) -> None:
    for index, line in enumerate(links.lines):
        said, chance = plain(line.text), links.chances[index, Role.REVERSES]
        is_said_so = TAKES_BACK.search(said) or cues.REVERSAL.search(said)
        if cues.ANNOUNCED.search(plain(line.tidy)) and not is_said_so:
            continue
        if chance < ENOUGH_TO_TAKE_BACK / (4 if is_said_so else 1):
            continue
        earlier = [
            pick for pick in picks if pick.anchor < index and index not in pick.cited and pick.kind != "questions"
        ]
        alike = {pick: _likeness(pick, index, links) for pick in earlier[-MOST_LOOKED_BACK:]}
        has_taken_back = any(index in pick.quoted and pick.replaces for pick in picks)
        if alike and alike[best := max(alike, key=alike.__getitem__)] >= (
            ALIKE_AS_SECOND if has_taken_back else ALIKE_ENOUGH
        ):
            best.is_sure, best.doubted_at = False, best.doubted_at or index


def _likeness(pick: Pick, index: int, links: Links) -> float:
    lead = range(max(pick.anchor + 1, index - LEAD_LINES // 2), index + 1)
    is_just_before = index - pick.anchor <= LEAD_LINES // 2
    return links.likeness(pick.quoted, lead) + links.shared(pick.quoted, lead) / 2 + is_just_before / 5
