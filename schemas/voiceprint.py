"""A remembered voice."""

from datetime import datetime
from typing import Literal

from .base import Record


class Voiceprint(Record):
    format_version: Literal[1] = 1
    name: str
    model_sha256: str
    """The vector means nothing to another model."""
    vector: list[float]
    heard_ms: int
    is_phone: bool
    source_sha256: str
    speaker_id: int | None
    """The recording that it was taken from, and whose it was there."""
    kept_at: datetime
