"""Get the weights, and start the best build of their engine that this machine has."""

from contextlib import suppress
from pathlib import Path

from ...schemas.errors import NightscribeError, UnavailableError, UsageError
from ...schemas.message import Message, sentences
from ...schemas.model import Tuning
from ...schemas.settings import Settings
from ..engines.auto import detectors, with_model
from ..engines.choice import candidates, main_engine, named, only_for_main_engine, provider
from ..engines.provider import RETRY_BEAM_SIZE, Build
from ..engines.sizing import size_pool, this_machine
from ..models.speech import Model, find_origin, get_model
from ..store.files import short_key
from ..store.records import read_if_sound
from ..system.machine import usable_cores
from ..text.printing import Say
from .canary import run_canary
from .engine import Engine
from .pool import LoadError


def best_build(settings: Settings) -> Build:
    return provider(settings).builds()[0]


def tuning_path(settings: Settings, model: Model) -> Path:
    """Keyed by all that the timings depend on, so that a new build or machine starts from the defaults."""
    key = short_key(model.sha256, *named(model.engine, settings).timing_key(), usable_cores())
    return settings.models_dir / "tunings" / f"{key}.json"


def find_tuning(settings: Settings, model: Model) -> Tuning:
    return read_if_sound(tuning_path(settings, model), Tuning) or Tuning()


def start_engine(settings: Settings, model: Model, say: Say, tuning: Tuning | None = None) -> Engine:
    tuning = tuning or find_tuning(settings, model)
    if settings.flash_attention is None:
        settings = settings.model_copy(update={"flash_attention": tuning.flash_attention})
    if tuning.workers and not (settings.workers or settings.threads):
        # With less memory free than when it was tuned, the usual sizing takes over.
        with suppress(UnavailableError):
            sized = settings.model_copy(update={"workers": tuning.workers, "threads": tuning.threads})
            return _start_best(sized, model, tuning, say)
    return _start_best(settings, model, tuning, say)


def _start_best(settings: Settings, model: Model, tuning: Tuning, say: Say) -> Engine:
    failures: list[tuple[Build, LoadError]] = []
    for build in named(model.engine, settings).builds():
        try:
            engine = _start(settings, model, build, tuning)
        except LoadError as error:
            failures.append((build, error))
            continue
        for failed, error in failures:
            say(f"The {failed.identity} did not start ({error}), so the {build.identity} runs. {failed.cure}")
        return engine
    raise LoadError(
        Message(
            "The engine can't load {}: {}. The file may be damaged or cut short; fetch it again.",
            model.name,
            failures[-1][1],
        )
    )


def checked_model(settings: Settings, say: Say) -> Model:
    """The model, fetched if need be. A newly converted one must first make sense of the sample."""

    def check(model: Model) -> None:
        with start_engine(settings.model_copy(update={"workers": 1}), model, say) as engine:
            canary = run_canary(engine)
        if not canary.is_plausible_for(model):
            cure = sentences([Message("Check that its files are whole."), engine.build.cure])
            raise UsageError(Message("{} converts, but writes nonsense: {}. {}", model.name, canary, cure))
        if not canary.is_right:
            say(canary.excuse)

    engine = provider(settings)
    if find_origin(settings.model).is_parakeet:
        return get_model(settings, engine, check, say)
    if settings.engine not in ("auto", engine.name):
        say(f"{only_for_main_engine(settings)} runs on {engine.name} alone, so that engine is used.")
    # The tuned build may come later.
    return get_model(settings, engine, check, say, also_as=[main_engine(settings)])


def best_model(settings: Settings, say: Say) -> Model:
    """For the best engine, even where the other has it already."""
    best = candidates(settings)[0].name if settings.engine == "auto" else settings.engine
    return checked_model(settings.model_copy(update={"engine": best}), say)


def checked_build(settings: Settings, afresh: bool, say: Say) -> Path:
    """The tuned build. A new one is kept only if it does as well on the sample as the plain installation."""
    main = main_engine(settings)
    settings = with_model(settings, detectors(settings)[0])  # A Whisper that this user needs anyway.
    alone = settings.model_copy(update={"workers": 1, "threads": 1, "engine": main.name})

    def check(build: Build) -> None:
        model = checked_model(alone, say)
        try:
            with _start(alone, model, build, Tuning()) as engine:
                tuned = run_canary(engine)
        except LoadError as error:
            raise NightscribeError(
                f"The new build was discarded: {error}. The installed engine still works."
            ) from error
        if not tuned.is_right:
            with _start(alone, model, main.builds()[-1], Tuning()) as engine:
                if run_canary(engine).is_right or not tuned.is_plausible_for(model):
                    raise NightscribeError(f"The new build was discarded: {tuned}. The installed engine still works.")

    return main.tuned_build(afresh, check, say)


def pool_size(settings: Settings, model: Model, build: Build) -> tuple[int, int]:
    """Workers, and threads for each."""
    widest = max(RETRY_BEAM_SIZE, settings.beam_size or 1, settings.best_of)
    machine = this_machine(build.identity.backend)
    return size_pool(machine, build.needs(model, widest), settings.workers, settings.threads)


def _start(settings: Settings, model: Model, build: Build, tuning: Tuning) -> Engine:
    return Engine(build, model, *pool_size(settings, model, build), bool(settings.flash_attention), tuning)
