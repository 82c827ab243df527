"""Gets the model for each piece of work, when it is first needed."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from ...schemas.errors import NightscribeError, UsageError
from ...schemas.language import split_language
from ...schemas.model import AUTO
from ...schemas.settings import Settings
from ..engines.auto import BASE, PARAKEET, SMALL, check_choice, detectors, transcribers, with_model
from ..engines.choice import is_stored
from ..models.download import at_most_daily
from ..models.speech import Model, find_origin
from ..store.files import short_key
from ..text.printing import Say, printable
from .speed import runs_turbo_fast
from .start import best_model, checked_model


class Chooser:
    """A model that can't be had leaves its work to the next. Only one thread may call it at a time."""

    def __init__(self, settings: Settings, say: Say) -> None:
        check_choice(settings)
        self.settings, self._say = settings, say
        self.asked = split_language(settings.language)[0]
        self.seconds = 0.0
        """Spent on fetching."""
        self.failures: dict[str, NightscribeError] = {}
        """By the model's name. It is not asked for again until these are cleared."""
        self._models: dict[str, Model] = {}
        self._runs_turbo_fast = cache(self._time_this_machine)

    def first(self) -> Model:
        """The one that a recording needs before any other."""
        model = self.for_language(self.asked) if self.asked else self.detector()
        if not model.multilingual and self.asked not in (None, "en"):
            raise UsageError(
                f"{model.name} knows only English. Choose a multilingual model for {self.settings.language}."
            )
        return model

    def named(self) -> Model:
        return self._first_to_be_had([self.settings.model])

    def detector(self) -> Model:
        return self._first_to_be_had(detectors(self.settings))

    def for_language(self, language: str) -> Model:
        return self._first_to_be_had(transcribers(language, self.settings, self._runs_turbo_fast))

    def spare(self) -> Model:
        """For the chunks on which Parakeet fails."""
        return self._first_to_be_had([SMALL])

    def remarks(self) -> list[str]:
        return [
            f"{find_origin(name).name} was not used: {printable(error)} `nightscribe models fetch {name}` tries again."
            for name, error in self.failures.items()
        ]

    def _first_to_be_had(self, choices: Iterable[str]) -> Model:
        names = list(choices)
        for place, name in enumerate(names, 1):
            if name not in self._models and name not in self.failures:
                self._fetch(name, stand_ins=names[place:])
            if name in self._models:
                return self._models[name]
        raise self.failures[names[0]]

    def _fetch(self, name: str, stand_ins: list[str]) -> None:
        started, settings = time.monotonic(), with_model(self.settings, name)
        try:
            if not is_stored(settings) and any(is_stored(with_model(settings, other)) for other in stand_ins):
                with at_most_daily(name, settings.models_dir / f"{short_key(name)}.failed"):
                    self._models[name] = checked_model(settings, self._say)
            else:
                self._models[name] = checked_model(settings, self._say)
        except NightscribeError as error:
            self.failures[name] = error
        self.seconds += time.monotonic() - started

    def _time_this_machine(self) -> bool:
        with suppress(NightscribeError):
            return runs_turbo_fast(with_model(self.settings, BASE), lambda: self._first_to_be_had([BASE]), self._say)
        return False


def fetch_for_offline_use(settings: Settings, say: Say) -> Iterator[Model]:
    """The named model, or all that `auto` needs for the language of the settings. With none, for English."""
    check_choice(settings)
    if settings.model != AUTO:
        yield best_model(settings, say)
        return
    language = split_language(settings.language)[0] or "en"
    yield (base := best_model(with_model(settings, BASE), say))
    first = next(
        transcribers(language, settings, lambda: runs_turbo_fast(with_model(settings, BASE), lambda: base, say))
    )
    for name in [first, SMALL] if first == PARAKEET else [first]:
        yield best_model(with_model(settings, name), say)
