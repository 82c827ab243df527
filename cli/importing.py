"""The command that makes meetings of other programs' transcripts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from ..schemas.state import Outcome
from ..stages.config.load import load_settings
from ..stages.system.cures import explain_any
from ..stages.text.dates.periods import read_day
from ..stages.text.printing import printable
from .console import say
from .options import AsJson, Config, Output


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
