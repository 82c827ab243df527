"""Check all that a run needs, each with its cure, and end by transcribing the sample."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..schemas.errors import NightscribeError, UnavailableError, UsageError
from ..schemas.model import AUTO
from ..schemas.settings import Settings
from ..schemas.transcript import Segment, Transcript
from .audio.decode import HOUR_MS, decode, ffmpeg_program
from .audio.samples import BYTES_PER_MS
from .config.glossary import glossary_prompt
from .config.load import read_template
from .engines.auto import BASE, PARAKEET, SMALL, TURBO, check_choice, names_whisper, needed_offline, with_model
from .engines.choice import hints, is_stored, provider
from .engines.sizing import this_machine
from .inbox.scan import scan
from .minutes.summarize import summarize
from .models.helpers import reread, stored_helpers
from .models.speech import Model, verified_model
from .run.record import versions
from .run.speaking import INSTALL, has_extra
from .speak.script import Passage
from .speakers.find import find_voices
from .speakers.networks import load_networks
from .split.split import find_all_speech
from .store.files import check_writable
from .system.cures import explain
from .system.machine import MB
from .transcribe.canary import SAMPLE, run_canary
from .transcribe.start import best_build, pool_size, start_engine

# A long meeting on two tracks needs this much.
FEW_HOURS = 4
SAMPLE_VOICES = 2
SPOKEN_SAMPLE = "We decided to order 25 new chairs for the library by Friday."
# What its decisions and actions must say.
SAMPLE_ITEMS = [
    f"(?i)(?=.*{one})(?=.*{other})"
    for one, other in (("website", "march"), ("conference", "library"), ("test", "payment"), ("book", "hall"))
]


@dataclass(frozen=True)
class Diagnosis:
    check: str
    level: Literal["ok", "warning", "fault"]
    detail: str


class AdviceError(NightscribeError):
    """Runs work, but could work better."""


class Doctor:
    """Each check returns what it found, or raises with the cure."""

    def __init__(self, settings: Settings) -> None:
        self._given, self._stored = settings, _to_check(settings)
        self.settings = self._stored[0]
        self._models: list[Model] = []

    def examine(self) -> Iterator[Diagnosis]:
        checks: list[Callable[[], str]] = [
            *(self.ffmpeg, self.versions, self.engine, self.model, self.memory),
            *(self.disk, self.folders, self.voices, self.summarizer),
            *([self.speech] if has_extra() or self.settings.speak_digest else []),
            self.canary,
        ]
        for check in checks:
            try:
                yield Diagnosis(check.__name__, "ok", check())
            except (NightscribeError, OSError) as error:
                level = "warning" if isinstance(error, AdviceError) else "fault"
                yield Diagnosis(check.__name__, level, str(explain(error)))

    def ffmpeg(self) -> str:
        try:
            with tempfile.TemporaryDirectory() as folder:
                decode(SAMPLE, Path(folder), max_hours=1)
        except (NightscribeError, OSError) as error:
            raise NightscribeError(
                f"{ffmpeg_program()} can't decode the sample ({error}). Reinstall it, or take it off PATH "
                "so that the bundled one is used."
            ) from error
        return f"{ffmpeg_program()} decodes the sample"

    def versions(self) -> str:
        engines = [provider(each) for each in self._stored]
        if faults := [fault for engine in engines if (fault := engine.fault())]:
            raise NightscribeError(faults[0])
        return ", ".join(f"{name} {version}" for name, version in versions(engines).items())

    def engine(self) -> str:
        found = " and the ".join(dict.fromkeys(str(best_build(each).identity) for each in self._stored))
        advice = dict.fromkeys(
            hint for each in self._stored for hint in (provider(each).advice(), *hints(each)) if hint
        )
        if advice:
            raise AdviceError(" ".join([f"The {found} runs.", *advice]))
        return found

    def model(self) -> str:
        for path in stored_helpers(self.settings.models_dir).values():
            reread(path)  # A damaged one then fails its own check.
        check_choice(self._given)
        if self._given.model == AUTO and not is_stored(self.settings):
            raise UnavailableError("No speech model is on this machine yet. Run `nightscribe models fetch auto`.")
        self._models = [verified_model(each, provider(each)) for each in self._stored]
        found = "; ".join(f"{model.name}, sha256 {model.sha256[:16]}" for model in self._models)
        needed = needed_offline(self._given, lambda: is_stored(with_model(self._given, TURBO)))
        if missing := [name for name in needed if not is_stored(with_model(self._given, name))]:
            cure = f"`nightscribe models fetch {self._given.model}` does that now."
            raise AdviceError(f"{found}. A run may have to download {' and '.join(missing)}; {cure}")
        return found

    def memory(self) -> str:
        build = best_build(self.settings)
        machine = this_machine(build.identity.backend)
        workers, threads = pool_size(self.settings, self._needed_model(), build)
        return f"{machine.free_bytes // MB} MB free and {machine.cores} cores: {workers} workers of {threads} thread(s)"

    def disk(self) -> str:
        free = {path: shutil.disk_usage(_existing(path)).free for path in (self.settings.home, self.settings.output)}
        place = min(free, key=free.__getitem__)
        hours = free[place] / (BYTES_PER_MS * HOUR_MS)
        found = f"{free[place] // MB} MB free for {place}, enough to decode {hours:.0f} hours"
        if hours < FEW_HOURS:
            raise (NightscribeError if hours < 1 else AdviceError)(f"Only {found}. Free some space.")
        return found

    def folders(self) -> str:
        for name in ("home", "output"):
            check_writable(_existing(getattr(self.settings, name)), name)
        glossary_prompt(self.settings.glossary)
        read_template(self.settings.minutes_template)
        if "inbox" not in self.settings.model_fields_set and not self.settings.inbox.exists():
            return "home and output can be written; there is no inbox yet (`nightscribe init` makes one)"
        listing = scan(self.settings)
        if listing.problems:
            raise NightscribeError(listing.problems[0])
        return f"home and output can be written; the inbox holds {len(listing.recordings)} recordings"

    def voices(self) -> str:
        if self.settings.speakers == "off":
            return "off"
        try:
            networks = load_networks(self.settings, lambda _: None, "never")
        except (NightscribeError, OSError) as error:
            cure = "`nightscribe models fetch voices` gets the models; without them voices are not told apart."
            raise AdviceError(f"{explain(error)} {cure}") from error
        with tempfile.TemporaryDirectory() as folder:
            speech = find_all_speech(decode(SAMPLE, Path(folder), max_hours=1, channels="mix"), "mix")
            turns = find_voices(speech, networks, None, self.settings).turns
        count = len({turn.voice for own in turns.values() for turn in own})
        found = f"{self.settings.voice_model} finds {count} voices in the sample, which has {SAMPLE_VOICES}"
        if count != SAMPLE_VOICES:
            raise AdviceError(f"{found}. Give the number with --speakers, or unset voice_model.")
        return found

    def summarizer(self) -> str:
        script = SAMPLE.with_suffix(".txt").read_text().splitlines()
        segments = [Segment(id=index, start_ms=0, end_ms=0, text=text) for index, text in enumerate(script)]
        with tempfile.TemporaryDirectory() as home:  # With no saved replies, so that the model is really asked.
            settings = self.settings.model_copy(update={"home": Path(home), "minutes_language": None})
            summary = summarize(Transcript(language="en", segments=segments), settings, fetching="never")
        if summary.fallback_reason:
            raise NightscribeError(f"{summary.fallback_reason} Until then, the built-in summarizer stands in.")
        if summary.picked_by == "phrases":
            raise AdviceError(f"The minutes miss most items, since there is no sentence encoder: {summary.notes[0]}")
        items, name = [*summary.decisions, *summary.actions], summary.model or summary.backend
        said = [item.text for item in items]
        if len(items) != len(SAMPLE_ITEMS) or not all(map(re.search, SAMPLE_ITEMS, said)):
            found = f"From the sample's 2 decisions and 2 actions, {name} makes: {' '.join(said) or 'nothing.'}"
            if summary.backend == "builtin":
                raise NightscribeError(f"{found} Run `nightscribe models remove minutes`, and fetch it again.")
            raise AdviceError(f"{found} A larger model would do better.")
        return f"{name} gives the sample's 2 decisions and 2 actions, such as: {said[0]}"

    def canary(self) -> str:
        self._needed_model()
        return "; ".join(map(self._canary_of, self._models, self._stored))

    def _canary_of(self, model: Model, settings: Settings) -> str:
        remarks: list[str] = []
        with start_engine(settings.model_copy(update={"workers": 1}), model, remarks.append) as engine:
            canary = run_canary(engine)
        if not canary.is_plausible_for(model):
            cure = f"Remove the model and fetch it again. {engine.build.cure}".strip()
            raise NightscribeError(f"Only {canary}. {cure}")
        if not canary.is_right:
            remarks.append(canary.excuse)
        if engine.identity.backend != best_build(settings).identity.backend:
            remarks.append("The GPU did not load, so the CPU works. Check its driver.")
        if remarks:
            raise AdviceError(" ".join(remarks))
        return f"{canary}, with {model.name} on {engine.identity.backend}"

    def speech(self) -> str:
        if not has_extra():
            raise AdviceError(INSTALL)
        from .speak.aloud import read_aloud
        from .speak.voices import fetch_piper

        settings, quiet = self.settings.model_copy(update={"workers": 1}), lambda _: None
        try:
            if not settings.speech_url:
                fetch_piper("en", settings, quiet, "never")
        except UnavailableError:
            return "not checked, since no English voice is fetched yet; the first `nightscribe speak` fetches one"
        with tempfile.TemporaryDirectory() as folder, start_engine(settings, self._needed_model(), quiet) as engine:
            aloud = read_aloud(
                [Passage([SPOKEN_SAMPLE], "en", [])], settings, lambda _: {"en": engine}, Path(folder), quiet, "never"
            )
        return f"{settings.speech_url or 'Piper'} is heard to say: {aloud.takes[0].heard}"

    def _needed_model(self) -> Model:
        if not self._models:
            raise AdviceError("Not checked: it needs the model.")
        return self._models[0]


def _to_check(settings: Settings) -> list[Settings]:
    """The settings of each model: a named one, and the stored ones that `auto` may take."""
    with suppress(UsageError):  # The checks report a wrong name.
        if not names_whisper(settings):
            named = [] if settings.model == AUTO else [settings]
            others = [with_model(settings, name) for name in ([] if named else [PARAKEET]) + [TURBO, SMALL, BASE]]
            return [*named, *filter(is_stored, others)] or others[:1]
    return [settings]


def _existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.exists())
