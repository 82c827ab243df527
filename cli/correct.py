"""The command that corrects a delivered transcript."""

from typing import Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from ..stages.config.glossary import glossary_place
from ..stages.config.load import load_settings
from ..stages.store.results import REPORT
from ..stages.text.printing import printable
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
    from ..stages.meeting.apply import apply
    from ..stages.meeting.changes.undo import Undo
    from ..stages.meeting.changes.words import Correct
    from ..stages.meeting.find import find
    from ..stages.replay.corrections import describe
    from ..stages.replay.reading import read_result

    settings = load_settings(config, output=output)
    found = find(settings.output, meeting)
    change = Correct(
        old=old, new=new, speaker=speaker, id_range=segment, at=at, to_glossary=add_to_glossary, for_good=for_good
    )
    is_change = change != Correct()
    if undo and is_change:
        raise UsageError("--undo takes back the last correction, and goes with nothing else.")
    if add_to_glossary and not settings.glossary:
        raise UsageError(f"There is no glossary to add to. Make the empty file {glossary_place(settings)}.")
    if not (is_change or undo):
        print(
            "\n".join(printable(describe(each)) for each in read_result(found.folder).corrections) or "No corrections."
        )
        return
    lines = apply(found, Undo(among="correction") if undo else change, settings, say).done
    if old is not None and not for_good:
        lines.append(
            f"{REPORT} and the result's JSON still hold the old words, for --undo; an export does not. "
            "--for-good removes them."
        )
    print("\n".join(map(printable, [*lines, f"Report: {found.folder / REPORT}"])))
