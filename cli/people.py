"""Commands about who spoke: a meeting's speakers, and the voices that are remembered."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from ..stages.config.load import load_settings
from ..stages.store.home import voiceprints
from ..stages.text.printing import clock, one_line, printable
from .console import print_json, say
from .options import AsJson, Config, Meeting, Output

if TYPE_CHECKING:
    from ..stages.export.people import Person

WHY = {"voice": "the voice is like a remembered one", "introduction": "they seem to say so"}


def speakers(
    meeting: Meeting,
    names: Annotated[
        list[str] | None, Argument(help="OLD=NEW. A number is short for that speaker, so 3=1 merges two.")
    ] = None,
    remember: Annotated[bool, Option("--remember", help="Keep these voices, to name them in later meetings.")] = False,
    count: Annotated[
        str | None, Option(metavar="N", help="Tell the voices apart again, as N people or with auto.")
    ] = None,
    output: Output = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """List, name, merge or recount a meeting's speakers. Nothing is transcribed again.

    \b
    Example: nightscribe speakers standup 1=Ann "Speaker 2=Bob Lee" --remember

    \b
    Example: nightscribe speakers standup --count 4
    """
    from ..stages.export.people import people
    from ..stages.meeting.apply import apply
    from ..stages.meeting.changes.speakers import Name, Remember
    from ..stages.meeting.find import find
    from ..stages.replay.reading import read_result

    if count is not None and (names or remember):
        raise UsageError("--count changes who is who. Give it alone, and the names after you have seen its result.")
    settings = load_settings(config, output=output)
    found = find(settings.output, meeting)
    if count is not None:
        from ..stages.meeting.changes.remaking import Recount  # Imports the summarizer.

        result = apply(found, Recount(count=count), settings, say).result
    elif names or remember:
        result = apply(found, Name.from_pairs(names, remember) if names else Remember(), settings, say).result
    else:
        result = read_result(found.folder)
    known = people(result.edition.transcript)
    if as_json:
        print_json([_row(person) for person in known])
        return
    for line in (line for person in known for line in _lines(person)):
        print(printable(line))
    attendees = result.edition.summary.attendees if result.edition.summary else []
    if unplaced := [name for name in attendees if name not in {person.name for person in known}]:
        print(printable(f"Its calendar entry also names: {', '.join(unplaced)}"))
    if not known:
        print(
            "No speakers. `--count auto` tells the voices apart, and `nightscribe correct --speaker` names a passage's."
        )


def _row(person: "Person") -> dict[str, object]:
    return {
        "speaker": person.name,
        "ids": [speaker.id for speaker in person.speakers],
        "named_by": person.named_by,
        "suggested": person.suggestion and person.suggestion.suggested,
        "speaking_ms": person.speaking_ms,
        "start_ms": person.segments[0].start_ms,
        "first_words": person.segments[0].text,
        "line": person.telling_line.text,
        "line_ms": person.telling_line.start_ms,
    }


def _lines(person: "Person") -> list[str]:

    labels = [speaker.label for speaker in person.speakers if speaker.label != person.name]
    remarks = ", ".join([*labels, "recognised by voice"] if person.named_by == "voice" else labels)
    lines = [f"{person.name}{f' ({remarks})' if remarks else ''}: speaks for {clock(person.speaking_ms)}"]
    lines.append(
        f"  {clock(person.telling_line.start_ms, person.telling_line.has_estimated_time)}  {person.telling_line.text}"
    )
    if speaker := person.suggestion:
        lines.append(f"  Perhaps {speaker.suggested}: {WHY[speaker.suggested_by or 'voice']}.")
    return lines


def voices(
    forget: Annotated[str | None, Option(metavar="NAME", help="Delete this person's voiceprints.")] = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """List the remembered voices, or forget one.

    \b
    Example: nightscribe voices --forget Ann
    """
    from ..stages.speakers import remembered

    home = load_settings(config).home
    if forget is not None:
        remembered.forget(one_line(forget), home)
        say(f"{printable(forget)}'s voice is forgotten. Meetings that were delivered keep the name.")
    kept = sorted(voiceprints(home).values(), key=lambda each: (each.name, each.kept_at))
    if as_json:
        print_json([each.model_dump(mode="json", include={"name", "heard_ms", "kept_at"}) for each in kept])
    elif forget is None:
        for each in kept:
            print(
                printable(
                    f"{each.name}: {each.heard_ms // 1000} s of speech, kept on {each.kept_at.astimezone():%Y-%m-%d}"
                )
            )
        if not kept:
            print("No voice is remembered. `nightscribe speakers MEETING 1=NAME --remember` keeps one.")
