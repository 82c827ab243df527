"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Config = Annotated[Path | None, Option("--config", metavar="FILE", help="A TOML settings file.", readable=False)]
Output = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="DIR", help="The folder for results. Default: ~/nightscribe/results.", readable=False
    ),
]
InboxFolder = Annotated[
    Path | None,
    Option("--inbox", metavar="DIR", help="The folder of recordings. Default: ~/nightscribe/inbox.", readable=False),
]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="MODEL",
        help="auto (default), parakeet, a Whisper size, a hub repository, a folder of safetensors or a ggml file.",
    ),
]
Quantization = Annotated[str | None, Option("--quantization", metavar="KIND", help="q8_0 (default), f16 or q4_0.")]
EngineChoice = Annotated[
    str | None, Option("--engine", metavar="NAME", help="auto (default), whisper.cpp or ctranslate2.")
]
Language = Annotated[
    str | None, Option("--language", metavar="TAG", help="A tag or name, such as zh-TW or German. Default: detect.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Meeting = Annotated[
    str, Argument(help="Its name or title, a part of either, its id, its recording or its result folder.")
]
Series = Annotated[str | None, Option("--series", metavar="NAME", help="Only this series' meetings.")]
OneMeeting = Annotated[str | None, Option("--meeting", metavar="NAME", help="Only this meeting.")]
Since = Annotated[str | None, Option("--since", metavar="DATE", help="The first day, month or year, such as 2026-03.")]
Until = Annotated[str | None, Option("--until", metavar="DATE", help="The last day, month or year.")]
