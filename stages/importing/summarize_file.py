"""Minutes for any transcript that the user names, in the right place and without overwriting it."""

from datetime import date
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from ...schemas.errors import UsageError
from ...schemas.run import Run
from ...schemas.settings import Settings
from ...schemas.summary import Summary
from ..export.files import minutes_files
from ..meeting.apply import apply
from ..meeting.changes.remaking import Rewrite
from ..meeting.find import meeting_at
from ..minutes.summarize import make_minutes
from ..models.chat.choice import own_memory
from ..replay.renewing import numbered
from ..replay.replay import finished
from ..store.access import access_for_result
from ..store.files import check_writable, sha256
from ..store.paths import is_same
from ..store.records import read_if_sound, refuse_newer
from ..store.results import MINUTES, RUN, SUMMARY, TRANSCRIPT, ResultFolder
from ..text.dates.meeting_day import meeting_day
from ..text.printing import Say
from ..text.titles import title_in_name
from .reading.read import Found, read_file


def summarize_file(
    transcript: Path, output: Path | None, settings: Settings, say: Say, day: date | None = None
) -> tuple[Summary, Path]:
    """Returns the minutes, and the folder that it wrote them to."""
    path = (transcript / TRANSCRIPT if transcript.is_dir() else transcript).absolute()
    path.stat()  # A missing file should leave no empty folder behind.
    folder = output or (path.parent if path.suffix.lower() == ".json" else path.with_name(f"{path.stem}-minutes"))
    if any(is_same(path, folder / name) for name in (MINUTES, SUMMARY)):
        raise UsageError(f"The minutes would overwrite {path}. Choose another folder with -o.")
    if output:
        check_writable(folder, "output")
    if not (folder / RUN).exists():
        return _summarize_loose(path, folder, settings, say, day), folder
    if not is_same(path, folder / TRANSCRIPT):
        raise UsageError(f"{folder} holds the minutes of its own {TRANSCRIPT}. Choose another folder with -o.")
    if day:
        raise UsageError("This meeting has its date. `nightscribe edit MEETING --date` changes it.")
    summary = apply(meeting_at(folder), Rewrite(), settings, say).result.edition.summary
    assert summary is not None
    return summary, folder


def _summarize_loose(path: Path, folder: Path, settings: Settings, say: Say, day: date | None) -> Summary:
    """Into a folder that holds no delivered result."""
    found = read_file(path, settings.language, say)
    transcript = found.transcript
    refuse_newer(folder / SUMMARY, Summary)
    with own_memory(settings):
        summary = make_minutes(transcript, settings, say)
    dated = {"date": day, "date_from": "user"} if day else _dated(path, found, settings, say)
    facts = {
        "title": found.title or title_in_name(_meeting_name(path)) or summary.title,
        "transcript_sha256": sha256(path.read_bytes()),
    }
    summary = finished(numbered(summary.model_copy(update=dated | facts)))
    folder.mkdir(parents=True, exist_ok=True)
    access = access_for_result([path], folder, settings)
    for note in ResultFolder(folder, access).replace(
        {**_kept(folder, summary, say), **minutes_files(summary, transcript)}
    ):
        say(note)
    return summary


def _dated(path: Path, found: Found, settings: Settings, say: Say) -> dict[str, object]:
    saved = date.fromtimestamp(path.stat().st_mtime)
    if not (written := meeting_day(found.reading.header, _meeting_name(path), found.transcript.language, saved)):
        return {}
    zone = ZoneInfo(settings.timezone) if settings.timezone else None
    day = (written.moment.astimezone(zone) if written.moment.tzinfo else written.moment).date()
    if written.doubt:
        say(f"It is dated {day}. {written.doubt} --date sets another.")
    return {"date": day, "date_from": "container tag" if written.is_from_header else "file name"}


def _kept(folder: Path, new: Summary, say: Say) -> dict[str, bytes | Path | None]:
    """Copies of the minutes that are there, if they are those of another transcript."""
    old = read_if_sound(folder / SUMMARY, Summary)
    if not old or old.transcript_sha256 == new.transcript_sha256:
        return {}
    stems = (f"summary.earlier-{number}" for number in count(1))
    stem = next(stem for stem in stems if not any(folder.glob(f"{stem}.*")))
    say(f"{folder} held the minutes of another transcript. They are kept as {stem}.md and {stem}.json.")
    return {stem + path.suffix: path for path in (folder / SUMMARY, folder / MINUTES) if path.exists()}


def _meeting_name(transcript: Path) -> str:
    if transcript.name != TRANSCRIPT:
        return transcript.stem
    run = read_if_sound(transcript.with_name(RUN), Run)
    return Path(run.source.path).stem if run else ""
