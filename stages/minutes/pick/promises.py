"""Two promises in one sentence are two actions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...text import grammar
from ...text.facts import CHINESE_DATE
from ...text.terms import plain
from ..check.lines import Line
from . import cues
from .owners import named_person
from .picks import Pick
from .rules import SUPPOSING, find_due

ENGLISH_DOER = rf"(?:\bI|{grammar.NAME})(?:{grammar.WILL}| can) (?!be\b|not\b|never\b)"
CHINESE_DOER = rf"(?:我(?!们)|{grammar.CHINESE_NAME})(?:来|会|去|负责|{CHINESE_DATE})"
DOER = grammar.any_of(ENGLISH_DOER, CHINESE_DOER)
# Another doer follows, or the same one takes on another task with a date of its own.
JOINT = grammar.any_of(
    rf"(?:,? and(?: then)?|[,;]|,? while) (?={ENGLISH_DOER})",
    rf"[，；](?:然后|另外)?(?={CHINESE_DOER})",
    rf"(?P<same>,? and(?: then)? (?={cues.TASK})|，(?:然后)?(?=(?:{CHINESE_DATE})[^，]*(?:{cues.CHINESE_TASK})))",
)
FEWEST_TERMS = 2


def one_for_each_promise(pick: Pick, lines: Sequence[Line]) -> list[Pick]:
    line = lines[pick.anchor]
    clauses = _clauses(line) if pick.kind == "actions" else []
    if len(clauses) < 2:
        return [pick]
    found, owner = [], None
    for clause in clauses:
        said = plain(clause.tidy)
        if doer := DOER.search(said):
            owner = line.speaker if re.match(r"(?i)I\b|我", doer[0]) else named_person(clause, lines)
        due = find_due(said)
        facts = {
            "owner": owner,
            "due": due and clause.tidy[slice(*due.span())],
            "replaces": [] if found else pick.replaces,
        }
        found.append(replace(pick, quoted=[pick.anchor], repeats=[], clause=clause, **facts))
    return found


def _clauses(line: Line) -> list[Line]:
    """Cuts a line only between two parts that each say what is to be done."""
    said, clauses, start = plain(line.tidy), [], 0
    for joint in JOINT.finditer(said):
        first, rest = said[start : joint.start()], said[joint.end() :]
        is_promise = (clauses or DOER.search(first)) and not SUPPOSING.match(first)
        are_both_dated = find_due(first) and find_due(rest)
        parts = [replace(line, text=text) for text in (line.tidy[start : joint.start()], line.tidy[joint.end() :])]
        has_substance = all(len(part.terms) >= FEWEST_TERMS for part in parts)
        if is_promise and has_substance and (are_both_dated or not joint["same"]):
            clauses.append(replace(parts[0], is_unfinished=True, is_continuation=bool(start)))
            start = joint.end()
    return [*clauses, replace(line, text=line.tidy[start:], is_continuation=True)]
