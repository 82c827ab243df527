"""Commands that work on recordings and transcripts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..schemas.errors import UsageError
from .console import say
from .options import AsJson, Config, Language, ModelName, Output, Quantization


def run(
    files: Annotated[list[Path], Argument(help="Audio or video files.", readable=False)],
    output: Output = None,
    model: ModelName = None,
    language: Language = None,
    quantization: Quantization = None,
    glossary: Annotated[Path | None, Option(help="A file of names and terms, one a line.")] = None,
    workers: Annotated[int | None, Option(help="Worker processes. Default: from cores and memory.")] = None,
    threads: Annotated[int | None, Option(help="Threads for each worker.")] = None,
    beam_size: Annotated[int | None, Option(help="1 is greedy. Default: by engine and language.")] = None,
    best_of: Annotated[int | None, Option(help="Candidates drawn in a retry that samples.")] = None,
    chunk_seconds: Annotated[float | None, Option(help="Cut fixed chunks instead of following the speech.")] = None,
    overlap_seconds: Annotated[float | None, Option(help="Audio shared by neighbouring chunks. Default: 1.")] = None,
    channels: Annotated[str | None, Option(help="auto (default), separate (a speaker on each) or mix.")] = None,
    force: Annotated[bool, Option("--force", help="Transcribe again, ignoring results and checkpoints.")] = False,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Transcribe recordings and write their minutes.

    Example: nightscribe run meeting.m4a --language zh-TW -o results
    """
    from ..flows.batch import process
    from ..flows.connection import Connection
    from ..stages.config import load_settings
    from ..stages.workbench import Workbench
    from .progress import ConsoleProgress

    settings = load_settings(
        config,
        output=output,
        model=model,
        language=language,
        quantization=quantization,
        glossary=glossary,
        workers=workers,
        threads=threads,
        beam_size=beam_size,
        best_of=best_of,
        chunk_seconds=chunk_seconds,
        overlap_seconds=overlap_seconds,
        channels=channels,
    )
    with (
        Connection(settings) as connection,
        ConsoleProgress(as_json) as progress,
        Workbench(settings, progress) as bench,
    ):
        for file in files:
            outcome = process(bench, file, connection.open, force)
            progress.finish(outcome)
            if outcome.wrong_usage:  # The remaining files would fail in the same way.
                break
        progress.exit()


def summarize(
    transcript: Annotated[Path, Argument(help="A result folder, transcript.json, SRT, VTT or text.", readable=False)],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Default: beside JSON; for other files, NAME-minutes.")
    ] = None,
    language: Annotated[str | None, Option(help="Of an SRT, VTT or text file. Default: guessed.")] = None,
    summarizer: Annotated[str | None, Option(help="builtin (default), ollama, openai or gguf.")] = None,
    summarizer_model: Annotated[str | None, Option(help="The model's name, or the GGUF file.")] = None,
    summarizer_url: Annotated[str | None, Option(help="The server's address.")] = None,
    minutes_language: Annotated[str | None, Option(help="Have the model translate the minutes.")] = None,
    config: Config = None,
) -> None:
    """Write minutes (summary.json and summary.md) for a transcript.

    Example: nightscribe summarize teams-call.vtt -o minutes --summarizer ollama --summarizer-model qwen3:8b
    """
    from ..stages.config import load_settings
    from ..stages.library.delivered import Delivered, meeting_name
    from ..stages.minutes import own_memory, write_minutes
    from ..stages.store.files import check_writable
    from ..stages.store.results import MINUTES, RUN, SUMMARY, TRANSCRIPT, ResultFolder
    from ..stages.text import printable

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
    path = (transcript / TRANSCRIPT if transcript.is_dir() else transcript).absolute()
    path.stat()
    folder = output or (path.parent if path.suffix.lower() == ".json" else path.with_name(f"{path.stem}-minutes"))
    if path.resolve() in ((folder / name).resolve() for name in (MINUTES, SUMMARY)):
        raise UsageError(f"The minutes would overwrite {path}. Choose another folder with -o.")
    if output:
        check_writable(folder, "output")
    if not (folder / RUN).exists():
        with own_memory(settings):
            summary = write_minutes(path, ResultFolder(folder), meeting_name(path), settings, say)
    elif path.resolve() == (folder / TRANSCRIPT).resolve():
        with Delivered(folder, settings, say) as result:
            summary = result.redo_minutes()
    else:
        raise UsageError(f"{folder} holds the minutes of its own {TRANSCRIPT}. Choose another folder with -o.")
    if summary.fallback_reason:
        say(f"nightscribe: the built-in summarizer stood in for {summary.fallback_reason}")
    for note in summary.notes:
        say(note)
    unverified = f" ({len(summary.unverified)} unverified lines are shown apart)" if summary.unverified else ""
    print(f"Minutes: {printable(folder / MINUTES)}{unverified}")
