"""Make one attempt at a chunk, or take it from its checkpoint."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...schemas.attempt import Decoding
from ...schemas.chunk import Chunk
from ...schemas.finding import Finding, Kind
from ..audio.samples import read_stored
from ..store.checkpoints import checkpoint_stem, keep_as_checkpoint, read_checkpoint
from ..store.files import sha256
from ..validate.check import Checked, check_attempt
from .engine import Engine
from .pool import WorkerError


@dataclass(frozen=True)
class Attempt:
    chunk: Chunk
    decoding: Decoding
    checked: Checked
    seconds: float
    from_checkpoint: bool
    model: str

    @property
    def usable(self) -> bool:
        return self.checked.attempt is not None


@dataclass(frozen=True)
class Attempts:
    engine: Engine
    audio: str
    folder: Path
    encoder_threads: int = 0

    def make(self, chunk: Chunk, decoding: Decoding) -> Attempt:
        # The audio itself counts: another ffmpeg or another choice of channels may decode the same file otherwise.
        audio, engine = sha256(read_stored(self.audio, chunk.pieces)), self.engine
        stem, format_1_stem = (
            checkpoint_stem(chunk, decoding, engine.model.sha256, audio, engine.flash_attention, made_by)
            for made_by in (engine.identity, None)
        )
        made = partial(Attempt, chunk, decoding, model=engine.model.name)
        for each in (stem, format_1_stem):
            if data := read_checkpoint(self.folder, each):
                return made(check_attempt(data, chunk.local), 0.0, from_checkpoint=True)

        output = self.folder / f"{stem}.unchecked"
        output.unlink(missing_ok=True)
        started = time.monotonic()
        try:
            seconds = engine.transcribe(self.audio, chunk, decoding, output, self.encoder_threads)
            if not output.exists():
                raise WorkerError("the worker reported success but wrote no file")
        except WorkerError as error:
            failure = Checked(None, [], [Finding(kind=Kind.ENGINE_FAILED, message=str(error))])
            return made(failure, time.monotonic() - started, from_checkpoint=False)
        data = output.read_bytes()
        attempt = made(check_attempt(data, chunk.local), seconds, from_checkpoint=False)
        if attempt.usable:
            keep_as_checkpoint(output, data)
        return attempt
