"""The running engines of a call: one for each model that it has needed."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, wait
from functools import partial

from ....schemas.errors import NightscribeError, StoppedError, UnavailableError
from ....schemas.settings import Settings
from ...engines.auto import names_whisper, with_model
from ...engines.choice import hints
from ...models.speech import Model
from ...system.machine import usable_cores
from ...text.printing import Say
from ..engine import Engine
from ..start import start_engine
from .chooser import Chooser
from .speed import settle_beam_size

Choose = Callable[[], Model]
WATCH_SECONDS = 0.2


class Roster:
    """Any thread may call it.

    A main engine has all the workers that the machine can carry. A side engine only finds languages, or hears a chunk
    now and then, and has one worker.
    """

    def __init__(self, chooser: Chooser, say: Say) -> None:
        self.chooser, self._settings, self._say = chooser, chooser.settings, say
        self.seconds = 0.0
        """Spent on loading."""
        self.is_closed = False
        self._main: dict[Model, Engine] = {}
        self._side: dict[Model, Engine] = {}
        self._by_language: dict[str, Engine] = {}
        self._starting = threading.Lock()

    def close(self) -> None:
        """Ends the workers at once. An engine that is still loading ends as soon as it has loaded."""
        self.is_closed = True
        for engine in self.engines():
            engine.close()

    def engines(self) -> list[Engine]:
        return [*self._main.values(), *self._side.values()]

    def first(self) -> Engine:
        """The one for the language of the settings, or with none, the one that finds it."""
        return self._engine(self.chooser.first, is_main=bool(self.chooser.asked) or names_whisper(self._settings))

    def for_languages(self, languages: Collection[str]) -> dict[str, Engine]:
        """The main engines of a recording. Those that only an earlier one needed make room for them."""
        models = {self.chooser.for_language(language) for language in languages}
        for model in self._main.keys() - models if models else []:
            self._main.pop(model).close()
        for model in self._side.keys() & models:
            self._side.pop(model).close()
        self._by_language = {
            language: self._engine(partial(self.chooser.for_language, language), is_main=True) for language in languages
        }
        return self._by_language

    def for_chunk(self, language: str) -> Iterator[Engine]:
        """Those that can hear a chunk, best first. Only one that can't be told the language has another behind it."""
        # A sentence in another language is not worth a download, if a model that runs knows that language.
        able = (engine for engine in self._by_language.values() if language in engine.abilities.languages)
        first = self._by_language.get(language) or next(able, None)
        if first := first or self._if_to_be_had(partial(self.chooser.for_language, language)):
            yield first
            if not first.abilities.habits.obeys_language and (spare := self._if_to_be_had(self.chooser.spare)):
                yield spare

    def detector_for_chunk(self) -> Engine | None:
        return self._if_to_be_had(self.chooser.detector)

    def _if_to_be_had(self, choose: Choose) -> Engine | None:
        """A chunk can do without it. A download can't be interrupted, so it gets a thread that nothing waits for."""
        found: Future[Engine | None] = Future()

        def start() -> None:
            try:
                found.set_result(self._engine(choose, is_main=False))
            except NightscribeError:
                found.set_result(None)
            except Exception as error:
                found.set_exception(error)

        threading.Thread(target=start, daemon=True).start()
        while wait([found], WATCH_SECONDS).not_done and not self.is_closed:
            pass
        if self.is_closed:
            raise StoppedError
        return found.result()

    def _engine(self, choose: Choose, is_main: bool) -> Engine:
        """A model that does not start, as for lack of memory, is passed over like one that can't be fetched."""
        with self._starting:
            while not self.is_closed:
                model = choose()
                try:
                    engine = self._main.get(model) or self._started(model, is_main)
                except UnavailableError as error:
                    self.chooser.pass_over(model, error)
                else:
                    if not self.is_closed:
                        return engine
        self.close()
        raise StoppedError

    def _started(self, model: Model, is_main: bool) -> Engine:
        settings, engines = self._settings_for(model, is_main), self._main if is_main else self._side
        if model not in engines:
            started = time.monotonic()
            engines[model] = start_engine(settings, model, self._say)
            self.seconds += time.monotonic() - started
            if is_main and not self.is_closed:
                settle_beam_size(engines[model], settings, self._say)
                for hint in hints(settings):
                    self._say(f"Hint: {hint}")
        return engines[model]

    def _settings_for(self, model: Model, is_main: bool) -> Settings:
        settings = self._settings if names_whisper(self._settings) else with_model(self._settings, model.name)
        if is_main:
            return settings
        return settings.model_copy(update={"workers": 1, "threads": settings.threads or max(1, usable_cores() // 2)})
