"""Find a recording's languages, start their engines, and cut it into chunks for them."""

from collections import Counter
from dataclasses import dataclass

from ...schemas.chunk import Chunk
from ...schemas.settings import Settings
from ..split.split import Speech, find_all_languages, plan_all_chunks
from .choosing.roster import Roster


@dataclass(frozen=True)
class Plan:
    chunks: list[Chunk]
    at_once: int
    """How many chunks keep the workers busy."""


def make_plan(speech: Speech, roster: Roster, settings: Settings) -> Plan:
    first = roster.first()
    languages = find_all_languages(speech, settings, first.language_for(settings.language), first.detect_languages)
    engines = roster.for_languages({language for parts in languages for _, language in parts})
    chunks = plan_all_chunks(speech, languages, settings, lambda language: engines[language].abilities.window_ms)
    counts = Counter(engines[chunk.language] for chunk in chunks)
    return Plan(chunks, max((engine.pace_for(count) for engine, count in counts.items()), default=1))
