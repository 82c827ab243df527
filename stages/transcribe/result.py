"""A chunk's best attempt, repaired and put on the recording's clock."""

from dataclasses import dataclass

from ...schemas.base import union
from ...schemas.chunk import Chunk
from ...schemas.finding import Repair
from ...schemas.run import AttemptReport, ChunkReport
from ...schemas.transcript import RETRIED, Cause, Gap, Word
from ..validate.repair import repair
from .ladder import Climb
from .placing import left_bare, placed

# A longer pause that was left out is no part of a doubt.
DOUBT_BRIDGE_MS = 1500


@dataclass(frozen=True)
class Heard:
    """The words of a chunk, or of a part of one."""

    chunk: Chunk
    words: list[Word]


@dataclass(frozen=True)
class ChunkResult:
    heard: list[Heard]
    gaps: list[Gap]
    doubts: list[Gap]
    report: ChunkReport


def conclude(climb: Climb) -> ChunkResult:
    heard, gaps, doubts, first = [], [], [], climb.attempts[0]
    repairs: dict[int, list[Repair]] = {}
    for attempt in climb.best:
        chunk = attempt.chunk
        if not attempt.usable:
            reason = f"chunk {chunk.index}: {attempt.checked.findings[-1].message}"
            gaps += [Gap.of(piece, Cause.ENGINE_FAILED, reason) for piece in chunk.pieces]
            continue
        repaired = repair(attempt.checked, chunk.length_ms)
        repairs[id(attempt)] = repaired.repairs
        is_usual = (attempt.model, attempt.decoding, chunk) == (first.model, first.decoding, climb.chunk)
        words = [
            word if is_usual else word.model_copy(update={"flags": [*word.flags, RETRIED]})
            for word in placed(repaired.words, chunk)
        ]
        heard.append(Heard(chunk, words))
        bare = left_bare(repaired.words, words, chunk)
        doubts += [Gap.of(sound, Cause.SOUND_WITHOUT_TEXT) for sound in bare]
        for doubt in repaired.doubts:
            parts = union(chunk.to_recording(doubt) or [chunk.place(doubt)], DOUBT_BRIDGE_MS)
            doubts += [doubt.at(part) for part in parts]
    report = ChunkReport(
        **climb.chunk.extent.model_dump(),
        index=climb.chunk.index,
        track=climb.chunk.track,
        language=climb.chunk.language,
        attempts=[
            AttemptReport(
                pieces=attempt.chunk.pieces,
                language=attempt.chunk.language,
                model=attempt.model,
                decoding=attempt.decoding,
                accepted=id(attempt) in repairs,
                from_checkpoint=attempt.from_checkpoint,
                seconds=round(attempt.seconds, 3),
                findings=attempt.checked.findings,
                repairs=repairs.get(id(attempt), []),
            )
            for attempt in climb.attempts
        ],
    )
    return ChunkResult(heard, gaps, doubts, report)
