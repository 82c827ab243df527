"""Words that the user removed for good: from the engine's text and the run's record too, and again after a redo."""

import hashlib
import secrets
from collections.abc import Sequence
from functools import partial

from ...schemas.correction import Correction, Erasure, Replacement
from ...schemas.run import AttemptReport, Run
from ...schemas.transcript import Transcript
from ..system.reuse import reuse
from ..text.chinese import folded
from .transcript import replaced_in, with_replacement

REMOVED = "(removed for good)"


def for_good(corrections: Sequence[Correction]) -> list[Correction]:
    """Each replacement becomes an erasure."""
    found: list[Correction] = []
    for index, each in enumerate(corrections):
        if isinstance(each, Replacement | Erasure):
            new = each.new
            for later in corrections[index + 1 :]:  # What it put in may be what a later one takes out.
                new = replaced_in(new, later) if isinstance(later, Replacement) and not later.places else new
            each = each.model_copy(update={"new": new})
        if isinstance(each, Replacement):
            salt, old = secrets.token_hex(8), _comparable(each.old)
            each = Erasure(salt=salt, sha256=_hash(salt, old), length=len(old), new=each.new, places=each.places)
        found.append(each)
    return found


def erased(heard: Transcript, corrections: Sequence[Correction]) -> Transcript:
    for erasure in _erasures(corrections):
        heard = reuse((erasure.salt, erasure.new, id(heard)), partial(_without, erasure, heard), heard)
    return heard


def _without(erasure: Erasure, heard: Transcript) -> Transcript:
    if old := next(filter(None, (words_in(segment.text, erasure) for segment in heard.segments)), None):
        heard = with_replacement(heard, Replacement(old=old, new=erasure.new, places=erasure.places))
    speakers = [
        each.model_copy(update={"suggested": None, "suggested_by": None})
        if words_in(each.suggested or "", erasure)
        else each
        for each in heard.speakers
    ]
    return heard.model_copy(update={"speakers": speakers})


def run_without_erased(run: Run, corrections: Sequence[Correction]) -> Run:
    """Findings and repairs quote what was heard."""
    if not (erasures := _erasures(corrections)):
        return run

    def clean(text: str) -> str:
        return REMOVED if any(words_in(text, erasure) for erasure in erasures) else text

    def cleaned(attempt: AttemptReport) -> AttemptReport:
        findings = [each.model_copy(update={"message": clean(each.message)}) for each in attempt.findings]
        repairs = [
            each.model_copy(
                update={
                    name: clean(value)
                    for name, value in (("original", each.original), ("repaired", each.repaired))
                    if isinstance(value, str)  # The others are times.
                }
            )
            for each in attempt.repairs
        ]
        return attempt.model_copy(update={"findings": findings, "repairs": repairs})

    chunks = [chunk.model_copy(update={"attempts": list(map(cleaned, chunk.attempts))}) for chunk in run.chunks]
    return run.model_copy(update={"chunks": chunks, "notes": list(map(clean, run.notes))})


def words_in(text: str, erasure: Erasure) -> str | None:
    said = _comparable(text)
    parts = (said[start : start + erasure.length] for start in range(len(said) - erasure.length + 1))
    return next((part for part in parts if _hash(erasure.salt, part) == erasure.sha256), None)


def _erasures(corrections: Sequence[Correction]) -> list[Erasure]:
    return [each for each in corrections if isinstance(each, Erasure)]


def _comparable(text: str) -> str:
    return " ".join(folded(text).lower().split())


def _hash(salt: str, text: str) -> str:
    return hashlib.sha256((salt + text).encode(errors="replace")).hexdigest()
