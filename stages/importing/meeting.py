"""Make a full meeting of a transcript from another program."""

import re
import unicodedata
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, date, datetime
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from ...schemas.errors import BadRecordingError, Reason
from ...schemas.language import language_name
from ...schemas.message import Message, sentences
from ...schemas.run import IMPORTED, EngineReport, Run, Seconds, Source, SummaryReport, Usage
from ...schemas.settings import Settings
from ...schemas.state import Entry, Fingerprint, Outcome
from ...schemas.summary import Summary
from ...schemas.transcript import Segment, Transcript
from ..export.people import people
from ..meeting.apply import apply
from ..meeting.changes.items import EditMinutes
from ..meeting.copies import refresh_copy
from ..meeting.find import meeting_at
from ..meeting.publish import publish
from ..minutes.summarize import make_minutes
from ..replay.erasing import original_of, run_without_erased
from ..replay.reading import check_replaceable, read_earlier, read_edition
from ..replay.renewing import renewed
from ..replay.replay import History, Result
from ..store.access import access_for_result
from ..store.companions import file_that_has, files_beside, is_calendar, is_named_as_notes
from ..store.files import check_writable, sha256
from ..store.identity import hash_file, signature
from ..store.ledger import Ledger
from ..store.results import ResultFolder, folder_name
from ..store.source import describe_source
from ..store.whereabouts import find_results, source_of
from ..text.printing import Say, first_few, printable
from .beside import with_companions, with_users_calendar
from .player import Player, add_player, player_of
from .reading.read import NO_HINTS, Found, read_file
from .reading.turns import Hints
from .times import with_lengths

NO_ENGINE = EngineReport(
    name=IMPORTED, model="", model_sha256="", build="wheel", backend="CPU", workers=0, threads=0, flash_attention=False
)
NO_USAGE = Usage(wall_seconds=0, asleep_seconds=0, rtf=0, peak_memory_bytes=0, swap_growth_bytes=0)
MOST_SPEAKERS_NAMED = 12


@dataclass(frozen=True)
class Import:
    """A file that was read, and what the user asked for with it."""

    path: Path
    found: Found
    notes: list[str]
    day: date | None
    hints: Hints
    player: Player | None


def import_transcript(
    path: Path,
    settings: Settings,
    say: Say,
    day: date | None = None,
    hints: Hints = NO_HINTS,
    audio: Path | None = None,
) -> Outcome:
    """Makes a meeting of a transcript, or updates the one that it made before. The caller refreshes the index."""
    path, notes = path.absolute(), []
    check_writable(settings.output, "output")
    signature(path)  # Reading a pipe would never end.
    if is_named_as_notes(path.name) and (main := file_that_has(path)):
        message = Message(
            "These are notes, which {} takes along. `nightscribe note --meeting` adds them later.", printable(main.name)
        )
        return Outcome(
            source=printable(path), status="complete", reason=Reason.DONE_BEFORE, message=message, skipped=True
        )
    found = read_file(path, settings.language, notes.append, hints)
    if not found.transcript.segments:
        raise BadRecordingError(Message("{} holds no words. Check that it was saved whole.", path))
    with player_of(audio.absolute(), found.transcript, settings) if audio else nullcontext() as player:
        place, told = _make_or_update(Import(path, found, notes, day, hints, player), settings, say)
        if player:
            told += add_player(player, place, path, settings, say)
    if player and found.reading.has_clock_times:
        told.append("Its times count from the first turn, so the player is off by any time before that.")
    facts = {"source": printable(path), "status": found.transcript.status, "folder": place}
    if not told:
        return Outcome(**facts, reason=Reason.DONE_BEFORE, message=Message("Already imported."), skipped=True)
    return Outcome(**facts, reason=Reason.PROCESSED, message=sentences(told))


def _make_or_update(asked: Import, settings: Settings, say: Say) -> tuple[Path, list[str]]:
    """Returns the meeting's folder, and what the user should be told, which is nothing if it was there before."""
    path, day, ledger = asked.path, asked.day, Ledger(settings.output)
    fingerprint, spellings = hash_file(path), _spellings(asked.found.text)
    meeting_id = _known_id([fingerprint.sha256, *spellings], ledger) or fingerprint.sha256
    entry = ledger.get(meeting_id)
    place = find_results(ledger.output, [entry] if entry else []).get(meeting_id)
    is_whole = bool(place and ResultFolder(place).is_whole() and source_of(place))
    place, told = place or ledger.output / folder_name(path, meeting_id), []
    if day and is_whole and (summary := read_edition(place).summary) and not _is_dated(summary, day):
        apply(meeting_at(place), EditMinutes(date=str(day)), settings, say)
        told = [f"Its date is now {day}."]
    with ledger.claim(meeting_id):
        is_as_before = entry and settings.language in (None, entry.settings.get("language")) and asked.hints == NO_HINTS
        if not (is_whole and is_as_before):
            source, origin = _source(asked, fingerprint, settings.timezone)
            source = source.model_copy(update={"sha256": meeting_id, "title": asked.found.title or source.title})
            if (is_whole or not day) and (earlier := source_of(place)):
                source, origin = earlier, Message("as before.")
            inputs = [path, *([asked.player.source] if asked.player else [])]
            folder = ResultFolder(place, access_for_result(inputs, ledger.output, settings))
            told = _deliver(asked, source, origin, folder, settings, say)
        for other in {fingerprint.sha256, spellings[0]} - {meeting_id}:
            facts = {"source_uri": path.as_uri(), "size": fingerprint.signature.size, "replaced_by": meeting_id}
            ledger.update(other, status="superseded", reason="It holds the same text as another file.", **facts)
    return place, told


