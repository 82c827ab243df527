"""What the recordings of one call share: the model, the engine and this machine's turn."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from typing import Self

from ...schemas.errors import UsageError
from ...schemas.language import split_language
from ...schemas.settings import Settings
from ..config.glossary import glossary_prompt
from ..config.load import read_template
from ..engines.choice import hints
from ..models.speech import Model, find_origin
from ..store.locks import take_machine
from ..store.prune import prune_daily
from ..system.awake import keep_awake
from ..transcribe.engine import Engine
from ..transcribe.start import checked_model, start_engine
from .progress import Progress

WAITING = "Another recording is being transcribed on this machine; waiting for it to finish."


class Workbench:
    def __init__(self, settings: Settings, progress: Progress | None = None, manual: bool = True) -> None:
        self.settings, self.progress, self.manual = settings, progress or Progress(), manual
        self.prompt = glossary_prompt(settings.glossary)
        read_template(settings.minutes_template)  # A wrong one should stop the run before its work.
        find_origin(settings.model)  # A wrong name should fail before any work starts.
        self._start_seconds = {"download": 0.0, "load": 0.0}
        self._turn: ExitStack | None = None
        self._loading: Future[Engine] | None = None
        self._say_once = cache(self.progress.say)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_engine()
        if self._turn:
            self._turn.close()

    @cached_property
    def model(self) -> Model:
        started, language = time.monotonic(), self.settings.language
        model = checked_model(self.settings, self.progress.say)
        self._start_seconds["download"] = time.monotonic() - started
        if not model.multilingual and split_language(language)[0] not in (None, "en"):
            raise UsageError(f"{model.name} knows only English. Choose a multilingual model for {language}.")
        return model

    def take_turn(self) -> None:
        if self._turn is None:
            lock = take_machine(self.settings.home, self.manual, lambda: self._say_once(WAITING))
            self._turn = ExitStack()
            self._turn.callback(lock.release)
            self._turn.enter_context(keep_awake(self._say_once))
            prune_daily(self.settings.home, self.settings.keep_days, self.settings.inbox)

    def load_engine(self) -> Future[Engine]:
        """Returns at once, so that it loads while Prefect starts and the first tasks run."""
        if self._loading is None:
            self.take_turn()
            self._loading = ThreadPoolExecutor(1).submit(self._load, self.model)
        return self._loading

    def load_encoder(self) -> None:
        """Ahead of the minutes, which would wait a second for it. They fetch it, or say what is wrong with it."""
        from ..models.vectors.encoder import load_encoder  # It imports slowly, and the server's start would wait.

        with suppress(Exception):
            load_encoder(self.settings.models_dir, self.progress.say, "never")

    def release_engine(self) -> None:
        """Ends the workers at once. The next recording starts new ones."""
        if self._loading:
            self._loading.add_done_callback(lambda loaded: loaded.exception() or loaded.result().close())
            self._loading = None

    def take_start_seconds(self) -> dict[str, float]:
        """They count for one recording, since the next finds the model loaded."""
        seconds, self._start_seconds = self._start_seconds, dict.fromkeys(self._start_seconds, 0.0)
        return seconds

    def _load(self, model: Model) -> Engine:
        started = time.monotonic()
        engine = start_engine(self.settings, model, self.progress.say)
        self._start_seconds["load"] = time.monotonic() - started
        for hint in hints(self.settings):
            self._say_once(f"Hint: {hint}")
        return engine
