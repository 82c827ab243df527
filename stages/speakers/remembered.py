"""Voices that the user asked to keep. They are personal data, so they are in the home folder and nowhere else."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ...schemas.errors import UsageError
from ...schemas.state import Voiceprint
from ..store.access import OWNER
from ..store.files import short_key, write_atomic
from ..store.home import make_private, voiceprints
from ..store.records import to_json
from ..text.chinese import folded
from .networks import without_line
from .voices import Match, Voice

# A name is given only far above what two people score, well ahead of any other name, and on enough speech.
CLEAR, CLEAR_LEAD, LEAST_CLEAR_MS = 0.75, 0.1, 5000
LIKELY = 0.55


@dataclass(frozen=True)
class Sample:
    vector: np.ndarray
    heard_ms: int
    is_phone: bool


def remember(name: str, sample: Sample, model_sha256: str, origin: tuple[str, int | None], home: Path) -> None:
    """origin is a recording's hash and a speaker in it. It has one voiceprint, so a wrong name can be put right."""
    make_private(home)
    (home / "voices").mkdir(OWNER, exist_ok=True)
    voiceprint = Voiceprint(
        name=name,
        model_sha256=model_sha256,
        vector=sample.vector.round(5).tolist(),
        heard_ms=sample.heard_ms,
        is_phone=sample.is_phone,
        source_sha256=origin[0],
        speaker_id=origin[1],
        kept_at=datetime.now(UTC),
    )
    write_atomic(
        home / "voices" / f"{short_key(origin[0], origin[1] or name, model_sha256)}.json", to_json(voiceprint), 0o600
    )


def forget(name: str, home: Path) -> None:
    kept = voiceprints(home)
    paths = [path for path, each in kept.items() if folded(each.name).casefold() == folded(name).casefold()]
    if not paths:
        known = ", ".join(sorted({each.name for each in kept.values()}))
        raise UsageError(
            f"No voice is kept for {name!r}. {f'There are: {known}.' if known else 'None is kept at all.'}"
        )
    for path in paths:
        path.unlink()


def recognise(samples: dict[Voice, Sample], model_sha256: str, home: Path) -> dict[Voice, Match]:
    """Matches voices to remembered ones. Of two voices that resemble one person, at most the closer is named."""
    kept = [each for each in voiceprints(home).values() if each.model_sha256 == model_sha256]
    ranked = {voice: _ranked(sample, kept) for voice, sample in samples.items() if kept}
    matches: dict[Voice, Match] = {}
    for voice, [(score, name), *others] in sorted(ranked.items(), key=lambda item: item[1][0], reverse=True):
        rival = next((other_score for other_score, other in others if other != name), 0)
        is_taken = any(match.name == name for match in matches.values())
        is_clear = score >= max(CLEAR, rival + CLEAR_LEAD) and samples[voice].heard_ms >= LEAST_CLEAR_MS
        if score >= LIKELY:
            matches[voice] = Match(name, is_clear and not is_taken)
    return matches


def _ranked(sample: Sample, kept: list[Voiceprint]) -> list[tuple[float, str]]:
    scores = [
        (float(without_line(sample.vector @ np.array(each.vector), sample.is_phone and each.is_phone)), each.name)
        for each in kept
    ]
    return sorted(scores, reverse=True)
