"""One file's way into the output folder: the ledger, the claim and the delivery around its transcription."""

import shutil
import traceback
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from ..schemas.errors import BadRecordingError, NightscribeError, UnavailableError, UsageError
from ..schemas.run import Run, SummaryReport
from ..schemas.state import Entry, Fingerprint, Outcome
from .after_command import run_after_command
from .audio.probe import probe
from .export.publish import publish_transcript, read_corrections
from .export.report import publish_report
from .inbox.fragments import block_samples, retire_fragments
from .library.catalog import refresh_index
from .minutes import report_on, standing, write_minutes
from .once import once
from .run_record import account, shaping_settings, versions
from .store.dates import describe_source
from .store.files import check_writable, explain, short_key, to_json, write_atomic
from .store.identity import Fingerprints
from .store.ledger import CLAIM_SECONDS, Ledger
from .store.locks import try_acquire
from .store.prune import PARTIAL_MARK
from .store.results import AUDIO, RUN, TRANSCRIPT, ResultFolder, folder_name
from .text import clock, printable
from .transcribe.pool import WorkerError
from .transcription import Transcription
from .workbench import Workbench

MOST_UNFINISHED_TRIES = 3


class Recording:
    """A manual run redoes what is missing or made with other settings. Any other run goes by the ledger alone."""

    def __init__(self, bench: Workbench, source: Path, force: bool = False) -> None:
        self.bench, self.source, self.force = bench, source.absolute(), force
        self.name = printable(source.name)
        self.ledger = Ledger(bench.settings.output)
        self._held = ExitStack()
        self._claimed: Entry | None = None
        self._summary = SummaryReport()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._held:
            if error_type:
                self.bench.close()
                # Ctrl-C and cancelling are not Exceptions, and do not count as crashes.
                if self._claimed and not issubclass(error_type, Exception):
                    with suppress(OSError):
                        self._record()

    @once
    def begin(self) -> Outcome | Transcription:
        """Waits for this machine's turn. An Outcome means that there is nothing to do."""
        check_writable(self.bench.settings.output, "output")
        check_writable(self.bench.settings.home, "home")
        fingerprint = self._fingerprint()
        if outcome := self._earlier_outcome():
            return outcome
        with suppress(BadRecordingError):  # A bad file needs neither a model nor a turn; it fails below.
            probe(self.source)
            self.bench.take_turn()
        claim = self.ledger.claim(fingerprint.sha256)
        while not try_acquire(claim, CLAIM_SECONDS):
            self.bench.check_open()
            if not self.bench.manual:
                return self._outcome("waiting", "Another run is working on it.", skipped=True)
        self._held.callback(claim.release)
        if outcome := self._earlier_outcome():
            return outcome
        before = self.ledger.get(fingerprint.sha256)
        tries = before.unfinished_tries if before else 0
        self._claimed = self.ledger.update(
            fingerprint.sha256,
            source_uri=self.source.as_uri(),
            size=fingerprint.signature.size,
            samples=block_samples(self.source),
            settings=before.settings if before and before.folder else shaping_settings(self.bench.settings),
            unfinished_tries=tries + 1,
        )
        if tries >= MOST_UNFINISHED_TRIES and not self.bench.manual:
            raise BadRecordingError(f"Given up after {tries} runs that crashed. `nightscribe retry` tries it again.")
        probe(self.source)
        read_corrections(self.folder())  # A damaged file should stop the run before its work, not after.
        self.bench.model()
        work = Transcription(self.bench, self.source, fingerprint)
        self._held.callback(work.close)
        if self.force:
            shutil.rmtree(work.checkpoints)
            work.checkpoints.mkdir()
        work.head_start()
        return work

    def publish_transcript(self, work: Transcription) -> None:
        transcript = work.merge()
        if not any(result.heard for result in work.results()) and work.plan():
            raise WorkerError(f"No chunk could be transcribed ({transcript.gaps[0].reason}). Run `nightscribe doctor`.")
        with work.meter.stage("publish"):
            self.folder().remove(RUN)  # It says that a result is whole.
            work.notes += publish_transcript(self.folder(), transcript)

    def summarize(self, work: Transcription) -> None:
        folder, settings = self.folder(), self.bench.settings
        if settings.summarizer != "builtin":
            work.release_workers()
        try:
            with work.meter.stage("summarize"):
                summary = write_minutes(folder.path / TRANSCRIPT, folder, self.name, settings, self.bench.progress.say)
            self._summary = report_on(summary)
        except OSError:
            raise
        except Exception as error:  # Whatever goes wrong here must not cost the transcript.
            self._summary = SummaryReport(error=printable(f"{type(error).__name__}: {error}"))

    def deliver(self, work: Transcription) -> Outcome:
        with work.meter.stage("copy_audio"):
            copy = work.compact_copy()
            self.folder().write({AUDIO: copy}) if copy else self.folder().forget(AUDIO)
        transcript, reports = work.merge(), [result.report for result in work.results()]
        inference = sum(attempt.seconds for report in reports for attempt in report.attempts)
        stage_seconds = self.bench.seconds | work.meter.stage_seconds | {"inference": inference}
        run = Run(
            status=transcript.status,
            source=describe_source(self.source, work.fingerprint, work.decode().creation_tag),
            settings=shaping_settings(self.bench.settings),
            versions=versions(),
            engine=work.engine(),
            seconds=account(transcript, work.plan()),
            stage_seconds={name: round(seconds, 2) for name, seconds in stage_seconds.items()},
            usage=work.meter.usage(transcript.duration_ms),
            notes=work.notes,
            summary=self._summary,
            chunks=reports,
        )
        self.bench.seconds = dict.fromkeys(self.bench.seconds, 0.0)  # The next recording finds the model loaded.
        try:
            publish_report(self.folder(), run)
        except OSError:
            raise
        except Exception as error:  # Like the minutes, the report must not cost the transcript.
            work.notes.append(f"There is no report. {self._unexpected(error)}")
            run = run.model_copy(update={"notes": work.notes})
        self.folder().write({RUN: to_json(run)})

        entry = self._record(
            **standing(transcript, self._summary),
            folder=self.folder().path.name,
            settings=run.settings,
            settings_key=self._settings_key(),
        )
        mark = work.checkpoints / PARTIAL_MARK
        mark.touch() if transcript.gaps else mark.unlink(missing_ok=True)
        retire_fragments(self.ledger, entry, self.source)
        refresh_index(self.ledger.output, self.bench.settings.home, self.bench.progress.say)
        doubtful = len(transcript.doubts) + sum(segment.is_doubtful for segment in transcript.spoken)
        found = f"{len(transcript.spoken)} segments from {clock(transcript.duration_ms)} of audio"
        found += f", {doubtful} marked as doubtful." if doubtful else "."
        if not (transcript.segments or transcript.gaps or transcript.doubts):
            found = "No speech was found in this recording."
        return self._outcome(
            entry.status, " ".join(filter(None, [found, entry.reason, *work.notes])), self.folder().path
        )

    def fail(self, error: Exception) -> Outcome:
        """Takes any error, so that no one file can stop the others."""
        failure = explain(error) if isinstance(error, NightscribeError | OSError) else self._unexpected(error)
        # Wrong settings and an unready machine are not the file's fault, so it stays in the queue.
        may_pass = isinstance(failure, UnavailableError | UsageError | WorkerError)
        status = "waiting" if may_pass and not self.bench.manual else "failed"
        if self._claimed:
            with suppress(OSError):  # With a full disk not even this can be written.
                if self._claimed.folder:  # What was delivered earlier stays delivered.
                    self._record()
                else:
                    # Workers may die of the machine or of the file, so that counts as a crash.
                    tries = self._claimed.unfinished_tries if isinstance(failure, WorkerError) else 0
                    self._record(tries, status="waiting" if may_pass else "failed", reason=printable(failure))
        return self._outcome(status, printable(failure), wrong_usage=isinstance(failure, UsageError))

    def _unexpected(self, error: Exception) -> NightscribeError:
        log = self.bench.settings.home / "logs/last-error.log"
        with suppress(OSError):
            write_atomic(log, "".join(traceback.format_exception(error)).encode(errors="backslashreplace"))
        return NightscribeError(f"Unexpected {type(error).__name__}: {error}. This is a bug; the details are in {log}.")

    @once
    def folder(self) -> ResultFolder:
        earlier = self._claimed.folder if self._claimed else None
        return ResultFolder(self.ledger.output / (earlier or folder_name(self.source, self._fingerprint().sha256)))

    @once
    def _fingerprint(self) -> Fingerprint:
        return Fingerprints(self.bench.settings.home).of(self.source)

    def _earlier_outcome(self) -> Outcome | None:
        entry = self.ledger.get(self._fingerprint().sha256)
        if entry is None or entry.status == "waiting" or self.force:
            return None
        folder = self.ledger.output / entry.folder if entry.folder else None
        if self.bench.manual:
            is_whole = entry.status == "complete" and folder and ResultFolder(folder).is_whole()
            if not is_whole or entry.settings_key != self._settings_key():
                return None
        status = "failed" if entry.status == "superseded" else entry.status
        return self._outcome(status, entry.reason or "Already delivered; --force does it again.", folder, skipped=True)

    def _settings_key(self) -> str:
        shaping = shaping_settings(self.bench.settings)
        return short_key(shaping | {"model": self.bench.model().sha256, "glossary": self.bench.prompt})

    def _record(self, unfinished_tries: int = 0, **changes: Any) -> Entry:
        return self.ledger.update(self._fingerprint().sha256, unfinished_tries=unfinished_tries, **changes)

    def _outcome(self, status: Any, message: str, folder: Path | None = None, **details: bool) -> Outcome:
        outcome = Outcome(source=printable(self.source), status=status, message=message, folder=folder, **details)
        if problem := run_after_command(self.bench.settings.after_command, outcome):
            self.bench.progress.say(problem)
        return outcome
