"""Mark doubts as checked."""

from dataclasses import replace
from typing import Literal

from ....schemas.base import span
from ....schemas.errors import UsageError
from ....schemas.log import Check
from ....schemas.message import Message
from ...replay.places import place_of
from ...replay.replay import Result
from .change import Change, Context


class MarkChecked(Change):
    """A gap can't be checked, since its words are still missing."""

    kind: Literal["check"] = "check"
    segments: list[int] = []
    doubts: list[int] = []
    """The starts of stretches where words may be missing."""

    def applied(self, result: Result, context: Context) -> Result:
        transcript = result.edition.transcript
        check = Check(
            places=[place_of(each) for each in transcript.segments if each.id in self.segments and each.is_doubtful],
            doubts=[span(each.start_ms, each.end_ms) for each in transcript.doubts if each.start_ms in self.doubts],
        )
        if not (check.places or check.doubts):
            raise UsageError(Message("No words are in doubt there."))
        return replace(result, log=[*result.log, check])
