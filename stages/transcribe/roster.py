"""The running engines of a call: one for each model that it has needed."""

import threading
import time
from collections.abc import Callable, Collection, Iterator

from ...schemas.errors import NightscribeError, StoppedError, UnavailableError
from ...schemas.settings import Settings
from ..engines.auto import names_whisper, with_model
from ..engines.choice import hints
from ..models.speech import Model
from ..system.machine import usable_cores
from ..text.printing import Say, printable
from .chooser import Chooser
from .engine import Engine
from .speed import settle_beam_size
from .start import start_engine


class Roster:
    """Any thread may call it. An engine that only finds languages, or hears a chunk now and then, gets one worker."""

    def __init__(self, chooser: Chooser, say: Say) -> None:
        self.chooser, self._settings, self._say = chooser, chooser.settings, say
        self.seconds = 0.0
        """Spent on loading."""
        self._main: dict[Model, Engine] = {}
        self._side: dict[Model, Engine] = {}
        self.stuck: dict[Model, str] = {}
        """Why a model did not start. It is not tried again until these are cleared."""
        self._lock, self.is_closed = threading.RLock(), False

    def close(self) -> None:
        """Ends the workers at once. An engine that is still loading ends as soon as it has loaded."""
        self.is_closed = True
        for engine in self.engines():
            engine.close()

    def engines(self) -> list[Engine]:
        return [*self._main.values(), *self._side.values()]

    def first(self) -> Engine:
        with self._lock:
            is_main = bool(self.chooser.asked) or names_whisper(self._settings)
            return self._running(self.chooser.first(), is_main)

    def for_languages(self, languages: Collection[str]) -> dict[str, Engine]:
        """The engines that do most of the work. Those of an earlier recording make room for them."""
        with self._lock:
            models = {language: self.chooser.for_language(language) for language in languages}
            for unused in set(self._main) - set(models.values()) if models else []:
                self._main.pop(unused).close()
            return {language: self._running(model, is_main=True) for language, model in models.items()}

    def for_chunk(self, language: str) -> Iterator[Engine]:
        """Those that can hear a chunk, best first. Only one that can't be told the language has another behind it."""
        if first := self._if_it_starts(lambda: self.chooser.for_language(language)):
            yield first
            if not first.abilities.habits.obeys_language and (spare := self._if_it_starts(self.chooser.spare)):
                yield spare

    def detector_for_chunk(self) -> Engine | None:
        return self._if_it_starts(self.chooser.detector)

    def remarks(self) -> list[str]:
        """What the recording had to do without."""
        return self.chooser.remarks() + [f"{model.name} did not start: {error}" for model, error in self.stuck.items()]

    def _if_it_starts(self, choose: Callable[[], Model]) -> Engine | None:
        """A chunk can do without it, and then keeps its doubts."""
        with self._lock:
            try:
                model = choose()
            except NightscribeError:
                return None
            try:
                return None if model in self.stuck else self._running(model, is_main=False)
            except StoppedError:
                raise
            except UnavailableError as error:
                self.stuck[model] = printable(error)
                return None

    def _running(self, model: Model, is_main: bool) -> Engine:
        if model in self._main:
            return self._main[model]
        settings, engines = self._settings_for(model, is_main), self._main if is_main else self._side
        if model not in engines and not self.is_closed:
            started = time.monotonic()
            engines[model] = start_engine(settings, model, self._say)
            self.seconds += time.monotonic() - started
            if is_main and not self.is_closed:
                settle_beam_size(engines[model], settings, self._say)
                for hint in hints(settings):
                    self._say(f"Hint: {hint}")
        if self.is_closed:
            self.close()
            raise StoppedError
        return engines[model]

    def _settings_for(self, model: Model, is_main: bool) -> Settings:
        settings = self._settings if names_whisper(self._settings) else with_model(self._settings, model.name)
        if is_main:
            return settings
        return settings.model_copy(update={"workers": 1, "threads": settings.threads or max(1, usable_cores() // 2)})
