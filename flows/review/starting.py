"""Runs that are started from the index: one after the other, each in a process of its own."""

import threading
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from ...schemas.errors import NightscribeError
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ...stages.config.glossary import with_own_glossary
from ...stages.run.progress import Progress
from ...stages.store.paths import path_from_uri
from ...stages.store.whereabouts import find_results
from ...stages.system.cures import explain
from ...stages.text.printing import printable
from ..retry import retry_one
from ..server.own_process import Work, process_here, work_apart


class Starter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._queue: SimpleQueue[tuple[Path, Work]] = SimpleQueue()
        self._adding = threading.Lock()
        self.started: set[str] = set()
        """The files that are queued or running."""
        self.failures: dict[str, str] = {}
        """By file. The ledger does not learn of every failure."""
        threading.Thread(target=self._work, daemon=True).start()

    def start(self, source: Path) -> None:
        self._add(source, partial(process_here, with_own_glossary(self._settings), source, False))

    def retry(self, entry: Entry) -> None:
        settings = with_own_glossary(self._settings)
        folder = find_results(settings.output, [entry]).get(entry.sha256)
        self._add(path_from_uri(entry.source_uri), partial(retry_one, settings, entry, folder, None, Progress()))

    def _add(self, source: Path, work: Work) -> None:
        with self._adding:
            if printable(source) not in self.started:
                self.started.add(printable(source))
                self.failures.pop(printable(source), None)
                self._queue.put((source, work))

    def _work(self) -> None:
        while True:
            source, work = self._queue.get()
            try:
                if (outcome := work_apart(self._settings, source, work)).folder is None:
                    self.failures[printable(source)] = outcome.message
            except (NightscribeError, OSError) as error:
                self.failures[printable(source)] = printable(explain(error))
            finally:
                self.started.discard(printable(source))
