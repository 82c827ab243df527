"""A delivered result, changed outside a run: its minutes again, or corrections and all that follows from them."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from ...schemas.correction import Correction, to_log
from ...schemas.edit import Edit
from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.run import Run, VoicesReport
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..archive.catalog import refresh_index
from ..export.edition import Edition, new_edition
from ..replay.carry import carried
from ..replay.transcript import corrected
from ..store.files import sha256, short_key
from ..store.ledger import CLAIM_SECONDS, ledger_of
from ..store.locks import try_acquire
from ..store.paths import is_same
from ..store.records import DamagedError, read_if_sound, read_record, read_with_hash, to_json
from ..store.results import CORRECTIONS, EDITS, ORIGINAL, RUN, SUMMARY, TRANSCRIPT, UNEDITED, Files, ResultFolder
from ..store.whereabouts import find_results
from ..system.reuse import reuse
from ..text.printing import Say
from .earlier import check_replaceable, read_corrections, read_edits
from .finishing import of_recording
from .minutes import make_minutes, own_memory, read_edition, report_on
from .publish import Result, publish


class Delivered:
    """Enter it to change anything. Other changes then wait, and no run can start on its recording."""

    def __init__(self, path: Path, settings: Settings, say: Say, summarizes: bool = True, indexes: bool = True) -> None:
        """Unless it summarizes, a correction carries the minutes over, and makes no new ones."""
        self._summarizes, self._indexes = summarizes, indexes
        self.folder, self.settings, self._say = ResultFolder(path.resolve()), settings, say
        if not self.folder.has(RUN):
            raise NightscribeError(f"{path} has no {RUN}, so its run has not finished. Wait for it, or run it again.")
        check_replaceable(self.folder)
        self._sha256 = self.run().source.sha256
        self._ledger, self._held = ledger_of(self.folder.path), ExitStack()
        self._known: dict[str, tuple[Transcript, str]] | None = None

    def __enter__(self) -> Self:
        with ExitStack() as held:
            if self._summarizes:
                held.enter_context(own_memory(self.settings))
            held.enter_context(self.folder.locked(lambda: self._say("Waiting for another change to this meeting.")))
            if self.entry():
                if not try_acquire(claim := self._ledger.claim(self._sha256), CLAIM_SECONDS):
                    raise UnavailableError(f"A run is working on {self.folder.path}. Try again when it has finished.")
                held.callback(claim.release)
            self._held, self._known = held.pop_all(), {}
        return self

    def __exit__(self, *_: object) -> None:
        self._known = None
        self._held.close()

    def entry(self) -> Entry | None:
        """None for a copy, or a folder that was moved away or sent on, which is on its own."""
        entry = self._ledger.get(self._sha256)
        folder = find_results(self._ledger.output, [entry]).get(self._sha256) if entry else None
        return entry if folder and is_same(folder, self.folder.path) else None

    def run(self) -> Run:
        return read_record(self.folder.path / RUN, Run)

    def published(self) -> Transcript:
        return self._read(TRANSCRIPT)[0]

    def transcript(self) -> Transcript:
        """As further corrections will meet it."""
        return corrected(self.uncorrected(), self.corrections())[0]

    def original(self) -> Transcript | None:
        with suppress(FileNotFoundError, DamagedError):
            return self._read(ORIGINAL)[0]
        return None

    def _read(self, name: str) -> tuple[Transcript, str]:
        """Only while the result is held can nobody else change it."""
        known = {} if self._known is None else self._known
        if name not in known:
            known[name] = read_with_hash(self.folder.path / name, Transcript)
        return known[name]

    def _hash(self, name: str) -> str:
        if self._known and name in self._known:
            return self._known[name][1]
        return sha256((self.folder.path / name).read_bytes())

    def version(self) -> str:
        """It changes with all that a user can edit."""
        names = (TRANSCRIPT, SUMMARY, CORRECTIONS, EDITS)
        return short_key(*(self.folder.has(name) and self._hash(name) for name in names))

    def corrections(self) -> list[Correction]:
        return read_corrections(self.folder)

    def correct(self, corrections: list[Correction], edits: list[Edit] | None = None) -> None:
        """corrections are all that hold from now on."""
        log = {CORRECTIONS: to_json(to_log(corrections))} if corrections else {}
        # An edit must not count a correction that is taken back, or it would miss the next one.
        edits = [
            edit.model_copy(update={"earlier_corrections": min(edit.earlier_corrections, len(corrections))})
            for edit in (read_edits(self.folder) if edits is None else edits)
        ]
        edition = new_edition(self.uncorrected(), corrections)
        if self._summarizes:
            self._summarize(edition, log, edits=edits)
            return
        summary, notes = self._carried(edition) if self.folder.has(SUMMARY) else (None, [])
        if edition.original and edition.original is self.original():
            edition = replace(edition, files={name: data for name, data in edition.files.items() if name != ORIGINAL})
        self._publish(Result(edition, summary, self.run(), log, edits), notes)
        reuse(edition.sha256, lambda: edition.transcript)

    def _carried(self, edition: Edition) -> tuple[Summary, list[str]]:
        """Words that were cut from a model's line leave no place to put them back, so an undo first looks here."""
        earlier: dict[str, Summary] = reuse("minutes before each correction", dict)
        old = self.minutes(self._unedited())

        def step(minutes: Summary, to_sha256: str) -> str:
            return short_key([(each.text, each.owner, each.due) for each in minutes.items], to_sha256)

        if known := earlier.get(step(old, edition.sha256)):
            return known, []
        new, notes = carried(old, self.published(), edition.transcript)
        earlier[step(new, old.transcript_sha256)] = old
        return new.model_copy(update={"transcript_sha256": edition.sha256}), notes

    def replace_speakers(self, heard: Transcript, voices: VoicesReport) -> None:
        self._summarize(new_edition(heard, self.corrections()), {}, voices)

    def redo_minutes(self) -> Summary:
        return self._summarize(self._edition(), {})

    def minutes_if_any(self, name: str = SUMMARY) -> Summary | None:
        summary = read_if_sound(self.folder.path / name, Summary)
        if summary is None or summary.transcript_sha256 != self._hash(TRANSCRIPT):
            return None
        # Those of release 0.1.0 have no title and no dates.
        return summary if summary.date else of_recording(summary, self.run().source, self.corrections())

    def minutes(self, name: str = SUMMARY) -> Summary:
        if summary := self.minutes_if_any(name):
            return summary
        raise NightscribeError(
            f"{self.folder.path} has no minutes that fit its transcript. `nightscribe summarize` on it makes them."
        )

    def edit(self, edits: list[Edit]) -> None:
        """edits are all that hold from now on. The rest of the minutes stays as it is."""
        summary = self.minutes(self._unedited())
        edition = Edition(self.published(), summary.transcript_sha256, self.original(), corrections=self.corrections())
        self._publish(Result(edition, summary, self.run(), edits=edits), [])

    def add_edit(self, edit: Edit) -> None:
        self.edit([*read_edits(self.folder), edit.model_copy(update={"earlier_corrections": len(self.corrections())})])

    def _unedited(self) -> str:
        return UNEDITED if read_edits(self.folder) else SUMMARY

    def _edition(self) -> Edition:
        edition = read_edition(self.folder.path / TRANSCRIPT, self.settings, self._say)
        return replace(edition, original=self.original(), corrections=self.corrections())

    def uncorrected(self) -> Transcript:
        if self.folder.has(ORIGINAL):
            return self._read(ORIGINAL)[0]
        written = self.folder.written().sha256
        if ORIGINAL in written or (self.corrections() and not written):
            raise NightscribeError(
                f"{self.folder.path / ORIGINAL} is missing, and corrections start from it. Put it back, or make it "
                "again with `nightscribe run` on the recording, which keeps the corrections."
            )
        return self.published()

    def _summarize(
        self, edition: Edition, more_files: Files, voices: VoicesReport | None = None, edits: list[Edit] | None = None
    ) -> Summary:
        run, settings = self.run(), self.settings
        # The script that its run was asked for still holds.
        settings = settings.model_copy(update={"language": settings.language or run.settings.get("language")})
        summary = make_minutes(edition, settings, self._say)
        notes = list(edition.notes) if voices else []
        if (
            run.summary.backend not in (None, summary.backend)
            and summary.backend == "builtin"
            and not summary.fallback_reason
        ):
            notes.append(f"The minutes were by {run.summary.backend}, and are now built in, as the settings say.")
        reports = {"summary": report_on(summary), "voices": voices or run.voices}
        self._publish(Result(edition, summary, run.model_copy(update=reports), more_files, edits), notes)
        return summary

    def _publish(self, result: Result, notes: list[str]) -> None:
        if self._known:
            self._known.clear()
        # The entry keeps its time, or the next digest would take an old meeting for a new one.
        for note in publish(result, self.folder, self.entry(), self.settings) + notes:
            self._say(note)
        if self._indexes and self._ledger.folder.exists():
            refresh_index(self._ledger.output, self.settings.home, self._say)
