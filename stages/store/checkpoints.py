"""A usable attempt's file is named after all that shaped it, and after its own hash, which exposes damage."""

import re
from pathlib import Path

from ...schemas.attempt import AttemptFile, Decoding
from ...schemas.chunk import Chunk
from ...schemas.model import Identity
from .files import sha256, short_key
from .records import refuse_newer

CHECKPOINT_NAME = re.compile(r"chunk-\d+-[0-9a-f]+-[0-9a-f]+\.json")
HASH_LENGTH = 12


def checkpoint_stem(
    chunk: Chunk,
    decoding: Decoding,
    model_sha256: str,
    audio_sha256: str,
    flash_attention: bool,
    engine: Identity | None = None,
) -> str:
    """Part of the stored format: a change here leaves all existing checkpoints unused. Format 1 names no engine."""
    made_by = [engine.name, engine.build, engine.backend] if engine else []
    pieces = [(piece.start_ms, piece.end_ms) for piece in chunk.pieces]
    settings = sorted(decoding.model_dump(exclude_defaults=True).items())
    key = short_key(
        model_sha256, audio_sha256, flash_attention, chunk.track, chunk.language, pieces, settings, *made_by
    )
    return f"chunk-{chunk.index:04}-{key}"


def read_checkpoint(folder: Path, stem: str) -> bytes | None:
    """A damaged one is removed, so that its attempt is made again."""
    for path in folder.glob(f"{stem}-*.json"):
        refuse_newer(path, AttemptFile)
        if is_undamaged(path, data := path.read_bytes()):
            return data
        path.unlink()
    return None


def keep_as_checkpoint(attempt: Path, data: bytes) -> None:
    attempt.replace(attempt.with_name(f"{attempt.stem}-{sha256(data)[:HASH_LENGTH]}.json"))


def is_undamaged(path: Path, data: bytes) -> bool:
    return path.stem.endswith(sha256(data)[:HASH_LENGTH])
