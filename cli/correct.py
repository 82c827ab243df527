"""The command that corrects a delivered transcript."""

from typing import Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from .console import say
from .options import Config, Meeting, Output


def correct(
    meeting: Meeting,
    old: Annotated[str | None, Argument(help="The misheard words.")] = None,
    new: Annotated[str | None, Argument(help='What was said; "" removes them.')] = None,
    segment: Annotated[str | None, Option(metavar="ID", help="Only this segment, or a range: 12, 12-15.")] = None,
    at: Annotated[
        str | None, Option(metavar="TIME", help="Only the paragraph at this time, or a range: 3:05, 3:05-4:00.")
    ] = None,
    speaker: Annotated[str | None, Option(metavar="NAME", help="Who speaks that passage.")] = None,
    add_to_glossary: Annotated[bool, Option("--add-to-glossary", help="Also put NEW in your glossary.")] = False,
    for_good: Annotated[
        bool, Option("--for-good", help="Keep no trace of any words that were corrected. It can't be undone.")
    ] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the last correction or renaming.")] = False,
    output: Output = None,
    config: Config = None,
) -> None:
    """Replace misheard words, or give a passage its speaker. With only a meeting, it lists the corrections.

    \b
    Example: nightscribe correct standup "Cooper Netties" Kubernetes --add-to-glossary

    \b
    Example: nightscribe correct standup --at 3:05-4:00 --speaker Ann
    """
    from ..schemas.correction import Erasure
    from ..stages.config.glossary import glossary_place, glossary_with
    from ..stages.config.load import load_settings
    from ..stages.meeting.delivered import Delivered
    from ..stages.meeting.find import find_result
    from ..stages.meeting.for_good import remove_for_good
    from ..stages.meeting.speakers import warn_of_outdated_voices
    from ..stages.meeting.typed import new_corrections
    from ..stages.replay.transcript import describe
    from ..stages.store.files import write_atomic
    from ..stages.store.results import REPORT
    from ..stages.text.printing import one_line, printable

    settings = load_settings(config, output=output)
    result = Delivered(find_result(meeting, settings.output), settings, say)
    is_change = add_to_glossary or any(given is not None for given in (old, speaker, segment, at))
    if undo and (is_change or for_good):
        raise UsageError("--undo takes back the last correction, and goes with nothing else.")
    if not (is_change or undo or for_good):
        print("\n".join(printable(describe(each)) for each in result.corrections()) or "No corrections.")
        return
    if add_to_glossary and not settings.glossary:
        raise UsageError(f"There is no glossary to add to. Make the empty file {glossary_place(settings)}.")
    glossary = glossary_with(settings.glossary, one_line(new or "")) if add_to_glossary and settings.glossary else None
    with result:
        earlier = result.corrections()
        if undo and not earlier:
            raise UsageError(f"{result.folder.path} has no correction to take back.")
        if undo and isinstance(earlier[-1], Erasure):
            raise UsageError("The last correction was for good, and can't be taken back.")
        added = new_corrections(result.transcript(), old, new, speaker, segment, at) if is_change else []
        lines = [f"{describe(each)}: {count} segment(s) changed." for each, count in added]
        if glossary and settings.glossary:
            write_atomic(settings.glossary.resolve(), glossary)
            lines.append(f"It is in the glossary {settings.glossary}.")
        corrections = earlier[:-1] if undo else [*earlier, *(each for each, _ in added)]
        if for_good:
            remove_for_good(result, corrections, say)
        else:
            result.correct(corrections)
    if old is not None and not for_good:
        lines.append(
            f"{REPORT} and the result's JSON still hold the old words, for --undo; an export does not. "
            "--for-good removes them."
        )
    if undo:
        warn_of_outdated_voices(result, say)
    lines += [f"Taken back: {describe(earlier[-1])}."] if undo else []
    print("\n".join(map(printable, [*lines, f"Report: {result.folder.path / REPORT}"])))
