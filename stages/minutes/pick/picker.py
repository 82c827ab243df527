"""Pick a meeting's decisions, actions and open questions with the learned weights."""

from collections.abc import Sequence

import numpy as np

from ....schemas.summary import Kind
from ...models.vectors.encoder import Encoder
from ...text import grammar
from ...text.facts import numbers
from ...text.terms import length_in_words, overlap, plain, stems
from ..check.lines import Line
from . import cues
from .evidence import evidence, said
from .learned import Learned
from .links import LINES_BEFORE, Links
from .network import ROLES, Role, chances, expit
from .owners import find_owner
from .picks import Pick
from .reversals import doubt_what_is_taken_back
from .rules import find_due, is_only_in_words, kind_by_rules, named_owner
from .statements import MOST_WORDS, clarity, whole_statement
from .tagging import names_and_due

# The chance that makes an item sure, in a short meeting and in a long one. A long one is mostly reports and arguments,
# with many more near misses for each item. These were chosen for precision, with training/score.py.
SURE: dict[Kind, tuple[float, float]] = {"decisions": (0.33, 0.53), "actions": (0.36, 0.55), "questions": (0.25, 0.55)}
SHORT_AND_LONG_WORDS = (1000, 3000)
POSSIBLE_SHARE, CUE_BONUS, MAY_REVERSE = 0.67, 0.5, 0.05
PLAIN_DECISION = 0.7
ENOUGH_FOR_CONTEXT, ENOUGH_FOR_SAME, ENOUGH_FOR_RECAP = 0.25, 0.5, 0.2
# Between these, an item may have been reversed, and is only possible.
ENOUGH_FOR_DOUBT, ENOUGH_FOR_REVERSAL = 0.05, 0.45
MOST_CONTEXT_LINES, FEWEST_TERMS, CLEAR_ENOUGH = 3, 3, 0.5
# A pick is compared with this many earlier ones, the latest and the most alike, so that time grows in proportion.
MOST_COMPARED, MOST_LOOKED_BACK = 8, 200
DECIDING = stems("decided agreed approved 决定 同意")
REFERS_BACK = grammar.any_of(r"(?:that(?:'s| is| one)|s?he|it)\b", "这个|这事|[他她]")
RETRACTING = grammar.any_of(
    r"\bscratch that\b|\b(?:scrap|forget) that[,.]", "(?:刚刚|刚才)(?:那个|说的)(?:不算|作废|收回)"
)
CALLED_OFF = ("actions", "decisions")


