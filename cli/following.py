"""Commands for what carries on between meetings: actions, briefs and notes."""

import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from ..stages.config.load import load_settings
from ..stages.inbox.timetable import zone
from .console import print_json, print_table, say
from .options import AsJson, Config, OneMeeting, Output, Series, Since, Until

if TYPE_CHECKING:
    from ..stages.archive.following.actions import Action


def actions(
    owner: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    series: Series = None,
    meeting: OneMeeting = None,
    since: Since = None,
    until: Until = None,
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
    from ..stages.archive.following.actions import list_actions
    from ..stages.archive.following.files import to_csv, to_icalendar
    from ..stages.meeting.find import scope_of

    writers = {"csv": to_csv, "ics": to_icalendar}
    if kind and (as_json or kind.lower() not in writers):
        raise UsageError("Choose one of --format csv, --format ics and --json.")
    settings = load_settings(config, output=output)
    scope = scope_of(settings.output, series, meeting, since, until)
    for ids, is_done in ((done, True), (reopen, False)):
        for typed in ids or []:
            from ..stages.meeting.ticking import tick  # Imports jinja2, which a list does not need.

            say(" ".join(tick(typed, is_done, settings, say).done))
    found = list_actions(settings, datetime.now(zone(settings)).date(), say, owner, scope)
    found = [action for action in found if show_all or not action.done]
    if as_json:
        print_json([asdict(action) for action in found])
    elif kind:
        sys.stdout.buffer.write(content := writers[kind.lower()](found))
        if not content:
            say("No action has a calendar day, and a calendar with no entry is invalid. Nothing was written.")
        elif kind.lower() == "ics" and (undated := sum(not action.due_date for action in found)):
            say(f"{undated} action(s) have no calendar day, and are left out.")
    elif not (done or reopen):
        _print_actions(found)


def _print_actions(found: "list[Action]") -> None:
    from ..stages.archive.following.brief_page import mention_in_words

    rows = []
    for action in found:
        state = "done" if action.done else "overdue" if action.overdue else ""
        age = "" if action.age_days is None else f"{action.age_days} d"
        text = f"{action.text} (Due: {action.due})" if action.due and not action.due_date else action.text
        day = (action.recorded_at or "")[:10]
        rows.append([action.id, action.owner or "-", action.due_date or "", state, day, age, text])
        rows += [[*[""] * 6, f"↳ {mention_in_words(each, str)}"] for each in action.later if not action.done]
    if rows:
        print_table(["ID", "OWNER", "DUE", "", "PROMISED", "AGE", "ACTION"], rows)
    say("`nightscribe actions --done ID` ticks one off." if found else "There are no open actions.")


def brief(
    series: Annotated[str, Argument(help="Its name, a part of that, or the title of one of its meetings.")],
    output: Output = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Print the page to read before a recurring meeting: decisions, changes, open actions and questions.

    \b
    Example: nightscribe brief "weekly sync"
    """
    from ..stages.archive.following.brief import make_brief
    from ..stages.archive.following.brief_page import to_document
    from ..stages.export.document import to_markdown

    settings = load_settings(config, output=output)
    found = make_brief(series, settings, datetime.now(zone(settings)).date(), say)
    if as_json:
        print_json(asdict(found))
    else:
        print(to_markdown(to_document(found)), end="")


def note(
    words: Annotated[list[str] | None, Argument(metavar="[TEXT]", help="Without it, the notes are listed.")] = None,
    meeting: Annotated[str | None, Option(metavar="NAME", help="The meeting that it belongs to.")] = None,
    file: Annotated[Path | None, Option(metavar="PATH", help="Take the text from this file.", readable=False)] = None,
    change: Annotated[str | None, Option(metavar="ID", help="Give this note the text.")] = None,
    forget: Annotated[str | None, Option(metavar="ID", help="Remove this note for good.")] = None,
    output: Output = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Keep an idea of your own, or add notes or an agenda to a meeting. `search` and `ask` find them.

    \b
    Example: nightscribe note "Ask the landlord about a second key."

    \b
    Example: nightscribe note --meeting standup --file agenda.md
    """
    from ..stages.importing.reading.read import text_of
    from ..stages.meeting import noting

    settings, text = load_settings(config, output=output), " ".join(words) if words else None
    if file and text is not None:
        raise UsageError("Give a text or --file, not both.")
    text = text_of(file, say) if file else text
    if (forget and (text is not None or change)) or (change and text is None):
        raise UsageError("--change needs the note's new text, and --forget goes with nothing else.")
    if forget:
        noting.forget_note(forget, settings, say)
        say(f"Note {forget} is forgotten.")
        return
    if text is None:
        notes = noting.list_notes(meeting, settings, say)
    elif change:
        notes = noting.change_note(change, text, settings, say)
    else:
        notes = noting.add_notes(text, meeting, file.name if file else "", datetime.now(zone(settings)), settings, say)
    if as_json:
        print_json([asdict(each) for each in notes])
    elif notes:
        print_table(
            ["ID", "DATE", "MEETING", "NOTE"], [[each.id, each.date, each.meeting or "", each.text] for each in notes]
        )
    elif text is None:
        say("There are no notes. `nightscribe note TEXT` keeps one.")


def mcp(output: Output = None, config: Config = None) -> None:
    """Let an assistant search and read your meetings, over the Model Context Protocol. It changes nothing.

    \b
    Example: nightscribe mcp -o ~/nightscribe/results
    """
    from ..stages.assistant.server import serve

    serve(load_settings(config, output=output))