def _source(asked: Import, fingerprint: Fingerprint, zone: str | None) -> tuple[Source, str]:
    """Also returns where its date comes from, in words."""
    path, reading, language = asked.path, asked.found.reading, asked.found.transcript.language
    if asked.day:
        return describe_source(path, fingerprint, zone, language, f"{asked.day}T00:00")[0], "as given."
    source, doubt = describe_source(path, fingerprint, zone, language, header=reading.header)
    origin = Message("from its header.") if source.recorded_at_from == "container tag" else Message("from its name.")
    if source.recorded_at_from == "modification time" and (player := asked.player):
        own, doubt = describe_source(player.source, player.fingerprint, zone, language, player.creation_tag)
        if own.recorded_at_from != "modification time":
            source = source.model_copy(update=own.model_dump(include={"recorded_at", "recorded_at_from"}))
            origin = "from its recording."
    if source.recorded_at_from == "modification time":
        source, _ = describe_source(path, fingerprint, zone, language, reading.made_at)
        origin = (
            Message("when it was last saved.")
            if source.recorded_at_from == "modification time"
            else Message("when it was transcribed.")
        )
        doubt = Message("It names no day of the meeting.")
    return source, Message("{} {} --date sets another.", origin, doubt) if doubt else origin


def _is_dated(summary: Summary, day: date) -> bool:
    return summary.date == day and summary.date_from != "modification time"


def _spellings(text: str) -> list[str]:
    """The hashes of this text as editors save it: with either line ending, and with or without a byte order mark."""
    lines = [line.rstrip() for line in unicodedata.normalize("NFC", text).strip().splitlines()]
    plain = "".join(f"{line}\n" for line in lines)
    # Each import notes the first hash. The others find a meeting that release 0.2.0 imported.
    texts = [plain, *(re.sub(r"\r?\n", end, text) for end in ("\n", "\r\n"))]
    return [sha256(each.encode(encoding, "replace")) for each in texts for encoding in ("utf-8", "utf-8-sig")]


def _known_id(hashes: list[str], ledger: Ledger) -> str | None:
    """The meeting that was imported from a file with one of these hashes. One that it only named is another."""
    for entry in filter(None, map(ledger.get, hashes)):
        meeting = ledger.get(entry.replaced_by) if entry.replaced_by else entry
        if meeting and meeting.folder and meeting.settings.keys() <= {"language"}:  # A recording has more of them.
            return meeting.sha256
    return None


def _deliver(
    asked: Import, source: Source, origin: str, folder: ResultFolder, settings: Settings, say: Say
) -> list[str]:
    """Returns what the user should be told."""
    check_replaceable(folder.path)
    timed, earlier, notes = with_lengths(asked.found.transcript), read_earlier(folder.path), asked.notes
    if earlier.written and asked.hints == NO_HINTS:  # Only the language is new, and earlier flags still hold.
        timed = earlier.heard.model_copy(update={"language": timed.language})
    if estimated := sum(each.has_estimated_time for each in _starts_of_turns(timed)):
        notes = [
            *notes,
            Message("It gives no time for {} turn(s). Their times are estimates, and are shown with ~.", estimated),
        ]
    history = History(original_of(timed, earlier.log), None, earlier.log)
    transcript = history.edition.transcript
    summary = make_minutes(transcript, settings, say)
    written, more_notes = renewed(summary, history, earlier, source)
    run = Run(
        status=transcript.status,
        source=source,
        settings={"language": settings.language},
        versions={"nightscribe": version("nightscribe")},
        engine=NO_ENGINE,
        seconds=Seconds(transcribed=0, skipped=transcript.duration_ms / 1000, failed=0),
        stage_seconds={},
        usage=NO_USAGE,
        notes=notes,
        summary=SummaryReport.on(summary),
        chunks=[],
    )
    result, now = Result(history.heard, written, history.log, run_without_erased(run, history.log)), datetime.now(UTC)
    entry = Entry(
        sha256=source.sha256, source_uri=asked.path.as_uri(), size=source.size, updated_at=now, delivered_at=now
    )
    if not earlier.written:
        own = [path for path in files_beside(asked.path) if is_calendar(path) or is_named_as_notes(path.name)]
        result = with_companions(own, result, settings, more_notes.append)
        result = with_users_calendar(own, result, settings, more_notes.append)
    notes = [*notes, *more_notes, *publish(result, folder, entry, settings.home)]
    notes += refresh_copy(folder.path, result, settings)
    return [
        _understood(transcript),
        Message("It is dated {}, {}", (result.edition.summary or written).date, origin),
        *notes,
    ]


def _understood(transcript: Transcript) -> str:
    names, turns = [person.name for person in people(transcript)], _starts_of_turns(transcript)
    language = Message(" in {}", language_name(transcript.language.partition("-")[0])) if transcript.language else ""
    if not names:
        return Message("{} turns{}, with no speakers.", len(turns), language)
    unnamed = sum(not each.speaker for each in turns)
    rest = Message(", and {} with no speaker", unnamed) if unnamed else ""
    return Message("{} turns{} by {}{}.", len(turns) - unnamed, language, first_few(names, MOST_SPEAKERS_NAMED), rest)


def _starts_of_turns(transcript: Transcript) -> list[Segment]:
    """A turn lasts until another speaks. Where nobody else is named, each segment is one."""
    if len({each.speaker for each in transcript.spoken}) < 2:
        return transcript.spoken
    return [next(turn) for _, turn in groupby(transcript.spoken, lambda each: each.speaker or each.id)]
