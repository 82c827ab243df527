"""Which models `auto` takes for which work. A model that the user names is obeyed."""

from collections.abc import Callable, Iterator

from ...schemas.errors import UsageError
from ...schemas.language import CHINESE, language_name, split_language
from ...schemas.model import AUTO
from ...schemas.settings import Settings
from ..models.speech import find_origin
from .choice import PARAKEET_LANGUAGES, is_stored

PARAKEET, TURBO, SMALL, BASE = "parakeet", "large-v3-turbo", "small", "base"
TURBO_LANGUAGES = CHINESE | {"ja", "ko"}


def check_choice(settings: Settings) -> None:
    """Refuses a wrong name, and a language that the named model lacks."""
    asked = split_language(settings.language)[0]
    if _names_parakeet(settings) and asked and asked not in PARAKEET_LANGUAGES:
        raise UsageError(f"Parakeet knows no {language_name(asked)}. Use --model auto, or a Whisper model.")


def names_whisper(settings: Settings) -> bool:
    return settings.model != AUTO and not _names_parakeet(settings)


def detectors(settings: Settings) -> list[str]:
    """Those that may find the language, best first. Parakeet can't, and base is quick and good enough."""
    return [settings.model] if names_whisper(settings) else [BASE, SMALL]


def transcribers(language: str, settings: Settings, runs_turbo_fast: Callable[[], bool]) -> Iterator[str]:
    """Those that may transcribe a language, best first. The later ones stand in if it can't be had."""
    if names_whisper(settings) or (_names_parakeet(settings) and language in PARAKEET_LANGUAGES):
        yield settings.model
        return
    # Whoever names an engine for Whisper wants Whisper.
    if language in PARAKEET_LANGUAGES and settings.engine == AUTO:
        yield PARAKEET
    if language in TURBO_LANGUAGES and runs_turbo_fast():
        yield TURBO
    yield from spares(settings)


def spares(settings: Settings) -> list[str]:
    """Those that know any language. Turbo is not worth a download for that, but may be all that a Chinese user has."""
    return [SMALL, TURBO] if is_stored(with_model(settings, TURBO)) else [SMALL]


def needed_offline(settings: Settings, runs_turbo_fast: Callable[[], bool]) -> list[str]:
    """All that runs in the language of the settings may ask for. With no language, those in English."""
    best = next(transcribers(split_language(settings.language)[0] or "en", settings, runs_turbo_fast))
    spare = [SMALL] if find_origin(best).is_parakeet else []
    return list(dict.fromkeys([best, *spare, detectors(settings)[0]]))


def with_model(settings: Settings, name: str) -> Settings:
    return settings.model_copy(update={"model": name})


def _names_parakeet(settings: Settings) -> bool:
    return settings.model != AUTO and find_origin(settings.model).is_parakeet
