"""Transcribe the bundled sample: a wrong version or a bad conversion can run without error and write nonsense."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean

from ...schemas.attempt import Decoding
from ...schemas.base import span
from ...schemas.chunk import WINDOW_MS, Chunk
from ...schemas.model import PARAKEET_REPOSITORY
from ..audio.decode import decode
from ..models.speech import Model
from ..text.words import word_key
from .attempts import Attempt, Attempts
from .engine import Engine

SAMPLE = Path(__file__).parents[1] / "sample" / "meeting.opus"
# The sample pauses after its first four lines.
OPENING_LINES, OPENING_MS = 4, 27_000
# Even tiny does better; a broken engine gets almost no word right.
GOOD_AGREEMENT = 0.75
# Random or scrambled weights spread their guesses over the whole vocabulary.
NONSENSE_CONFIDENCE = 0.25
# Nobody says 25 tokens a second.
SHORTEST_TOKEN_MS = 40

_asking = threading.Lock()
_writes_timestamps: dict[str, bool] = {}


@dataclass(frozen=True)
class Canary:
    agreement: float
    confidence: float
    is_deaf: bool
    """It wrote the same for other speech."""
    text: str

    @property
    def is_right(self) -> bool:
        return self.agreement >= GOOD_AGREEMENT

    @property
    def excuse(self) -> str:
        return f"Only {self}. That is normal for a model tuned for another language."

    def is_plausible_for(self, model: Model) -> bool:
        """A fine-tune for another language may translate or garble English, but it does so with some confidence."""
        return self.is_right or (
            not _is_original(model) and not self.is_deaf and self.confidence >= NONSENSE_CONFIDENCE
        )

    def __str__(self) -> str:
        agreement = f"{self.agreement:.0%} of the sample's words are right"
        return agreement if self.is_right else f"{agreement}; the engine wrote {self.text[:80]!r}"


def writes_timestamps(engine: Engine) -> bool:
    """Some fine-tunes were trained without timestamp tokens. Asked for them, they stamp half a minute as a moment."""
    if not engine.abilities.may_write_timestamps:
        return False
    with _asking:
        if engine.model.sha256 not in _writes_timestamps:
            _writes_timestamps[engine.model.sha256] = _is_original(engine.model) or _stamps_the_opening(engine)
        return _writes_timestamps[engine.model.sha256]


def _stamps_the_opening(engine: Engine) -> bool:
    with opened_sample(engine) as sample:
        checked = sample.hear(0, Decoding(timestamp_tokens=True)).checked
    segments = checked.attempt.segments if checked.attempt else []
    is_squeezed = any(len(each.tokens) * SHORTEST_TOKEN_MS > each.end_ms - each.start_ms for each in segments)
    return bool(segments) and not is_squeezed and OPENING_MS // 2 <= segments[-1].end_ms < WINDOW_MS


def _is_original(model: Model) -> bool:
    return model.name.startswith("openai/whisper-") or model.name == PARAKEET_REPOSITORY


@dataclass(frozen=True)
class Sample:
    attempts: Attempts

    @property
    def audio(self) -> str:
        return self.attempts.audio

    def chunk(self, start_ms: int) -> Chunk:
        return Chunk(index=0, track=0, language="en", pieces=[span(start_ms, start_ms + OPENING_MS)], speech=[])

    def hear(self, start_ms: int, decoding: Decoding | None = None) -> Attempt:
        usual = Decoding(timestamp_tokens=not self.attempts.engine.abilities.aligns_words)
        return self.attempts.make(self.chunk(start_ms), decoding or usual)


@contextmanager
def opened_sample(engine: Engine) -> Iterator[Sample]:
    with tempfile.TemporaryDirectory() as folder:
        yield Sample(Attempts(engine, decode(SAMPLE, Path(folder), max_hours=1).tracks[0].path, Path(folder)))


def run_canary(engine: Engine) -> Canary:
    script = " ".join(SAMPLE.with_suffix(".txt").read_text().splitlines()[:OPENING_LINES]).split()
    with opened_sample(engine) as sample:
        opening = sample.hear(0).checked
        heard = [word.text for word in opening.words]
        agreement = SequenceMatcher(None, [*map(word_key, script)], [*map(word_key, heard)], autojunk=False).ratio()
        return Canary(
            agreement=agreement,
            confidence=fmean([word.probability for word in opening.words] or [0]),
            is_deaf=agreement < GOOD_AGREEMENT
            and heard == [word.text for word in sample.hear(OPENING_MS).checked.words],
            text="".join(heard) or "; ".join(finding.message for finding in opening.findings),
        )
