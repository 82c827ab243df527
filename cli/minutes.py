"""Commands for a meeting's minutes: edit them, export them to send, and read them aloud."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..schemas.errors import NightscribeError, UsageError
from ..stages.config.load import load_settings, read_template
from ..stages.store.results import EXPORTS
from ..stages.text.printing import printable
from .console import print_json, say
from .options import AsJson, Config, Meeting, ModelName, Output

IN_PART = 3


def edit(
    meeting: Meeting,
    item: Annotated[int | None, Argument(help="An item's number, as this command lists them.")] = None,
    text: Annotated[str | None, Option(metavar="WORDS", help="Its new wording, or that of a new item.")] = None,
    section: Annotated[
        str | None, Option(metavar="NAME", help="Where it belongs: overview, decisions, actions, questions or notes.")
    ] = None,
    owner: Annotated[str | None, Option(metavar="NAME", help='Who has to act; "" for nobody.')] = None,
    due: Annotated[str | None, Option(metavar="WHEN", help='Such as 2026-03-20 or "next Friday"; "" for none.')] = None,
    strike: Annotated[bool, Option("--strike", help="Take the item out.")] = False,
    title: Annotated[str | None, Option(metavar="WORDS", help="The meeting's title.")] = None,
    date: Annotated[str | None, Option(metavar="DAY", help="The meeting's day, from which due dates count.")] = None,
    series: Annotated[str | None, Option(metavar="NAME", help='Its series; "" lets the title say.')] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the last edit.")] = False,
    rewrite: Annotated[bool, Option("--rewrite", help="Write the minutes again. Your edits stay.")] = False,
    output: Output = None,
    config: Config = None,
) -> None:
    """Add, strike or reword an item of the minutes, or set their title, date or series. It lists the items.

    \b
    Example: nightscribe edit standup 4 --owner Ann --due 2026-03-20

    \b
    Example: nightscribe edit standup --section actions --text "Book the hall." --owner Bob
    """
    from ..stages.meeting.apply import apply, read_minutes
    from ..stages.meeting.changes.items import EditMinutes
    from ..stages.meeting.changes.undo import Undo
    from ..stages.meeting.find import find

    settings = load_settings(config, output=output)
    found = find(settings.output, meeting)
    change = EditMinutes(
        item=item,
        strikes=strike,
        text=text,
        section=section,
        owner=owner,
        due=due,
        title=title,
        date=date,
        series=series,
    )
    is_change = change != EditMinutes()
    if [is_change, undo, rewrite].count(True) > 1:
        raise UsageError("--undo and --rewrite go with nothing else.")
    if rewrite:
        from ..stages.meeting.changes.remaking import Rewrite  # Imports the summarizer.

        apply(found, Rewrite(), settings, say)
    elif undo or is_change:
        for line in apply(found, Undo(among="edit") if undo else change, settings, say).done:
            say(line)
    minutes = read_minutes(found.folder)
    print("\n".join(map(printable, [minutes.title, *minutes.facts()])))
    if minutes.summary.series:
        print(printable(f"Series: {minutes.summary.series}"))
    for shown in minutes.own_sections():
        print(f"\n{printable(shown.title)}")
        for each in shown.in_reading_order:
            print(printable(f"{each.id:4}  {minutes.entry(each)}"))


def export(
    meeting: Meeting,
    kind: Annotated[
        str | None, Option("--format", metavar="KIND", help="docx (default), html, md, or eml for a mail draft.")
    ] = None,
    to: Annotated[
        Path | None, Option(metavar="PATH", help="A file or folder. Default: its result folder.", readable=False)
    ] = None,
    transcript: Annotated[bool, Option("--transcript", help="Add the transcript after the minutes.")] = False,
    output: Output = None,
    config: Config = None,
) -> None:
    """Write a meeting's minutes as one file to send.

    \b
    Example: nightscribe export standup --format html --transcript
    """
    from ..stages.export.sending import WRITERS, before_sending, document_to_send
    from ..stages.meeting.apply import holding, read_minutes
    from ..stages.meeting.copies import export_to, file_stem
    from ..stages.meeting.find import find

    ending = to.suffix.lower().removeprefix(".") if to and not to.is_dir() else ""
    if (kind := (kind or ending or "docx").lower()) not in WRITERS:
        raise UsageError(f"There is no format {kind!r}. Choose docx, html, md or eml.")
    if ending in WRITERS and ending != kind:
        raise UsageError(
            f"A file that ends in .{ending} would not open as {kind}. Name it .{kind}, or leave --format out."
        )
    settings = load_settings(config, output=output)
    with holding(found := find(settings.output, meeting), say) as folder:
        minutes = read_minutes(folder.path)
        content = WRITERS[kind](document_to_send(minutes, read_template(settings.minutes_template), transcript))
        if to:
            target, notes = to.expanduser(), []
            target = target / f"{file_stem(minutes.summary)}.{kind}" if target.is_dir() else target
            export_to(target, content, folder.path, found.id, settings)
        else:
            target, notes = folder.path / EXPORTS[kind], folder.replace({EXPORTS[kind]: content})
    for note in notes + before_sending(minutes):
        say(note)
    print(printable(target))


def speak(
    meeting: Annotated[str | None, Argument(help="A meeting. Default: those of the latest digest.")] = None,
    output: Output = None,
    model: ModelName = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Read minutes aloud into an MP3 file, and check it by listening back.

    \b
    Example: nightscribe speak standup
    """
    from ..stages.meeting.find import find
    from ..stages.run.speaking import INSTALL, has_extra, speak_digest, speak_meeting
    from ..stages.run.workbench import Workbench
    from .progress import ConsoleProgress

    if not has_extra():
        raise UsageError(INSTALL)
    settings = load_settings(config, output=output, model=model)
    with Workbench(settings, ConsoleProgress()) as workbench:
        spoken = speak_meeting(find(settings.output, meeting), workbench) if meeting else speak_digest(workbench)
    if spoken is None:
        raise NightscribeError("The latest digest holds no meeting that can be read. Name a meeting.")
    for line in spoken.left_out:
        say(f"Left out: {line}")
    if as_json:
        print_json(asdict(spoken))
    else:
        times = ", ".join(f"{name} {seconds:g} s" for name, seconds in spoken.seconds.items())
        print(f"{printable(spoken.path)}: {spoken.audio_seconds:g} s of audio ({times}).")
        print(
            f"{spoken.words_heard_again} of {spoken.words} words were heard again; "
            f"{spoken.retried} of {spoken.sentences} sentences were retried."
        )
    raise Exit(IN_PART if spoken.left_out else 0)
