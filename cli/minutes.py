"""Commands for a meeting's minutes: edit them, and export them to send."""

from typing import Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from .console import say
from .options import Config, Meeting, Output


def edit(
    meeting: Meeting,
    item: Annotated[int | None, Argument(help="An item's number, as this command lists them.")] = None,
    text: Annotated[str | None, Option(metavar="WORDS", help="Its new wording, or that of a new item.")] = None,
    section: Annotated[
        str | None, Option(metavar="NAME", help="Where it belongs: overview, decisions, actions or questions.")
    ] = None,
    owner: Annotated[str | None, Option(metavar="NAME", help='Who has to act; "" for nobody.')] = None,
    due: Annotated[str | None, Option(metavar="WHEN", help='Such as 2026-03-20 or "next Friday"; "" for none.')] = None,
    strike: Annotated[bool, Option("--strike", help="Take the item out.")] = False,
    title: Annotated[str | None, Option(metavar="WORDS", help="The meeting's title.")] = None,
    date: Annotated[str | None, Option(metavar="DAY", help="The meeting's day, from which due dates count.")] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the last edit.")] = False,
    output: Output = None,
    config: Config = None,
) -> None:
    """Add, strike or reword an item of the minutes, or set their title or date. It lists the items with their numbers.

    \b
    Example: nightscribe edit standup 4 --owner Ann --due 2026-03-20

    \b
    Example: nightscribe edit standup --section actions --text "Book the hall." --owner Bob
    """
    from ..stages.config.load import load_settings
    from ..stages.export.minutes import Minutes
    from ..stages.meeting.delivered import Delivered
    from ..stages.meeting.earlier import read_edits
    from ..stages.meeting.editing import new_edit
    from ..stages.meeting.find import find_result
    from ..stages.text.printing import printable

    settings = load_settings(config, output=output)
    result = Delivered(find_result(meeting, settings.output), settings, say, summarizes=False)
    typed = {"text": text, "section": section, "owner": owner, "due": due, "title": title}
    is_change = strike or any(given is not None for given in (item, date, *typed.values()))
    if undo and is_change:
        raise UsageError("--undo takes back the last edit, and goes with nothing else.")
    if undo or is_change:
        with result:
            if is_change:
                result.add_edit(new_edit(Minutes(result.minutes(), result.published()), item, strike, date, **typed))
            elif edits := read_edits(result.folder):
                result.edit(edits[:-1])
            else:
                raise UsageError(f"{result.folder.path} has no edit to take back.")
    minutes, number = Minutes(result.minutes(), result.published()), 0
    print("\n".join(map(printable, [minutes.title, *minutes.facts()])))
    for part in map(minutes.part, minutes.sections()):
        print(f"\n{printable(part.title)}")
        for entry in part.entries:
            number += 1
            print(printable(f"{number:4}  {entry}"))


def export(
    meeting: Meeting,
    kind: Annotated[str, Option("--format", metavar="KIND", help="docx (default), html or md.")] = "docx",
    transcript: Annotated[bool, Option("--transcript", help="Add the transcript after the minutes.")] = False,
    output: Output = None,
    config: Config = None,
) -> None:
    """Write a meeting's minutes as one file to send, into its result folder.

    \b
    Example: nightscribe export standup --format html --transcript
    """
    from ..stages.config.load import load_settings
    from ..stages.export.document import WRITERS
    from ..stages.export.minutes import Minutes
    from ..stages.meeting.delivered import Delivered
    from ..stages.meeting.find import find_result
    from ..stages.store.results import EXPORTS
    from ..stages.text.printing import printable

    if (kind := kind.lower()) not in WRITERS:
        raise UsageError(f"There is no format {kind!r}. Choose docx, html or md.")
    settings = load_settings(config, output=output)
    with Delivered(find_result(meeting, settings.output), settings, say, summarizes=False) as result:
        summary = result.minutes()
        document = Minutes(summary, result.published()).document(with_transcript=transcript)
        notes = result.folder.replace({EXPORTS[kind]: WRITERS[kind](document)})
    if summary.possible:
        notes.append(f"{len(summary.possible)} item(s) are unsure. `nightscribe edit` confirms or strikes them.")
    if summary.date_from == "modification time":
        notes.append("The date is the file's, and due dates count from it. `nightscribe edit --date` sets another.")
    for note in notes:
        say(note)
    print(printable(result.folder.path / EXPORTS[kind]))
