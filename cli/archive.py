"""Commands for all meetings together: bring old ones in, search, ask, follow actions, and forget one."""

import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Abort, Argument, Option, confirm

from ..schemas.errors import NightscribeError, UsageError
from ..schemas.state import Outcome
from ..stages.config.load import load_settings
from ..stages.inbox.timetable import zone
from ..stages.system.cures import explain_any
from ..stages.text.dates.periods import read_day
from ..stages.text.printing import clock, printable
from .console import print_json, say
from .options import AsJson, Config, Meeting, Output

if TYPE_CHECKING:
    from ..stages.archive.actions import Action


def import_(
    files: Annotated[list[Path], Argument(help="Subtitles, Word, Markdown, text or JSON.", readable=False)],
    output: Output = None,
    language: Annotated[str | None, Option(metavar="TAG", help="Default: guessed from the text.")] = None,
    date: Annotated[str | None, Option(metavar="DAY", help="Default: from the file's header or name.")] = None,
    audio: Annotated[Path | None, Option(metavar="FILE", help="Its recording, for the player.", readable=False)] = None,
    times: Annotated[
        str | None, Option(metavar="KIND", help="clock (times of day) or elapsed. Default: told from the times.")
    ] = None,
    speaker: Annotated[list[str] | None, Option(metavar="LABEL", help="A label that is a speaker.")] = None,
    not_speaker: Annotated[list[str] | None, Option(metavar="LABEL", help="A label that is speech.")] = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Make meetings of transcripts from Teams, Zoom, Meet and other programs.

    \b
    Example: nightscribe import old-meetings/*.vtt

    \b
    Example: nightscribe import call.docx --audio call.mp4
    """
    from ..stages.archive.vectors import index_delivery
    from ..stages.importing.meeting import import_transcript
    from ..stages.importing.reading.turns import Hints
    from ..stages.models.chat.choice import own_memory
    from .progress import ConsoleProgress

    if audio and len(files) > 1:
        raise UsageError("--audio goes with one transcript. Import each with its own recording.")
    if times not in (None, "clock", "elapsed"):
        raise UsageError(f"--times is clock or elapsed, not {times!r}.")
    hints = Hints(times, tuple(speaker or ()), tuple(not_speaker or ()))
    settings, day = load_settings(config, output=output, language=language), None if date is None else read_day(date)
    # The setting is about recordings, and these files may come from anywhere.
    settings = settings if language else settings.model_copy(update={"language": None})
    progress, folders = ConsoleProgress(as_json), []
    for file in files:
        try:
            with own_memory(settings):
                outcome = import_transcript(file, settings, say, day, hints, audio)
        except UsageError:
            raise
        except Exception as error:  # One file must not stop the others.
            failure = explain_any(error, settings.home)
            message = printable(failure).removeprefix(f"{printable(file.absolute())} ")
            outcome = Outcome(source=printable(file), status="failed", reason=failure.reason, message=message)
        progress.finish(outcome)
        folders += [outcome.folder] if outcome.folder else []
    if folders:
        index_delivery(folders, settings, say)
    progress.exit()


def search(
    words: Annotated[list[str], Argument(help="A passage must hold all of them.")],
    output: Output = None,
    since: Annotated[str | None, Option(metavar="DATE", help="The first day, month or year, such as 2026-03.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="The last day, month or year.")] = None,
    speaker: Annotated[str | None, Option(metavar="NAME", help="Only what this person said, or has to do.")] = None,
    section: Annotated[
        str | None, Option(metavar="NAME", help="Only decisions, actions, questions, overview, topics or speech.")
    ] = None,
    limit: Annotated[int, Option(metavar="N", help="The most passages to show.", min=1)] = 50,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Find words in the speech and minutes of all meetings.

    \b
    Example: nightscribe search budget hotel --since 2026-03 --speaker Ann
    """
    from ..stages.archive.search import Query, search

    settings = load_settings(config, output=output)
    hits, total = search(Query(words, speaker, since, until, limit, section), settings.output, settings.home, say)
    if as_json:
        print_json([asdict(hit) for hit in hits])
    for folder, own in groupby([] if as_json else hits, lambda hit: hit.folder):
        first, *rest = own
        print(f"{(first.recorded_at or '')[:10]}  {printable(first.meeting)}  ({folder})")
        for hit in (first, *rest):
            place = f"#{hit.segment_id}" if hit.kind == "speech" else hit.kind
            time, who = clock(hit.start_ms, hit.is_time_estimated), f"{hit.speaker}: " if hit.speaker else ""
            print(printable(f"  {time}  {place:9}  {who}{hit.text}"))
    if total > len(hits):
        say(f"{total - len(hits)} more; --limit shows them.")
    elif not hits and not as_json:
        say(f"Nothing found in {settings.output}.{'' if output else ' To search another folder, add -o.'}")


def ask(
    question: Annotated[list[str], Argument(help="In any language. It may name a speaker or a time.")],
    output: Output = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Find the passages that answer a question. A language model also writes a short, checked answer.

    \b
    Example: nightscribe ask "What did we decide about the payment vendor last month?"
    """
    from ..stages.archive.asking.ask import ask as find_answer

    settings = load_settings(config, output=output)
    reply = find_answer(" ".join(question), settings, datetime.now(zone(settings)).date(), say)
    if as_json:
        print_json(asdict(reply))
        return
    if reply.answer:
        print(printable(reply.answer), end="\n\n" if reply.sources else "\n")
    for number, source in enumerate(reply.sources, 1):
        facts = [
            (source.recorded_at or "")[:10],
            source.title or source.meeting,
            clock(source.start_ms, source.is_time_estimated),
        ]
        remark = "  (a later decision replaces this)" if source.replaced else ""
        lines = [f"[{number}] {'  '.join(facts)}{remark}", *source.turns, source.link]
        print("\n    ".join(map(printable, lines)), end="\n\n")


def actions(
    owner: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    show_all: Annotated[bool, Option("--all", help="Also those that are done.")] = False,
    done: Annotated[list[str] | None, Option(metavar="ID", help="Mark this one as done.")] = None,
    reopen: Annotated[list[str] | None, Option(metavar="ID", help="Take that mark off again.")] = None,
    kind: Annotated[str | None, Option("--format", metavar="KIND", help="Print csv, or ics for a calendar.")] = None,
    output: Output = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """List what was promised in all meetings, overdue first, or mark an action as done.

    \b
    Example: nightscribe actions --owner Ann --format csv
    """
    from ..stages.archive.actions import list_actions, to_csv, to_icalendar

    writers = {"csv": to_csv, "ics": to_icalendar}
    if kind and (as_json or kind.lower() not in writers):
        raise UsageError("Choose one of --format csv, --format ics and --json.")
    settings = load_settings(config, output=output)
    for ids, is_done in ((done, True), (reopen, False)):
        for typed in ids or []:
            from ..stages.meeting.ticking import tick  # Imports jinja2, which a list does not need.

            say(" ".join(tick(typed, is_done, settings, say).done))
    found = list_actions(settings, datetime.now(zone(settings)).date(), say, owner)
    found = [action for action in found if show_all or not action.done]
    if as_json:
        print_json([asdict(action) for action in found])
    elif kind:
        sys.stdout.buffer.write(writers[kind.lower()](found))
    elif not (done or reopen):
        _print_actions(found)


def _print_actions(found: "list[Action]") -> None:

    def heading(action: "Action") -> str:
        state = "Done: " if action.done else "Overdue: " if action.overdue else ""
        return state + (action.owner or "No owner")

    for title, own in groupby(found, heading):
        print(printable(title))
        for action in own:
            due = f" Due: {action.due}" if action.due and not action.due_date else ""
            time = clock(action.start_ms, action.is_time_estimated)
            source = f"{(action.recorded_at or '')[:10]}, {action.meeting}, {time}"
            print(printable(f"  {action.id:13} {action.due_date or '':10}  {action.text}{due}"))
            print(printable(f"{'':28}{source}  {action.link}"))
    say("`nightscribe actions --done ID` ticks one off." if found else "There are no open actions.")


def forget(
    meeting: Meeting,
    yes: Annotated[bool, Option("--yes", help="Don't ask first. It needs the whole name, the id or the path.")] = False,
    output: Output = None,
    config: Config = None,
) -> None:
    """Remove all that nightscribe holds of a meeting. It can't be undone.

    \b
    Example: nightscribe forget "job interview"
    """
    from ..stages.meeting.find import find
    from ..stages.meeting.forget import forget as remove

    settings = load_settings(config, output=output)
    found = find(settings.output, meeting, exact=yes, needs_result=False)
    what = printable(
        " and ".join(map(str, [found.folder, *found.conflict_copies] if found.has_result else [found.source]))
    )
    with suppress(Abort):  # There is nobody to answer.
        yes = yes or confirm(f"Remove {what}, and every trace of the meeting? Your own files stay.", err=True)
    if not yes:
        raise NightscribeError("Nothing was removed. Answer y, or add --yes.")
    removed, left = remove(found, settings, say)
    print("\n  ".join(map(printable, ["Removed:", *removed])))
    print("\n  ".join(map(printable, ["Not removed:", *left])))
