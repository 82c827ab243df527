"""Check a line of the minutes against the lines that it cites. Code decides, never a model."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ....schemas.summary import FAULTS, Fault, Item, Kind, Section, Unverified
from ...text import grammar
from ...text.facts import dates, numbers, possible_numbers, without_facts
from ...text.negation import is_flipped
from ...text.terms import length_in_words, plain, stems, terms
from ...text.words import is_unspaced
from .copying import copies_context, is_garbled, misplaced_speaker, omits
from .lines import Line, segment_ids
from .names import ANYONE, may_own, mentions, names

# Shares of a claim's words, weighted by how rare they are. Support that we went looking for must be better.
ENOUGH_SUPPORT, ENOUGH_FOUND_SUPPORT = 0.3, 0.7
SHORTEST_CLAUSE_TERMS = 3
# With sentence vectors, likeness of meaning above this adds to that share, and likeness below it takes away.
NEUTRAL_LIKENESS, LIKENESS_WORTH = 0.24, 1.2
CLAUSE_LIKENESS = 0.25
# The picker's chance that a decision or action is settled in or beside the cited lines.
LEAST_CHANCE = 0.002
# Fewer words than this meet by chance, so they don't move a citation. Both texts must share over half of theirs.
TELLING_TERMS, ABOUT_SHARE = 4, 0.5
# "changeable" and "change" have different stems, but this many letters in common.
SAME_ROOT_LETTERS = 5
# A word of the claim that is only in a neighbouring line counts this much.
NEIGHBOUR_CREDIT, NEIGHBOUR_LINES = 0.6, 2
MOST_CANDIDATES, TERMS_FOR_A_NEW_ONE = 4, 4
# Among this many words, an invented few would not lower the share of support.
LONGEST_WORDS, LONGEST_CHARACTERS = 80, 600
# Minutes report speech with words that nobody says in a meeting.
REPORTING = stems(
    """group team meeting participants members speaker decided decision agreed discussed discussion presented
    instructed asked suggested proposed noted mentioned reported include feature incorporate prepare work research
    responsible assigned action question whether eventually complete involve simply begin
    会议 讨论 决定 同意 提出 指出 表示 介绍 负责 团队 与会者 发言人 建议 强调 提到"""
)
# What a decision turned down was often said earlier, so it only has to be somewhere in the meeting.
TURNED_DOWN = re.compile(r"(?i)\b(?:instead of|rather than|in place of)\b[^,;.]*")
# Such as "EIP-3436" or "eth66". Its letters and its number may each have been said, and still not together.
IDENTIFIER = re.compile(r"(?<![A-Za-z\d])[A-Za-z]+-?\d[A-Za-z\d.]*(?<!\.)")

Objection = tuple[Fault, str]


@dataclass(frozen=True)
class Claim:
    section: Section
    text: str
    cited: tuple[int, ...]
    """Indexes of lines."""
    owner: str | None = None
    due: str | None = None
    core: tuple[int, ...] = ()
    """Where it is the wording of a passage, that passage, with the line that settles it first."""
    adds_little: bool = False
    """Nearly all its words must be in the cited lines."""


class Sense(Protocol):
    """What the sentence vectors and the picker make of a meeting's lines."""

    def likeness(self, text: str, indexes: Sequence[int]) -> float: ...

    def chance(self, kind: Kind, indexes: Sequence[int]) -> float: ...


