"""A labelled meeting as the network reads it."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from corpus import Labelled, Source, closest_to_summary
from fit import Rows

from nightscribe.stages.minutes.check.lines import Line, to_lines
from nightscribe.stages.minutes.pick.evidence import evidence, places, said
from nightscribe.stages.minutes.pick.network import ROLES, Role
from nightscribe.stages.models.vectors.encoder import Encoded, Encoder

# How often a line of an AMI meeting is drawn, beside one of an example. They are many, and all on one subject.
RECORDED_SHARE = 0.25
# Each meeting in labels/ is drawn as often as this many lines of the examples.
REAL_MEETING_LINES = 1100
# Their labels leave much out, so a line that has one counts more.
RECORDED_WEIGHTS = {Role.DECIDES: 1.9, Role.COMMITS: 2.3}
ROLE_WEIGHTS = {Role.DECIDES: 2.5, Role.REVERSES: 3, Role.SPEAKER_OWNS: 4} | dict.fromkeys(
    [Role.COMMITS, Role.LEAVES_OPEN, Role.RECAPS, Role.OPENS_TOPIC], 2
)
# Few lines were judged for this.
CLEAR_WEIGHT = 2
LONGEST_MEETING_LINES = 1500


@dataclass
class Read:
    source: Source
    encoder: Encoder

    @cached_property
    def lines(self) -> list[Line]:
        return to_lines(self.source.transcript)

    @cached_property
    def encoded(self) -> Encoded:
        return self.encoder.encode([said(line) for line in self.lines])

    @cached_property
    def evidence(self) -> np.ndarray:
        return evidence(self.lines, self.encoded.meaning)

    def at(self, segment_ids: list[int]) -> list[int]:
        return [index for index, line in enumerate(self.lines) if not set(line.segment_ids).isdisjoint(segment_ids)]

    def rows(self, centre: np.ndarray, spread: np.ndarray, is_moved: bool) -> Rows:
        """A moved one seems to stand anywhere in a longer meeting, so that no place rules a clear promise out."""
        source, count, known = self.source, len(self.lines), self.evidence
        wanted, weights = np.zeros((2, count, len(Role)), "f")
        weights[:, source.roles] = [ROLE_WEIGHTS.get(role, 1) for role in source.roles]
        for item in source.items:
            self._mark(item, wanted)
        # Who owns it is a question only for the lines of an action, and only with speakers.
        weights[:, Role.SPEAKER_OWNS] *= wanted[:, ROLES["actions"]].max(axis=1) * bool(self.lines[0].speaker)
        points = closest_to_summary(self.lines, source.summary) if source.summary else self.at(source.points)
        wanted[points, Role.MAIN_POINT] = 1
        wanted[self.at(source.telling), Role.TELLS] = 1
        wanted[[self.at([start])[0] for start in source.topics if start and self.at([start])], Role.OPENS_TOPIC] = 1
        clear, weights[:, Role.IS_CLEAR] = self.at(source.clear), 0
        wanted[clear, Role.IS_CLEAR] = 1
        weights[[*clear, *self.at(source.unclear)], Role.IS_CLEAR] = CLEAR_WEIGHT
        for role in (Role.DECIDES, Role.COMMITS):
            weights[[index for index in self.at(source.borderline) if not wanted[index, role]], role] = 0
        for role, weight in RECORDED_WEIGHTS.items() if source.summary else ():
            weights[wanted[:, role] > 0, role] *= weight
        if is_moved:
            chance = random.Random(f"{source.name}{count}{self.lines[0]}")
            total = chance.randint(count, LONGEST_MEETING_LINES)
            moved = places(count, chance.randint(0, total - count), total)
            known = np.hstack([known[:, : -moved.shape[1]], moved])
        manner = ((self.encoded.manner - centre) / spread).astype(np.float16)
        share = count * RECORDED_SHARE if source.summary else count
        return Rows(manner, known, wanted, weights, REAL_MEETING_LINES if source.is_real else share)

    def _mark(self, item: Labelled, wanted: np.ndarray) -> None:
        (settles, prepares), settling, context = ROLES[item.section], self.at(item.settling), self.at(item.context)
        wanted[settling, settles] = wanted[context, prepares] = 1
        wanted[[index for index in settling if index > settling[0] + 3], Role.RECAPS] = 1
        wanted[self.at([item.replaced_at] if item.replaced_at else []), Role.REVERSES] = 1
        speakers = {index: self.lines[index].speaker for index in settling + context}
        wanted[
            [index for index, name in speakers.items() if name and name in (item.owner or "")], Role.SPEAKER_OWNS
        ] = 1
