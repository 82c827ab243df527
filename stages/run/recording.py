"""One file's standing with the ledger: whether there is work, the claim on it, and how it ends."""

import shlex
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ...schemas.errors import BadRecordingError, Reason
from ...schemas.message import Message
from ...schemas.model import AUTO
from ...schemas.run import Run
from ...schemas.state import Entry, Fingerprint, Outcome
from ..audio.probe import probe
from ..config.shaping import settings_key, shaping_settings
from ..engines.auto import names_whisper
from ..inbox.fragments import block_samples
from ..models.speech import conversions
from ..replay.reading import check_replaceable
from ..store.access import access_for_result
from ..store.companions import companions_of, may_be_companion, recordings_beside
from ..store.files import check_writable, sha256
from ..store.home import open_home
from ..store.identity import Fingerprints
from ..store.ledger import CLAIM_SECONDS, Ledger
from ..store.locks import try_acquire
from ..store.paths import lies_in
from ..store.prune import new_audio_folder, open_checkpoints
from ..store.records import read_if_sound
from ..store.results import COMMITTED, RUN, ResultFolder, folder_name
from ..store.whereabouts import find_results
from ..system.cures import explain_any
from ..system.usage import Meter
from ..text.printing import printable
from ..transcribe.start import best_build
from .after_command import run_after_command
from .headway import HeadwayFile
from .job import Job
from .workbench import Workbench

# A file that kills its run must not keep the service busy for ever.
MOST_UNFINISHED_TRIES = 3
# These are not the file's fault, so it stays in the queue.
MAY_PASS = (Reason.UNAVAILABLE, Reason.WRONG_USAGE, Reason.ENGINE_FAILED)


