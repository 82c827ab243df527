"""Which models `auto` takes for which work. A model that the user names is obeyed."""

from collections.abc import Callable, Iterator

from ...schemas.errors import UsageError
from ...schemas.language import CHINESE, language_name, split_language
from ...schemas.model import AUTO
from ...schemas.settings import Settings
from ..models.speech import find_origin
from .choice import PARAKEET_LANGUAGES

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
    """Those that may find the language, best first. Parakeet can't, and base is as good at it as it is quick."""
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
    yield SMALL


def in_use(settings: Settings) -> list[str]:
    """All that a run may take for the language of the settings, or for any, with the likeliest first."""
    languages = [asked] if (asked := split_language(settings.language)[0]) else ["en", "zh"]
    names = [name for language in languages for name in transcribers(language, settings, lambda: True)]
    return list(dict.fromkeys([*names, *detectors(settings)]))


def with_model(settings: Settings, name: str) -> Settings:
    return settings.model_copy(update={"model": name})


def _names_parakeet(settings: Settings) -> bool:
    return settings.model != AUTO and find_origin(settings.model).is_parakeet
