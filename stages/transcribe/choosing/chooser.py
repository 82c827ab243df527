"""Gets the model for each piece of work, when it is first needed."""

import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import cache

from ....schemas.errors import NightscribeError, UsageError
from ....schemas.language import split_language
from ....schemas.message import Message
from ....schemas.settings import Settings
from ...engines.auto import BASE, check_choice, detectors, needed_offline, spares, transcribers, with_model
from ...engines.choice import is_stored
from ...models.download import at_most_daily
from ...models.speech import Model, find_origin
from ...store.files import short_key
from ...system.cures import explain
from ...text.printing import Say, printable
from ..start import best_model, checked_model
from .speed import runs_turbo_fast


class Chooser:
    """A model that can't be had leaves its work to the next. Only one thread may call it at a time."""

    def __init__(self, settings: Settings, say: Say) -> None:
        check_choice(settings)
        self.settings, self._say = settings, say
        self.asked = split_language(settings.language)[0]
        self.seconds = 0.0
        """Spent on fetching."""
        self._models: dict[str, Model] = {}
        self._failures: dict[str, NightscribeError] = {}
        self._runs_turbo_fast = cache(self._time_this_machine)

    def first(self) -> Model:
        """The one for the language of the settings, or with none, the one that finds it."""
        model = self.for_language(self.asked) if self.asked else self.detector()
        if not model.multilingual and self.asked not in (None, "en"):
            language = self.settings.language
            raise UsageError(
                Message("{} knows only English. Choose a multilingual model for {}.", model.name, language)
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
        return self._first_to_be_had(spares(self.settings))

    def pass_over(self, model: Model, why: NightscribeError) -> None:
        self._failures |= {name: why for name, other in self._models.items() if other == model}

    def forget_failures(self) -> None:
        """The next recording may find the network back, more memory, or a machine that is less busy."""
        self._failures.clear()
        self._runs_turbo_fast.cache_clear()

    def remarks(self) -> list[str]:
        """What a recording had to do without."""
        remarks = []
        for name, error in self._failures.items():
            cure = "" if name in self._models else Message(" `nightscribe models fetch {}` tries again.", name)
            remarks.append(Message("{} was not used: {}{}", find_origin(name).name, printable(error), cure))
        return remarks

    def _first_to_be_had(self, choices: Iterable[str]) -> Model:
        names = list(choices)
        for place, name in enumerate(names, 1):
            if name not in self._models and name not in self._failures:
                self._fetch(name, stand_ins=names[place:])
            if name not in self._failures:
                return self._models[name]
        raise self._failures[names[0]]

    def _fetch(self, name: str, stand_ins: list[str]) -> None:
        started, settings = time.monotonic(), with_model(self.settings, name)
        can_wait = not is_stored(settings) and any(is_stored(with_model(settings, other)) for other in stand_ins)
        try:
            with at_most_daily(name, settings.models_dir / f"{short_key(name)}.failed") if can_wait else nullcontext():
                self._models[name] = checked_model(settings, self._say)
        except (NightscribeError, OSError) as error:
            self._failures[name] = explain(error)
        self.seconds += time.monotonic() - started

    def _time_this_machine(self) -> bool:
        with suppress(NightscribeError):
            return runs_turbo_fast(with_model(self.settings, BASE), lambda: self._first_to_be_had([BASE]), self._say)
        return False


def fetch_for_offline_use(settings: Settings, say: Say) -> Iterator[Model]:
    check_choice(settings)
    base = with_model(settings, BASE)
    for name in needed_offline(settings, lambda: runs_turbo_fast(base, lambda: best_model(base, say), say)):
        yield best_model(with_model(settings, name), say)
