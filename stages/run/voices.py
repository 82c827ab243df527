"""Voices within a run. Whatever goes wrong with them costs only the voices."""

from pathlib import Path

from ...schemas.run import Run, VoicesReport
from ...schemas.settings import Settings
from ..speakers.networks import load_networks
from ..speakers.voices import Voices
from ..split.split import Speech
from ..store.records import read_if_sound
from ..store.results import RUN
from ..system.cures import explain_any
from ..text.printing import Say, printable


def voices_in(speech: Speech, count: int | None, settings: Settings, say: Say) -> Voices:
    try:
        networks = load_networks(settings, say, "daily")
        from ..speakers.find import find_voices  # Imports scipy.

        return find_voices(speech, networks, count, settings)
    except Exception as error:
        failure = explain_any(error, settings.home)
        return Voices(VoicesReport(model=printable(settings.voice_model), count=count, error=printable(failure)))


def speaker_count(settings: Settings, folder: Path) -> int | None:
    """How many people speak, if that was given. A `speakers --count` outlasts a new run that names no other."""
    setting, earlier = settings.speakers, read_if_sound(folder / RUN, Run)
    if earlier and earlier.voices:
        before = earlier.settings.get("speakers")
        if setting == before or (setting == "auto" and earlier.voices.count != before):
            return earlier.voices.count
    return setting if isinstance(setting, int) else None
