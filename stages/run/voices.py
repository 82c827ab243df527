"""Voices within a run. Whatever goes wrong with them costs only the voices."""

from ...schemas.run import Run, VoicesReport
from ..speakers.networks import load_networks
from ..speakers.voices import Voices
from ..split.split import Speech
from ..store.records import read_if_sound
from ..store.results import RUN
from ..system.cures import explain_any
from ..text.printing import printable
from .recording import Recording


def voices_in(speech: Speech, recording: Recording) -> Voices:
    settings, count = recording.settings, _count(recording)
    try:
        networks = load_networks(settings, recording.workbench.progress.say, "daily")
        from ..speakers.find import find_voices  # Imports scipy.

        return find_voices(speech, networks, count, settings)
    except Exception as error:
        failure = explain_any(error, settings.home)
        return Voices(VoicesReport(model=printable(settings.voice_model), count=count, error=printable(failure)))


def _count(recording: Recording) -> int | None:
    """One that was given with `speakers --count` is the user's correction, and outlasts a redo that names no other."""
    setting, earlier = recording.settings.speakers, read_if_sound(recording.folder.path / RUN, Run)
    if earlier and earlier.voices:
        before = earlier.settings.get("speakers")
        if setting == before or (setting == "auto" and earlier.voices.count != before):
            return earlier.voices.count
    return setting if isinstance(setting, int) else None