class Checker:
    def __init__(self, lines: Sequence[Line], language: str | None, sense: Sense | None = None) -> None:
        self.lines, self.language, self._sense = lines, language, sense
        self._said = [plain(line.text).casefold() for line in lines]
        self._holding = Counter(term for line in lines for term in line.terms)
        self._speakers = {line.speaker for line in lines if line.speaker}

    def check(self, claim: Claim) -> tuple[Item, tuple[int, ...]]:
        """An Item or an Unverified, and the lines that it now cites, strongest first."""
        cited = tuple(index for index in dict.fromkeys(claim.cited) if 0 <= index < len(self.lines))
        objection = self._objection(claim, cited, ENOUGH_SUPPORT)
        is_final = claim.core or (objection and objection[0] in (Fault.NEGATION, Fault.LENGTH, Fault.INSTRUCTION))
        if objection and not is_final:
            found = self._repair(claim, cited, is_misplaced=objection[0] in (Fault.CITATION, Fault.WORDING))
            cited, objection = (found, None) if found else (cited, objection)
        wanted = self._wanted(claim.text)
        shares = {index: self._share(wanted, [index]) for index in cited}
        cited = tuple(sorted(cited, key=lambda index: -shares[index]))
        if not objection:  # A wrong citation among right ones goes too.
            needed = tuple(index for index in cited if shares[index])
            cited = cited if self._objection(claim, needed, ENOUGH_SUPPORT) else needed
        text = claim.text if len(claim.text) <= LONGEST_CHARACTERS else f"{claim.text[:LONGEST_CHARACTERS]}…"
        item = Item(
            text=text, segment_ids=segment_ids(self.lines[index] for index in cited), owner=claim.owner, due=claim.due
        )
        if objection:
            return refused(item, claim.section, objection), cited
        return item, cited

    def _objection(self, claim: Claim, cited: Sequence[int], enough: float) -> Objection | None:
        if length_in_words(claim.text) > LONGEST_WORDS or len(claim.text) > LONGEST_CHARACTERS:
            return Fault.LENGTH, ""
        if not cited:
            return Fault.CITATION, ""
        evidence = [self.lines[index].text for index in sorted(cited)]
        said = " ".join(evidence)
        if claim.section in ("decisions", "actions") and any(grammar.INSTRUCTION.search(self._said[i]) for i in cited):
            return Fault.INSTRUCTION, ""
        if not self._is_supported(claim.text, cited, enough):
            return Fault.WORDING, ""
        if (claim.core or claim.adds_little) and self._adds_words(claim.text, cited):
            return Fault.WORDING, ""
        if objection := self._unsaid_fact(self._without_speakers(claim.text), said):
            return objection
        if claim.due and (self._unsaid_fact(claim.due, said) or self._share(self._wanted(claim.due), cited) < 1):
            return Fault.DUE, claim.due
        if claim.owner and not all(
            self._owns(part, cited) for part in re.split(r" and |, ?|[、和&/]", claim.owner) if part.strip()
        ):
            return Fault.OWNER, claim.owner
        # "Ann will ..." gives a task to Ann, so it is not enough that she spoke of it.
        doer = re.match(rf"({grammar.NAME})(?: will| is to| to)\b", claim.text) if claim.section == "actions" else None
        if doer and doer[1] in self._speakers and not self._owns(doer[1], cited):
            return Fault.OWNER, doer[1]
        present = " ".join([said, *self._present(cited)])
        if unsaid := [
            name
            for name in names(claim.text, self.language)
            if not mentions(f"{present} {claim.owner or ''}", name) and not self._is_plain_word(name, claim.text)
        ]:
            return Fault.NAME, unsaid[0]
        if self._is_unsettled(claim, cited):
            return Fault.PROPOSAL, ""
        if claim.core and (objection := self._spoils_passage(claim, cited)):
            return objection
        # A point that sums up many lines, like a question, covers talk that goes both ways.
        is_flippable = claim.section != "questions" and (
            claim.section in ("decisions", "actions") or claim.adds_little or len(cited) <= 2
        )
        is_opposite = is_flippable and is_flipped(claim.text, evidence) and self._contradicts_nearest(claim, cited)
        return (Fault.NEGATION, "") if is_opposite else None

    def _spoils_passage(self, claim: Claim, cited: Sequence[int]) -> Objection | None:
        passage, around = ([self.lines[index] for index in each] for each in (claim.core, cited))
        if is_garbled(claim.text, around):
            return Fault.WORDING, ""
        if omits(claim.text, claim.section, passage):
            return Fault.OMISSION, ""
        if claim.section != "questions" and copies_context(claim.text, passage):
            return Fault.OMISSION, ""
        speaker = misplaced_speaker(claim.text, passage, self._speakers) if claim.section != "overview" else None
        return (Fault.NAME, speaker) if speaker else None

    def _contradicts_nearest(self, claim: Claim, cited: Sequence[int]) -> bool:
        """A "not" in the talk around it may be about something else. In a passage that we picked, none is."""
        if not self._sense or claim.core:
            return True
        likeness = {index: self._sense.likeness(claim.text, [index]) for index in cited}
        return is_flipped(claim.text, [self.lines[max(cited, key=likeness.__getitem__)].text])

    def _adds_words(self, text: str, cited: Sequence[int]) -> bool:
        wanted = self._wanted(text)
        return sum(not self._share({term}, cited) for term in wanted) > len(wanted) // TERMS_FOR_A_NEW_ONE

    def _is_plain_word(self, name: str, text: str) -> bool:
        """Whether a word has its capital only because it comes first."""
        is_speaker = any(mentions(speaker, name) for speaker in self._speakers)
        return text.startswith(name) and not is_speaker and any(f" {name.lower()} " in line.text for line in self.lines)

    def _unsaid_fact(self, text: str, said: str) -> Objection | None:
        if unsaid_dates := dates(text) - dates(said):
            return Fault.DATE, min(unsaid_dates)
        joined = re.sub(r"[\s-]", "", said).casefold()
        if unsaid := [each for each in IDENTIFIER.findall(text) if each.replace("-", "").casefold() not in joined]:
            return Fault.NAME, unsaid[0]
        if unsaid_numbers := numbers(text, self.language) - possible_numbers(said, self.language):
            return Fault.NUMBER, f"{min(unsaid_numbers):.15g}"
        return None

    def _is_supported(self, text: str, cited: Sequence[int], enough: float) -> bool:
        near = self._around(cited)
        text = TURNED_DOWN.sub(lambda part: "" if self._wanted(part[0]) <= self._holding.keys() else part[0], text)

        def support(part: str) -> float:
            wanted = self._wanted(part)
            own = self._share(wanted, cited)
            return own + NEIGHBOUR_CREDIT * (self._share(wanted, near) - own)

        said = " ".join(self.lines[index].text for index in cited)
        facts = len(numbers(text, self.language) & possible_numbers(said, self.language)) + len(
            dates(text) & dates(said)
        )
        wanted = self._wanted(text)
        if not wanted:
            return bool(facts) or self._is_quoted(text, cited)
        # A true clause must not carry an invented one.
        clauses = [
            part
            for part in re.split(r"[,;:.，；：。]| and | but | because ", text)
            if len(self._wanted(part)) >= SHORTEST_CLAUSE_TERMS
        ]
        share = (support(text) * len(wanted) + facts) / (len(wanted) + facts)
        if not (sense := self._sense):
            return share >= enough and bool(facts or self._share(wanted, cited)) and all(map(support, clauses))
        # Where we went looking, something alike is always to be found, so there the words decide.
        gain = LIKENESS_WORTH * (sense.likeness(text, cited) - NEUTRAL_LIKENESS)
        is_enough = share + (gain if enough == ENOUGH_SUPPORT else min(gain, 0)) >= enough
        return is_enough and all(support(part) or sense.likeness(part, cited) >= CLAUSE_LIKENESS for part in clauses)

    def _repair(self, claim: Claim, cited: tuple[int, ...], is_misplaced: bool) -> tuple[int, ...] | None:
        """A fact is borrowed only from a line about the same thing, or "Friday" from any other task would do."""
        wanted = self._wanted(claim.text)
        shares = [self._share(wanted, [index]) for index in range(len(self.lines))]
        home = cited[0] if cited else 0
        best = sorted(range(len(shares)), key=lambda index: (-shares[index], abs(index - home)))[:MOST_CANDIDATES]
        starts = [((index,), ENOUGH_FOUND_SUPPORT) for index in best if self._is_about(index, claim, wanted)]
        for start, enough in starts if is_misplaced else [(cited, ENOUGH_SUPPORT), *starts]:
            beside = [
                index
                for index in self._around(start, 1)
                if index not in start and self._adds_nothing_else(index, claim)
            ]
            for found in (start, *((*start, index) for index in beside), (*start, *beside)):
                if not self._objection(claim, found, enough):
                    return found
        return None

    def _is_about(self, index: int, claim: Claim, wanted: set[str]) -> bool:
        """A subject comes up many times, and a line that merely mentions it or asks about it is no support."""
        if self._is_quoted(claim.text, [index]):
            return True
        own, facts = self.lines[index].terms, len(numbers(claim.text, self.language)) + len(dates(claim.text))
        is_question = claim.section != "questions" and grammar.QUESTION.search(self._said[index])
        shared = len(own & set(terms(claim.text)))
        return (
            not is_question
            and len(wanted) + facts >= TELLING_TERMS
            and shared > max(len(own), len(wanted)) * ABOUT_SHARE
        )

    def _is_quoted(self, text: str, indexes: Sequence[int]) -> bool:
        return any(plain(text).casefold() == plain(self.lines[index].tidy).casefold() for index in indexes)

    def _adds_nothing_else(self, index: int, claim: Claim) -> bool:
        own = self._wanted(self.lines[index].text)
        return len(own - set(terms(f"{claim.text} {claim.owner or ''}"))) <= len(own) / 3

    def _owns(self, owner: str, cited: Sequence[int]) -> bool:
        return any(may_own(self.lines, index, owner.strip()) for index in cited)

    def _is_unsettled(self, claim: Claim, cited: Sequence[int]) -> bool:
        if claim.section not in ("decisions", "actions"):
            return False
        if grammar.QUESTION.search(plain(claim.text)):
            return True
        if self._sense and self._sense.chance(claim.section, self._around(cited)) < LEAST_CHANCE:
            return True
        return claim.section == "decisions" and not claim.core and self._is_only_proposed(cited)

    def _is_only_proposed(self, cited: Sequence[int]) -> bool:
        def is_unsettled(index: int) -> bool:
            is_accepted = any(
                grammar.ASSENT.search(said) or grammar.SETTLED.search(said)
                for said in self._said[index + 1 : index + 3]
            )
            return bool(grammar.PROPOSAL.search(self._said[index])) and not is_accepted

        return all(map(is_unsettled, cited))

    def _present(self, cited: Sequence[int]) -> set[str]:
        """The people who speak in these lines, and those who may be meant by "you"."""
        addressing = [index for index in cited if grammar.SECOND_PERSON.search(self._said[index])]
        if any(grammar.SEVERAL_ADDRESSED.search(self._said[index]) for index in cited):
            return self._speakers
        return {self.lines[index].speaker or "" for index in (*cited, *self._around(addressing))}

    def _without_speakers(self, text: str) -> str:
        for speaker in self._speakers:
            text = re.sub(rf"(?i)(?<![a-z]){re.escape(speaker)}(?![a-z\d])", " ", text)
        return text

    def _wanted(self, text: str) -> set[str]:
        """The words that need support. Facts and speakers have checks of their own."""
        return set(terms(without_facts(self._without_speakers(text), self.language))) - REPORTING - ANYONE

    def _share(self, wanted: set[str], indexes: Sequence[int]) -> float:
        def is_said(term: str) -> bool:
            if is_unspaced(term):
                return any(term in self._said[index] for index in indexes)
            return any(_have_same_root(term, other) for index in indexes for other in self.lines[index].terms)

        weights = {term: math.log(1 + len(self.lines) / (1 + self._holding[term])) for term in wanted}
        return (
            math.fsum(weight for term, weight in weights.items() if is_said(term)) / math.fsum(weights.values())
            if wanted
            else 1
        )

    def _around(self, indexes: Sequence[int], reach: int = NEIGHBOUR_LINES) -> list[int]:
        return sorted(
            {
                near
                for index in indexes
                for near in range(max(0, index - reach), min(len(self.lines), index + reach + 1))
            }
        )


def refused(item: Item, section: Section, objection: Objection) -> Unverified:
    fault, detail = objection
    reason = FAULTS[fault] + (f": {detail}" if detail else "")
    return Unverified(**dict(item), section=section, fault=fault, detail=detail, reason=reason)


def _have_same_root(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return first == second or (len(shorter) >= SAME_ROOT_LETTERS and longer.startswith(shorter))
