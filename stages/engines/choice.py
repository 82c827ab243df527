"""Which engine runs a model here. No other module names one."""

import sys
from pathlib import Path

from ...schemas.model import EngineName, Tuning
from ...schemas.settings import Settings
from ..models.speech import find_origin
from ..store.files import short_key
from ..store.records import read_if_sound
from ..system.machine import usable_cores
from .ct2.provider import CTranslate2, has_cublas
from .parakeet.provider import LANGUAGES, Parakeet
from .provider import Provider
from .whisper_cpp.provider import WhisperCpp

PARAKEET_LANGUAGES = LANGUAGES


def main_engine(settings: Settings) -> WhisperCpp:
    """The one that has a tuned build, and that reads every kind of Whisper's weights."""
    return WhisperCpp(settings)


def named(name: EngineName, settings: Settings) -> Provider:
    if name == Parakeet.name:
        return Parakeet()
    return CTranslate2(settings) if name == CTranslate2.name else WhisperCpp(settings)


def provider(settings: Settings) -> Provider:
    """The best whose weights are at hand, so that a model that was fetched once never needs the network."""
    allowed, origin = candidates(settings), find_origin(settings.model)
    return next((each for each in allowed if not origin.needs_download(settings, each)), allowed[0])


def is_stored(settings: Settings) -> bool:
    return not find_origin(settings.model).needs_download(settings, provider(settings))


def candidates(settings: Settings) -> list[Provider]:
    """The engines that the settings allow, fastest first."""
    if find_origin(settings.model).is_parakeet:
        return [Parakeet()]
    main, second = WhisperCpp(settings), CTranslate2(settings)
    if only_for_main_engine(settings):
        return [main]
    if settings.engine != "auto":
        return [named(settings.engine, settings)]
    if sys.platform != "linux":
        return [main]
    if race := read_if_sound(race_path(settings), Tuning):
        is_second_faster = race.engine == second.name
    elif (best := main.builds()[0].identity).build == "tuned":
        is_second_faster = best.backend == "CPU" and second.builds()[0].backend == "CUDA" and has_cublas()
    else:
        is_second_faster = True
    return [second, main] if is_second_faster else [main, second]


def only_for_main_engine(settings: Settings) -> str | None:
    """What kind of weights these are, if the other engine can't read them."""
    if find_origin(settings.model).is_file:
        return "A ggml file"
    return "q4_0" if settings.quantization == "q4_0" else None


def race_path(settings: Settings) -> Path:
    """Where `tune` notes the winner. A new build, or a card, makes it void."""
    engines = (*WhisperCpp(settings).timing_key(), *CTranslate2(settings).timing_key())
    key = short_key(find_origin(settings.model).name, settings.quantization, *engines, usable_cores())
    return settings.models_dir / "tunings" / f"{key}.json"


def hints(settings: Settings) -> list[str]:
    """What would be faster than the engine that runs."""
    if find_origin(settings.model).is_parakeet:
        return []
    best, running = candidates(settings)[0], provider(settings)
    if best.name != running.name:
        name = find_origin(settings.model).name
        return [f"`nightscribe models fetch {name}` gets this model for {best.name}, which is faster here."]
    is_on_cpu = running.builds()[0].identity.backend == "CPU"
    if is_on_cpu and settings.engine != CTranslate2.name and main_engine(settings).lacks_tuned_build():
        return ["`nightscribe tune --build` compiles a faster engine for this machine."]
    return []
