"""Commands that work on recordings and transcripts."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
    transcript: Annotated[Path, Argument(help="A transcript.json, or a result folder.", readable=False)],
    output: Annotated[Path | None, Option("--output", "-o", help="Default: beside the transcript.")] = None,
    config: Config = None,
) -> None:
    """Write minutes (summary.json and summary.md) for a transcript.

    Example: nightscribe summarize results/meeting-1a2b3c4d/transcript.json -o minutes
    """
    from ..stages.config import load_settings
    from ..stages.export.publish import MINUTES, TRANSCRIPT, publish_minutes
    from ..stages.store.files import check_writable
    from ..stages.store.results import ResultFolder
    from ..stages.text import printable

    load_settings(config)
    path = (transcript / TRANSCRIPT if transcript.is_dir() else transcript).absolute()
    path.stat()
    folder = output or path.parent
    check_writable(folder, "output")
    publish_minutes(ResultFolder(folder), path, path.parent.name if path.name == TRANSCRIPT else path.stem)
    print(f"Minutes: {printable(folder / MINUTES)}")
