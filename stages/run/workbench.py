"""What the recordings of one call share: the models, their engines and this machine's turn."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from typing import Self

from ...schemas.settings import Settings
from ..config.glossary import glossary_prompt
from ..config.load import read_template
from ..store.locks import take_machine
from ..store.prune import prune_daily
from ..system.awake import keep_awake
from ..transcribe.choosing.chooser import Chooser
from ..transcribe.choosing.roster import Roster
from .progress import Progress

WAITING = "Another recording is being transcribed on this machine; waiting for it to finish."


class Workbench:
    def __init__(self, settings: Settings, progress: Progress | None = None, manual: bool = True) -> None:
        self.settings, self.progress, self.manual = settings, progress or Progress(), manual
        self.prompt = glossary_prompt(settings.glossary)
        read_template(settings.minutes_template)  # A wrong one should stop the run before its work.
        self.chooser = Chooser(settings, self.progress.say)
        self._roster: Roster | None = None
        self._turn: ExitStack | None = None
        self._loading: Future[Roster] | None = None
        self._say_once = cache(self.progress.say)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release_engine()
        if self._turn:
            self._turn.close()

    def take_turn(self) -> None:
        if self._turn is None:
            lock = take_machine(self.settings.home, self.manual, lambda: self._say_once(WAITING))
            self._turn = ExitStack()
            self._turn.callback(lock.release)
            self._turn.enter_context(keep_awake(self._say_once))
            prune_daily(self.settings.home, self.settings.keep_days, self.settings.inbox)

    def load_engine(self) -> Future[Roster]:
        """Fetches the first model that is needed. It then loads while Prefect starts and the first tasks run."""
        if self._loading is None:
            roster = self.roster()
            self.chooser.first()
            self._loading = ThreadPoolExecutor(1).submit(_with_first_engine, roster)
        return self._loading

    def roster(self) -> Roster:
        if self._roster is None or self._roster.is_closed:
            self.take_turn()
            self._roster = Roster(self.chooser, self._say_once)
        return self._roster

    def load_encoder(self) -> None:
        """Ahead of the minutes, which would wait a second for it. They fetch it, or say what is wrong with it."""
        from ..models.vectors.encoder import load_encoder  # It imports slowly, and the server's start would wait.

        with suppress(Exception):
            load_encoder(self.settings.models_dir, self.progress.say, "never")

    def release_engine(self) -> None:
        """Ends the workers at once. The next recording starts new ones."""
        if self._roster:
            self._roster.close()
        self._loading = None

    def take_start_seconds(self) -> dict[str, float]:
        """They count for one recording, since the next finds the model loaded."""
        seconds = {"download": self.chooser.seconds, "load": self._roster.seconds if self._roster else 0}
        self.chooser.seconds = 0
        if self._roster:
            self._roster.seconds = 0
        return seconds


def _with_first_engine(roster: Roster) -> Roster:
    roster.first()
    return roster
