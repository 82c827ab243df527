"""Commands on all meetings: search, ask and forget."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from itertools import groupby
from typing import Annotated

from typer import Abort, Argument, Option, confirm

from ..schemas.errors import NightscribeError
from ..stages.config.load import load_settings
from ..stages.inbox.timetable import zone
from ..stages.text.printing import clock, printable
from .console import print_json, say
from .options import AsJson, Config, Meeting, OneMeeting, Output, Series, Since, Until


def search(
    words: Annotated[list[str], Argument(help="A passage must hold all of them.")],
    output: Output = None,
    series: Series = None,
    meeting: OneMeeting = None,
    since: Since = None,
    until: Until = None,
    speaker: Annotated[str | None, Option(metavar="NAME", help="Only what this person said, or has to do.")] = None,
    section: Annotated[
        str | None,
        Option(metavar="NAME", help="Only decisions, actions, questions, overview, topics, notes, title or speech."),
    ] = None,
    limit: Annotated[int, Option(metavar="N", help="The most passages to show.", min=1)] = 50,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Find words in the speech, minutes and titles of all meetings, and in your notes.

    \b
    Example: nightscribe search budget hotel --since 2026-03 --speaker Ann
    """
    from ..stages.archive.search import Query, search
    from ..stages.meeting.find import scope_of

    settings = load_settings(config, output=output)
    scope = scope_of(settings.output, series, meeting, since, until)
    hits, total = search(Query(words, speaker, scope, limit, section), settings.output, settings.home, say)
    if as_json:
        print_json([asdict(hit) for hit in hits])
    for folder, own in groupby([] if as_json else hits, lambda hit: hit.folder):
        first, *rest = own
        print(
            f"{(first.recorded_at or '')[:10]}  {printable(first.meeting)}  "
            f"({'your note' if first.is_loose_note else folder})"
        )
        for hit in (first, *rest):
            place = f"#{hit.segment_id}" if hit.kind == "speech" else hit.kind
            time, who = clock(hit.start_ms, hit.is_time_estimated), f"{hit.speaker}: " if hit.speaker else ""
            time = time if hit.segment_id is not None else " " * len(time)
            print(printable(f"  {time}  {place:9}  {who}{hit.text}"))
    if total > len(hits):
        say(f"{total - len(hits)} more; --limit shows them.")
    elif not hits and not as_json:
        say(f"Nothing found in {settings.output}.{'' if output else ' To search another folder, add -o.'}")


def ask(
    question: Annotated[list[str], Argument(help="In any language. It may name a speaker or a time.")],
    output: Output = None,
    series: Series = None,
    meeting: OneMeeting = None,
    since: Since = None,
    until: Until = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Find the passages that answer a question. A language model also writes a short, checked answer.

    \b
    Example: nightscribe ask "What did we decide about the payment vendor last month?"
    """
    from ..stages.archive.asking.ask import ask as find_answer
    from ..stages.meeting.find import scope_of

    settings = load_settings(config, output=output)
    scope = scope_of(settings.output, series, meeting, since, until)
    reply = find_answer(" ".join(question), settings, datetime.now(zone(settings)).date(), say, scope)
    if as_json:
        print_json(asdict(reply))
        return
    if reply.answer:
        print(printable(reply.answer), end="\n\n" if reply.sources else "\n")
    for number, source in enumerate(reply.sources, 1):
        facts = [
            (source.recorded_at or "")[:10],
            source.title or source.meeting,
            source.segment_id is not None and clock(source.start_ms, source.is_time_estimated),
            source.kind == "note" and "(your note)",
            source.replaced and "(a later decision replaces this)",
            source.is_earlier and not source.replaced and "(earlier; see the later word above)",
        ]
        lines = [f"[{number}] {'  '.join(filter(None, facts))}", *source.turns, source.link]
        print("\n    ".join(map(printable, lines)), end="\n\n")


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
