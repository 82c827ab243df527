"""A delivered result, changed outside a run: its minutes again, or corrections and all that follows from them."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...schemas.correction import Correction, Corrections
from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.run import Run, VoicesReport
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..corrections import corrected
from ..export.edition import Edition, new_edition
from ..store.ledger import CLAIM_SECONDS, ledger_of
from ..store.locks import try_acquire
from ..store.paths import is_same
from ..store.records import read_if_sound, read_record, to_json
from ..store.results import CORRECTIONS, ORIGINAL, RUN, TRANSCRIPT, Files, ResultFolder
from ..store.whereabouts import find_results
from ..text.printing import Say
from .catalog import refresh_index
from .minutes import make_minutes, own_memory, read_edition, report_on
from .publish import Result, check_replaceable, publish, read_corrections


class Delivered:
    """Enter it to change anything. Other changes then wait, and no run can start on its recording."""

    def __init__(self, path: Path, settings: Settings, say: Say) -> None:
        self.folder, self.settings, self._say = ResultFolder(path.resolve()), settings, say
        if not self.folder.has(RUN):
            raise NightscribeError(f"{path} has no {RUN}, so its run has not finished. Wait for it, or run it again.")
        check_replaceable(self.folder)
        self._sha256 = self.run().source.sha256
        self._ledger, self._held = ledger_of(self.folder.path), ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as held:
            held.enter_context(own_memory(self.settings))
            held.enter_context(self.folder.locked(lambda: self._say("Waiting for another change to this meeting.")))
            if self.entry():
                if not try_acquire(claim := self._ledger.claim(self._sha256), CLAIM_SECONDS):
                    raise UnavailableError(f"A run is working on {self.folder.path}. Try again when it has finished.")
                held.callback(claim.release)
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def entry(self) -> Entry | None:
        """None for a copy, or a folder that was moved away or sent on, which is on its own."""
        entry = self._ledger.get(self._sha256)
        folder = find_results(self._ledger.output, [entry]).get(self._sha256) if entry else None
        return entry if folder and is_same(folder, self.folder.path) else None

    def run(self) -> Run:
        return read_record(self.folder.path / RUN, Run)

    def published(self) -> Transcript:
        return read_record(self.folder.path / TRANSCRIPT, Transcript)

    def transcript(self) -> Transcript:
        """As further corrections will meet it."""
        return corrected(self.uncorrected(), self.corrections())[0]

    def corrections(self) -> list[Correction]:
        return read_corrections(self.folder)

    def correct(self, corrections: list[Correction]) -> Summary:
        """corrections are all that hold from now on."""
        edition = new_edition(self.uncorrected(), corrections)
        return self._publish(
            edition, {CORRECTIONS: to_json(Corrections(corrections=corrections))} if corrections else {}
        )

    def replace_speakers(self, heard: Transcript, voices: VoicesReport) -> None:
        self._publish(new_edition(heard, self.corrections()), {}, voices)

    def redo_minutes(self) -> Summary:
        edition = read_edition(self.folder.path / TRANSCRIPT, self.settings, self._say)
        return self._publish(replace(edition, original=read_if_sound(self.folder.path / ORIGINAL, Transcript)), {})

    def uncorrected(self) -> Transcript:
        if self.folder.has(ORIGINAL):
            return read_record(self.folder.path / ORIGINAL, Transcript)
        written = self.folder.written().sha256
        if ORIGINAL in written or (self.corrections() and not written):
            raise NightscribeError(
                f"{self.folder.path / ORIGINAL} is missing, and corrections start from it. Put it back, or make it "
                "again with `nightscribe run` on the recording, which keeps the corrections."
            )
        return self.published()

    def _publish(self, edition: Edition, more_files: Files, voices: VoicesReport | None = None) -> Summary:
        run, summary = self.run(), make_minutes(edition, self.settings, self._say)
        reports = {"summary": report_on(summary), "voices": voices or run.voices}
        result = Result(edition, summary, run.model_copy(update=reports), more_files)
        # The entry keeps its time, or the next digest would take an old meeting for a new one.
        notes = publish(result, self.folder, self.entry(), self.settings)
        notes += edition.notes if voices else []
        if run.summary.backend not in (None, summary.backend) and self.settings.summarizer == "builtin":
            notes.append(f"The minutes were by {run.summary.backend}, and are now built in, as the settings say.")
        for note in notes:
            self._say(note)
        if self._ledger.folder.exists():
            refresh_index(self._ledger.output, self.settings.home, self._say)
        return summary
