"""Read a result folder, whichever release wrote it."""

from dataclasses import replace
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.log import Edit, Log
from ...schemas.message import Message
from ...schemas.older import OlderEdits
from ...schemas.run import Run
from ...schemas.summary import OriginalSummary, Summary
from ...schemas.transcript import Transcript
from ..store.files import sha256
from ..store.records import DamagedError, Stored, parse_record, read_if_sound, read_record, refuse_newer
from ..store.results import LOG, OLDER_EDITS, ORIGINAL, RUN, SUMMARY, TRANSCRIPT, UNEDITED, ResultFolder
from .migration import migrated
from .naming import with_matched_names
from .replay import Edition, History, Result

NOTHING_HEARD = Transcript(language=None, segments=[])
_last_heard: dict[bytes, Transcript] = {}


def read_result(folder: Path) -> Result:
    """Reads a delivered result, to change it. All that a replay starts from must be there."""
    if not (folder / RUN).exists():
        raise NightscribeError(
            Message("{} has no {}, so its run has not finished. Wait for it, or run it again.", folder, RUN)
        )
    check_replaceable(folder)
    if (folder / ORIGINAL).exists():
        heard = _read_heard(folder / ORIGINAL)
    elif _had_original(folder):
        raise NightscribeError(
            Message(
                "{} is missing, and corrections start from it. Put it back, or make it again with `nightscribe "
                "run` on the recording, which keeps the corrections.",
                folder / ORIGINAL,
            )
        )
    else:
        heard = _read_heard(folder / TRANSCRIPT)
    history = _history(folder, heard)
    return Result(history.heard, history.written, history.log, read_record(folder / RUN, Run))


def read_earlier(folder: Path) -> History:
    """Reads whatever is left of an earlier result, for a new run to take over."""
    heard = read_if_sound(folder / ORIGINAL, Transcript) or read_if_sound(folder / TRANSCRIPT, Transcript)
    return _history(folder, heard or NOTHING_HEARD)


def read_edition(folder: Path) -> Edition:
    """Reads the published transcript, and the published minutes if they fit it."""
    transcript, summary = read_record(folder / TRANSCRIPT, Transcript), read_if_sound(folder / SUMMARY, Summary)
    if summary is None or not _fits(summary, folder):
        return Edition(transcript, None)
    if summary.last_item_id is None:
        summary = read_earlier(folder).edition.summary
    return Edition(transcript, summary)


def check_replaceable(folder: Path) -> None:
    """Raises for a damaged log, and for a result of a newer release, which we would write over with less."""
    for name, model in ((TRANSCRIPT, Transcript), (ORIGINAL, Transcript), (SUMMARY, Summary), (RUN, Run)):
        refuse_newer(folder / name, model)
    ResultFolder(folder).written()
    _read_log(folder / LOG, Log)
    _read_log(folder / OLDER_EDITS, OlderEdits)


def _read_heard(path: Path) -> Transcript:
    """The last one is kept by its content, since each change to a meeting under review starts from the same."""
    content = path.read_bytes()
    heard = _last_heard.get(content) or parse_record(content, path, Transcript)
    _last_heard.clear()
    _last_heard[content] = heard
    return heard


def _history(folder: Path, heard: Transcript) -> History:
    written = read_if_sound(folder / UNEDITED, OriginalSummary) or read_if_sound(folder / SUMMARY, OriginalSummary)
    history = History(with_matched_names(heard), written, _read_log(folder / LOG, Log).corrections)
    older_edits, has_original = _read_log(folder / OLDER_EDITS, OlderEdits).edits, (folder / ORIGINAL).exists()
    is_older = older_edits or (written and written.corrected_segments is None)
    if is_older:
        published = read_if_sound(folder / TRANSCRIPT, Transcript) if has_original else history.heard
        run = read_if_sound(folder / RUN, Run)
        history = migrated(history, older_edits, published or history.heard, run and run.source)
    # With an original, the replay makes transcript.json anew, and an edit by hand is only kept as a copy.
    if history.written and (is_older or not has_original) and not _fits(history.written, folder):
        return replace(history, written=history.written.model_copy(update={"is_outdated": True}))
    return history


def _fits(summary: Summary, folder: Path) -> bool:
    path = folder / TRANSCRIPT
    return not path.exists() or summary.transcript_sha256 == sha256(path.read_bytes())


def _had_original(folder: Path) -> bool:
    if written := ResultFolder(folder).written().sha256:
        return ORIGINAL in written
    # The folder was copied without its hidden files.
    return any(not isinstance(step, Edit) for step in _read_log(folder / LOG, Log).corrections)


def _read_log(path: Path, model: type[Stored]) -> Stored:
    try:
        return read_record(path, model)
    except FileNotFoundError:
        return model()
    except DamagedError as error:
        raise NightscribeError(Message("{} Repair it, or delete it to drop the changes in it.", error)) from error
