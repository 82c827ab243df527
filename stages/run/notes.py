"""What the user should know of a run that did not go quite as their settings say."""

from itertools import groupby

from ...schemas.language import language_name, split_language
from ...schemas.run import Run
from ...schemas.transcript import Transcript
from ..config.shaping import shaping_settings
from ..store.records import read_if_sound
from ..store.results import RUN
from ..text.printing import clock, first_few
from .job import Job
from .record import Work

MOST_PASSAGES_NAMED = 3


def notes_on(job: Job, work: Work, transcript: Transcript) -> list[str]:
    return [*_replaced(job, work), *_languages(job, work, transcript), *_glossary(work)]


def _replaced(job: Job, work: Work) -> list[str]:
    if not (old := read_if_sound(job.folder / RUN, Run)):
        return []
    made_by = work.engine.identity
    before = old.settings | {"engine": old.engine.name, "backend": old.engine.backend}
    now = shaping_settings(job.settings) | {"engine": made_by.name, "backend": made_by.backend}
    changed = [f"{name} {'unset' if was is None else was}" for name, was in before.items() if now.get(name) != was]
    return [f"It replaces the result that was made with {', '.join(changed)}."] if changed else []


def _languages(job: Job, work: Work, transcript: Transcript) -> list[str]:
    setting, notes = job.settings.language, []
    asked, used = split_language(setting)[0], work.engine.language_for(setting)
    if asked == "yue" and used == "zh":
        model = work.engine.model.name
        notes.append(f"{model} has no Cantonese, so it was transcribed as Chinese. large-v3 and its turbo have it.")
    passages = [
        f"{clock(next(segments).start_ms)} ({language_name(language)})"
        for language, segments in groupby(transcript.spoken, lambda segment: segment.language)
        if asked and language and language != used
    ]
    if passages:
        named = first_few(passages, MOST_PASSAGES_NAMED)
        notes.append(f"Speech in another language was written down in that language, from {named}.")
    return notes


def _glossary(work: Work) -> list[str]:
    prompt = work.prompt
    if (fitted := work.engine.fitted(prompt)) == prompt:
        return []
    left_out = prompt.removeprefix(fitted.removesuffix(".")).strip(", .")
    return [f"The glossary is longer than the engine's prompt, so these terms were not used: {left_out}. Shorten it."]
