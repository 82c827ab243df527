"""Commands that work on recordings and transcripts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..schemas.errors import Reason
from ..stages.config.load import load_settings
from ..stages.store.companions import without_companions
from ..stages.store.results import MINUTES
from ..stages.text.dates.periods import read_day
from ..stages.text.printing import printable
from .console import say
from .options import AsJson, Config, EngineChoice, Language, ModelName, Output, Quantization


def run(
    files: Annotated[
        list[Path],
        Argument(help="Audio or video files, a Zoom folder, or the name of a meeting to redo.", readable=False),
    ],
    output: Output = None,
    model: ModelName = None,
    language: Language = None,
    quantization: Quantization = None,
    engine: EngineChoice = None,
    glossary: Annotated[Path | None, Option(metavar="FILE", help="A file of names and terms, one a line.")] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Worker processes. Default: from cores and memory.")
    ] = None,
    threads: Annotated[int | None, Option(metavar="N", help="Threads for each worker.")] = None,
    beam_size: Annotated[int | None, Option(metavar="N", help="1 is greedy. Default: by engine and language.")] = None,
    chunk_seconds: Annotated[
        float | None, Option(metavar="S", help="Cut fixed chunks instead of following the speech.")
    ] = None,
    overlap_seconds: Annotated[
        float | None, Option(metavar="S", help="Audio shared by neighbouring chunks. Default: 1.")
    ] = None,
    channels: Annotated[
        str | None, Option(metavar="MODE", help="auto (default), separate (a speaker on each) or mix.")
    ] = None,
    speakers: Annotated[
        str | None, Option(metavar="N", help="Tell voices apart: auto (default), off, or how many people speak.")
    ] = None,
    join: Annotated[bool, Option("--join", help="The files are consecutive parts of one meeting.")] = False,
    force: Annotated[bool, Option("--force", help="Transcribe again, ignoring results and checkpoints.")] = False,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Transcribe recordings and write their minutes.

    \b
    Example: nightscribe run meeting.m4a --language zh-TW -o results

    \b
    Example: nightscribe run standup --language de
    """
    from ..flows.server.connection import Connection
    from ..flows.server.launch import process
    from ..stages.meeting.find import path_or_result
    from ..stages.run.again import recording_of
    from ..stages.run.workbench import Workbench
    from ..stages.store.whereabouts import is_result
    from .progress import ConsoleProgress

    settings = load_settings(
        config,
        output=output,
        model=model,
        language=language,
        quantization=quantization,
        engine=engine,
        glossary=glossary,
        workers=workers,
        threads=threads,
        beam_size=beam_size,
        chunk_seconds=chunk_seconds,
        overlap_seconds=overlap_seconds,
        channels=channels,
        speakers=speakers,
    )
    named = [path_or_result(file, settings.output) for file in files]
    redone = [recording_of(path, settings) for path in named if is_result(path)]
    for file, path in zip(files, named, strict=True):
        if file != path:
            say(f"{file} is the meeting {path.name}.")
    files = without_companions([path for path in named if not is_result(path)])
    with (
        Connection(settings, say) as connection,
        ConsoleProgress(as_json) as progress,
        Workbench(settings, progress) as workbench,
    ):
        for file, *joined in redone + ([files] if join and files else [[file] for file in files]):
            outcome = process(workbench, file, lambda: connection.open(workbench.load_encoder), force, joined)
            progress.finish(outcome)
            if outcome.reason is Reason.WRONG_USAGE:  # The remaining files would fail in the same way.
                break
        progress.exit()


def summarize(
    transcript: Annotated[Path, Argument(help="A meeting, transcript.json, SRT, VTT or text.", readable=False)],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Default: beside JSON; for other files, NAME-minutes."),
    ] = None,
    language: Annotated[
        str | None, Option(metavar="TAG", help="Of an SRT, VTT or text file. Default: guessed.")
    ] = None,
    summarizer: Annotated[
        str | None, Option(metavar="KIND", help="auto (default), builtin, gguf, smollm3, ollama or openai.")
    ] = None,
    summarizer_model: Annotated[
        str | None, Option(metavar="MODEL", help="The model's name, file or repository.")
    ] = None,
    summarizer_url: Annotated[str | None, Option(metavar="URL", help="The server's address.")] = None,
    minutes_language: Annotated[str | None, Option(metavar="TAG", help="Have the model translate the minutes.")] = None,
    date: Annotated[str | None, Option(metavar="DAY", help="The meeting's day. Default: from the file's name.")] = None,
    config: Config = None,
) -> None:
    """Write minutes for a transcript: summary.json and summary.md.

    \b
    Example: nightscribe summarize teams-call.vtt -o minutes --summarizer ollama --summarizer-model qwen3:8b
    """
    from ..stages.importing.summarize_file import summarize_file
    from ..stages.meeting.find import path_or_result

    settings = load_settings(
        config,
        language=language,
        summarizer=summarizer,
        summarizer_model=summarizer_model,
        summarizer_url=summarizer_url,
        minutes_language=minutes_language,
    )
    # The setting is about recordings, and this file may come from anywhere.
    settings = settings if language else settings.model_copy(update={"language": None})
    meant = path_or_result(transcript, *filter(None, [output, settings.output]))
    if meant != transcript and output and meant.is_relative_to(output):  # So -o named the folder of all results.
        output = None
    summary, folder = summarize_file(meant, output, settings, say, read_day(date) if date else None)
    if summary.fallback_reason:
        say(f"nightscribe: the built-in summarizer stood in for {summary.fallback_reason}")
    for note in summary.notes[1:] if summary.picked_by == "phrases" else summary.notes:  # The first was said already.
        say(note)
    print(f"Minutes: {printable(folder / MINUTES)}")