class Recording:
    """A manual run redoes what is missing or was made otherwise. Any other run goes by the ledger alone."""

    def __init__(self, workbench: Workbench, source: Path, force: bool = False, joined: Sequence[Path] = ()) -> None:
        self.workbench, self.settings, self.force = workbench, workbench.settings, force
        self.source, self.name = source.absolute(), printable(source.name)
        self.parts = [self.source, *(part.absolute() for part in joined)]
        self.ledger = Ledger(self.settings.output)
        self._held = ExitStack()
        self._claimed: Entry | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._held, suppress(OSError):
            # Ctrl-C and cancelling are not Exceptions, and do not count as crashes.
            if self._claimed and error_type and not issubclass(error_type, Exception):
                self._record()

    @cached_property
    def fingerprints(self) -> list[Fingerprint]:
        return list(map(Fingerprints(self.settings.home).of, self.parts))

    @property
    def fingerprint(self) -> Fingerprint:
        """Joined parts are known by all their content, in its order."""
        first, *rest = self.fingerprints
        whole = sha256("".join(each.sha256 for each in self.fingerprints).encode())
        return first.model_copy(update={"sha256": whole}) if rest else first

    def _entry(self) -> Entry:
        """The ledger's present entry, for a recording that was begun."""
        assert self._claimed is not None
        return self.ledger.get(self._claimed.sha256) or self._claimed

    def begin(self) -> Outcome | Job:
        """Waits for this machine's turn. An Outcome means that there is nothing to do, or that it can't be done."""
        try:
            return self._begin()
        except Exception as error:
            return self.fail(error)

    def _begin(self) -> Outcome | Job:
        self.workbench.chooser.forget_failures()
        check_writable(self.settings.output, "output")
        open_home(self.settings.home)
        if may_be_companion(self.source) and self.source.is_file() and _defect(self.source):
            return self._import()
        if outcome := self._earlier_outcome():
            return outcome
        defect = _defect(self.source)
        if defect is None:  # A bad file needs neither a model nor a turn, but is still entered in the ledger.
            self.workbench.take_turn()
        if not self._claim():
            return self.end(
                "waiting", Reason.TAKEN_BY_ANOTHER_RUN, Message("Another run is working on it."), skipped=True
            )
        if outcome := self._earlier_outcome():  # Another run may have delivered it while we waited.
            return outcome
        entry = self._count_try()
        if defect:
            raise defect

        return self._prepare(entry)

    def _prepare(self, entry: Entry) -> Job:
        output, settings = self.ledger.output, self.settings
        # A new run must go where the user has moved the result, since that holds their changes.
        folder = find_results(output, [entry]).get(entry.sha256) or output / folder_name(self.source, entry.sha256)
        check_replaceable(folder)  # What would fail the delivery should stop the run before its work.
        if (folder / COMMITTED).exists():
            ResultFolder(folder).finish()
        headway = HeadwayFile(self.ledger.headway_place(entry.sha256))
        self._held.callback(headway.remove)
        headway.stage("load")
        self.workbench.load_engine()
        checkpoints = settings.home / "checkpoints" / entry.sha256
        open_checkpoints(checkpoints, afresh=self.force)
        scratch, meter = new_audio_folder(settings.home), Meter()
        self._held.callback(meter.stop)
        self._held.callback(shutil.rmtree, scratch, ignore_errors=True)  # That also stops the audio's copy.
        inputs = [*self.parts, *(path for part in self.parts for path in companions_of(part).people)]
        return Job(
            parts=self.parts,
            fingerprints=self.fingerprints,
            entry=entry,
            settings=settings,
            settings_key=settings_key(settings, self._model_keys()[0], self.workbench.prompt),
            folder=folder,
            access=access_for_result(inputs, output, settings),
            checkpoints=checkpoints,
            scratch=scratch,
            meter=meter,
            headway=headway,
        )

    def _import(self) -> Outcome:
        settings, say = self.settings, self.workbench.progress.say
        is_in_inbox = lies_in(self.source, settings.inbox)
        is_companion = is_in_inbox and not self.workbench.manual and bool(recordings_beside(self.source))
        if not (is_companion or (settings.import_transcripts and is_in_inbox)):
            command = f"nightscribe import {shlex.quote(printable(self.source))}"
            return self.end(
                "failed", Reason.BAD_RECORDING, Message("This is no recording. If it is a transcript, run: {}", command)
            )
        if not self.workbench.manual and (outcome := self._earlier_outcome()):
            return outcome
        from ..archive.vectors import index_delivery  # They import slowly, and the server's start waits.
        from ..importing.beside import join_recording
        from ..importing.meeting import import_transcript

        self.workbench.take_turn()
        take = join_recording if is_companion else import_transcript
        try:
            done = take(self.source, settings.model_copy(update={"language": None}), say)
        except Exception:
            if self._claim():  # Unless the ledger knows of the failure, the watcher takes the file again and again.
                self._count_try()
            raise
        index_delivery([done.folder] if done.folder else [], settings, say)
        return self.end(done.status, done.reason, done.message, done.folder, done.skipped)

    def fail(self, error: Exception) -> Outcome:
        """Takes any error, so that no one file can stop the others."""
        failure = explain_any(error, self.settings.home)
        may_pass = failure.reason in MAY_PASS
        if self._claimed:
            with suppress(OSError):  # With a full disk not even this can be written.
                if self._entry().folder:
                    self._record()  # What was delivered stays delivered.
                else:
                    # Workers may die of the machine or of the file, so that counts as a crash.
                    tries = self._claimed.unfinished_tries if failure.reason is Reason.ENGINE_FAILED else 0
                    self._record(tries, status="waiting" if may_pass else "failed", reason=printable(failure))
        return self.end(
            "waiting" if may_pass and not self.workbench.manual else "failed", failure.reason, printable(failure)
        )

    def end(
        self, status: Any, reason: Reason, message: str, folder: Path | None = None, skipped: bool = False
    ) -> Outcome:
        source = printable(self.source)
        outcome = Outcome(source=source, status=status, reason=reason, message=message, folder=folder, skipped=skipped)
        if problem := run_after_command(self.settings.after_command, outcome):
            self.workbench.progress.say(problem)
        return outcome

    def _claim(self) -> bool:
        """Takes the recording's claim. Only a manual run waits for one that another machine has begun."""
        claim = self.ledger.claim(self.fingerprint.sha256)
        while not try_acquire(claim, CLAIM_SECONDS):
            if not self.workbench.manual:
                return False
        self._held.callback(claim.release)
        return True

    def _count_try(self) -> Entry:
        before = self.ledger.get(self.fingerprint.sha256)
        tries = before.unfinished_tries if before else 0
        self._claimed = self._record(
            tries + 1,
            source_uri=self.source.as_uri(),
            part_uris=[part.as_uri() for part in self.parts[1:]],
            size=self.fingerprint.signature.size,
            samples=block_samples(self.source) if len(self.parts) == 1 else {},
            settings=before.settings if before and before.folder else shaping_settings(self.settings),
        )
        if tries >= MOST_UNFINISHED_TRIES and not self.workbench.manual:
            raise BadRecordingError(
                Message("Given up after {} runs that crashed. `nightscribe retry` tries it again.", tries)
            )
        return self._claimed

    def _earlier_outcome(self) -> Outcome | None:
        entry = self.ledger.get(self.fingerprint.sha256)
        if entry is None or entry.status == "waiting" or self.force:
            return None
        folder = find_results(self.ledger.output, [entry]).get(entry.sha256)
        if self.workbench.manual and not (folder and self._would_be_the_same(entry, ResultFolder(folder))):
            return None
        status = "failed" if entry.status == "superseded" else entry.status
        message = entry.reason or "Already delivered; --force does it again."
        return self.end(status, Reason.DONE_BEFORE, message, folder, skipped=True)

    def _would_be_the_same(self, entry: Entry, folder: ResultFolder) -> bool:
        """The build does not count, nor does an engine that `auto` chose: they differ in speed."""
        run = read_if_sound(folder.path / RUN, Run) if entry.status == "complete" and folder.is_whole() else None
        if run is None or run.status != "complete":
            return False
        keys = self._model_keys()
        if self.settings.model == AUTO and _has_the_old_default(run):
            keys.append(run.engine.model_sha256)
        if entry.settings_key not in [settings_key(self.settings, each, self.workbench.prompt) for each in keys]:
            return False
        if not names_whisper(self.settings) or run.engine.backend == best_build(self.settings).identity.backend:
            return True
        # A GPU that did not load then may not load now.
        return run.engine.backend == self.workbench.load_engine().result().first().identity.backend

    def _model_keys(self) -> list[str]:
        """The ledger knows a named model by its hash. The others are those of the same weights for other engines."""
        if self.settings.model == AUTO:
            return [AUTO]
        model = self.workbench.chooser.named()
        return [model.sha256, *(conversions(model, self.settings) if self.settings.engine == AUTO else [])]

    def _record(self, unfinished_tries: int = 0, **changes: Any) -> Entry:
        return self.ledger.update(self.fingerprint.sha256, unfinished_tries=unfinished_tries, **changes)


def _has_the_old_default(run: Run) -> bool:
    """It counts as `auto`, so that an upgrade redoes no meeting."""
    return run.settings.get("model") == "small" and run.versions.get("nightscribe") in ("0.1.0", "0.2.0")


def _defect(source: Path) -> BadRecordingError | None:
    try:
        probe(source)
    except BadRecordingError as error:
        return error
    return None