class Picker:
    def __init__(self, lines: Sequence[Line], encoder: Encoder, learned: Learned) -> None:
        self.lines, self.encoder, self._learned = lines, encoder, learned
        encoded = encoder.encode([said(line) for line in lines])
        self.meaning = encoded.meaning
        self.chances = chances(learned.networks, learned.scaled(encoded.manner), evidence(lines, self.meaning))
        self.links = Links(lines, self.meaning, self.chances)
        # From 0 for a short meeting to 1 for a long one.
        self._length = np.interp(sum(length_in_words(line.text) for line in lines), SHORT_AND_LONG_WORDS, (0, 1))
        self._asked: dict[str, np.ndarray] = {}

    def picks(self) -> list[Pick]:
        kept: list[Pick] = []
        for pick in self.candidates():
            self._place(pick, kept)
        doubt_what_is_taken_back(kept, self.links)
        void = {index for pick in kept for index in pick.void}
        anchors = {pick.anchor for pick in kept if pick.is_sure}
        for pick in kept:
            standing = [index for index in pick.quoted if index not in void or index == pick.anchor]
            own = [index for index in standing if index not in anchors or index == pick.anchor]
            # Another item is quoted again only where this one would say too little without it.
            pick.quoted = own if sum(len(self.lines[index].terms) for index in own) >= FEWEST_TERMS else standing
            if self._length == 1:
                self._fit_for_rambling_talk(pick, void | anchors)
            self.complete(pick)
        return [pick for pick in kept if any(self.lines[index].terms for index in pick.quoted)]

    def anchors(self) -> list[Pick]:
        kinds = list(SURE)
        enough = [np.interp(self._length, (0, 1), SURE[kind]) for kind in kinds]
        strength = self.chances[:, [ROLES[kind][0] for kind in kinds]] / enough
        for index, line in enumerate(self.lines):
            kind, bonus = self._by_its_words(index)
            strength[index, kinds.index(kind)] += bonus
            if not bonus and self._only_leads_up(index):
                strength[index, kinds.index("decisions")] = 0
            strength[index] *= [not is_only_in_words(each, line) for each in kinds]
        is_wanted = (strength.max(axis=1) >= POSSIBLE_SHARE) | (self.chances[:, Role.REVERSES] >= MAY_REVERSE)
        return [
            Pick(
                kinds[own.argmax()] if own.max() >= POSSIBLE_SHARE else "decisions",
                index,
                [index],
                bool(own.max() >= 1),
                own.max(),
            )
            for index, own in enumerate(strength)
            if is_wanted[index] and not grammar.INSTRUCTION.search(plain(self.lines[index].text))
        ]

    def _by_its_words(self, index: int) -> tuple[Kind, float]:
        """What is said in so many words gets the benefit of the doubt, but less of it in rambling talk."""
        line, kind = self.lines[index], kind_by_rules(self.lines, index)
        said = plain(line.tidy)
        if kind == "decisions" and cues.DECLARED.search(said):
            return kind, 1 if cues.ANNOUNCED.search(said) else POSSIBLE_SHARE * (1 - self._length / 2)
        due = find_due(said)
        if kind == "actions" and due and cues.DEADLINE.search(due[0]) and cues.ANY_TASK.search(said):
            return kind, POSSIBLE_SHARE
        is_cued = kind or (due and named_owner(line))
        return kind or "actions", CUE_BONUS * (1 - self._length) if is_cued else 0

    def _only_leads_up(self, index: int) -> bool:
        """The reason that is given just before a plain decision often looks like one itself."""
        own, *following = self.chances[index : index + 2, Role.DECIDES]
        return bool(following) and own < PLAIN_DECISION <= following[0]

    def candidates(self) -> list[Pick]:
        return [self.with_context(pick) for pick in self.anchors()]

    def with_context(self, pick: Pick) -> Pick:
        line = self.lines[pick.anchor]
        if cues.DECLARED.search(plain(line.tidy)) and len(line.terms - DECIDING) >= FEWEST_TERMS:
            return pick  # "We decided to launch the website in March" needs no lead-up.
        near = [i for i in self.links.near(pick.anchor) if not grammar.INSTRUCTION.search(plain(self.lines[i].text))]
        near = [index for index in near if not self._are_two_promises(index, pick.anchor)]
        needed = {index: expit(self.links.context(pick, index) @ self._learned.context) for index in near}
        terms = set(line.terms)
        for index in sorted(near, key=needed.__getitem__, reverse=True)[:MOST_CONTEXT_LINES]:
            is_bare = len(terms) < FEWEST_TERMS and index < pick.anchor and self.lines[index].terms - terms
            if needed[index] >= ENOUGH_FOR_CONTEXT / (5 if is_bare else 1):
                pick.quoted = sorted([*pick.quoted, index])
                terms |= self.lines[index].terms
        return pick

    def complete(self, pick: Pick) -> None:
        if pick.kind == "actions":
            names, pick.due = names_and_due(pick, self.lines, self.encoder, self._learned)
            pick.owner = find_owner(pick, self.lines, self.chances, names)

    def compared(self, pick: Pick, earlier: Sequence[Pick]) -> list[Pick]:
        own = [
            other
            for other in earlier[-MOST_LOOKED_BACK:]
            if other.kind == pick.kind or (other.kind, pick.kind) == CALLED_OFF
        ]
        older, latest = own[: -MOST_COMPARED // 2], own[-MOST_COMPARED // 2 :]
        alike = self.meaning[[other.anchor for other in older]] @ self.meaning[pick.quoted].sum(axis=0)
        return [older[index] for index in sorted(np.argsort(-alike)[: MOST_COMPARED // 2])] + latest

    def likeness(self, text: str, indexes: Sequence[int]) -> float:
        """How near a text's meaning is to that of these lines, together or alone."""
        texts = [text, " ".join(said(self.lines[index]) for index in sorted(indexes))]
        for new in set(texts) - self._asked.keys():  # The check asks about one text many times.
            self._asked[new] = self.encoder.pooled(new)[0]
        ours, together = (self._asked[each] for each in texts)
        return float(max(ours @ together, *(self.meaning[list(indexes)] @ ours)))

    def chance(self, kind: Kind, indexes: Sequence[int]) -> float:
        """The chance that one of these lines settles an item of that kind."""
        return float(self.chances[list(indexes), ROLES[kind][0]].max())

    def _fit_for_rambling_talk(self, pick: Pick, barred: set[int]) -> None:
        """There the lines around an item are mostly noise, and one that can't be read alone is not listed."""
        own = whole_statement(self.lines, pick.anchor, range(len(self.lines)), barred - {pick.anchor})
        words = sum(length_in_words(self.lines[index].tidy) for index in pick.quoted)
        if words > MOST_WORDS or sum(len(self.lines[index].terms) for index in own) > FEWEST_TERMS:
            pick.quoted = own
        terms = {term for index in pick.quoted for term in self.lines[index].terms}
        is_clear = pick.kind != "decisions" or clarity([self.lines[index] for index in own]) >= CLEAR_ENOUGH
        pick.is_sure &= is_clear and len(terms) >= FEWEST_TERMS

    def _place(self, pick: Pick, kept: list[Pick]) -> None:
        """Keeps a pick as a new item, as a repeat of an earlier one, or in the place of earlier ones."""
        if others := self.compared(pick, kept):
            rows = np.array([self.links.pair(other, pick, others) for other in others])
            same, reverses = expit(rows @ self._learned.sameness), expit(rows @ self._learned.reversal)
            same *= [not self._are_two_promises(other.anchor, pick.anchor) for other in others]
            same *= [other.kind == pick.kind and not self._differ_in_numbers(other, pick) for other in others]
            reverses *= np.array([self._may_reverse(other, pick) for other in others]) & (reverses > same)
            reverses = np.maximum(reverses, [self._is_said_to_reverse(other, pick) for other in others])
            reverses[-1] = max(reverses[-1], self._retracts(others[-1], pick))
            for other, chance in zip(others, reverses, strict=True):
                if chance >= ENOUGH_FOR_REVERSAL:
                    kept.remove(other)
                    pick.replaces.append(other)
                    pick.is_sure |= other.is_sure
                elif chance >= ENOUGH_FOR_DOUBT and chance == reverses.max():
                    other.is_sure, other.doubted_at = False, pick.anchor
            # "That's Ann's job. She can do it by Friday." is one action.
            same += [self._goes_on(other, pick) for other in others]
            enough = ENOUGH_FOR_RECAP if self._is_recap(pick) else ENOUGH_FOR_SAME
            if same.max() >= enough and (twin := others[same.argmax()]) in kept:
                twin.replaces += pick.replaces
                return self._merge(twin, pick)
        if pick.replaces or pick.strength >= POSSIBLE_SHARE:
            kept.append(pick)

    def _may_reverse(self, earlier: Pick, later: Pick) -> bool:
        """A change comes with its reason, or says that it is one. Otherwise it is the next entry of a list."""
        if self._is_recap(later):
            return False
        between = range(earlier.anchor + 1, later.anchor)
        has_reason = any(self.lines[index].terms and self.chances[index, :2].max() < 0.5 for index in between)
        said_there = [plain(self.lines[index].text) for index in (earlier.anchor, later.anchor)]
        are_explicit = all(map(cues.DECLARED.search, said_there))
        if are_explicit and not (self.lines[earlier.anchor].terms & self.lines[later.anchor].terms) - DECIDING:
            return False
        is_listed = are_explicit and self._differ_in_numbers(earlier, later)
        return (
            bool(cues.REVERSAL.search(said_there[1]))
            or (has_reason and not is_listed)
            or (self.chances[later.anchor, Role.REVERSES] > 0.5)
        )

    def _is_said_to_reverse(self, earlier: Pick, later: Pick) -> bool:
        first, second = (self.lines[pick.anchor] for pick in (earlier, later))
        is_explicit = all(cues.DECLARED.search(plain(line.text)) for line in (first, second))
        is_alike = overlap(first.terms - DECIDING, second.terms - DECIDING) >= 0.5
        return is_explicit and is_alike and bool(cues.REVERSAL.search(plain(second.text)))

    def _retracts(self, latest: Pick, later: Pick) -> bool:
        """ "Scratch that" means what was just settled, whatever its words."""
        is_just_before = latest.kind == later.kind == "decisions" and later.anchor - latest.anchor <= LINES_BEFORE
        return is_just_before and bool(RETRACTING.search(plain(self.lines[later.anchor].text)))

    def _goes_on(self, earlier: Pick, later: Pick) -> bool:
        first, second = self.lines[earlier.anchor], self.lines[later.anchor]
        is_next = later.anchor == earlier.anchor + 1 and earlier.anchor in later.quoted and earlier.kind == later.kind
        return is_next and first.speaker == second.speaker and bool(REFERS_BACK.match(plain(second.tidy)))

    def _is_recap(self, pick: Pick) -> bool:
        return self.chances[pick.anchor, Role.RECAPS] > max(ENOUGH_FOR_RECAP, self.chances[pick.anchor, Role.REVERSES])

    def _merge(self, first: Pick, second: Pick) -> None:
        settles = ROLES[first.kind][0]
        if second.anchor - first.anchor <= MOST_CONTEXT_LINES:
            if second.is_sure or self.chances[second.anchor, settles] > self.chances[first.anchor, settles]:
                first.quoted = sorted({*first.quoted, second.anchor})[-MOST_CONTEXT_LINES - 1 :]
                first.anchor = max(first.quoted, key=lambda at: self.chances[at, settles] + self._by_its_words(at)[1])
        elif second.is_sure and not first.is_sure:
            first.repeats.append(first.anchor)
            first.anchor, first.quoted = second.anchor, second.quoted
        else:
            first.repeats.append(second.anchor)
        first.is_sure |= second.is_sure and first.doubted_at is None

    def _are_two_promises(self, *indexes: int) -> bool:
        """Two people each say "I will", of different things. Quoted together, one would get the other's task."""
        first, second = lines = [self.lines[index] for index in indexes]
        are_promises = all(grammar.PROMISE.search(plain(line.tidy)) and len(line.terms) > 1 for line in lines)
        return are_promises and first.speaker != second.speaker and overlap(first.terms, second.terms) < 0.5

    def _differ_in_numbers(self, *picks: Pick) -> bool:
        first, second = (numbers(self.lines[pick.anchor].text, self.lines[pick.anchor].language) for pick in picks)
        return bool(first - second and second - first)
