"""The commented settings file that `init` writes."""

import textwrap
from pathlib import Path
from typing import Any

import orjson

from ...schemas.settings import Settings

EXAMPLES = {
    "language": "zh-TW",
    "glossary": "~/nightscribe/glossary.txt",
    "workers": 2,
    "threads": 1,
    "beam_size": 5,
    "flash_attention": True,
    "chunk_seconds": 60,
    "summarizer_model": "qwen3:8b",
    "summarizer_url": "http://127.0.0.1:8080/v1",
    "summarizer_key": "your-key",
    "summarizer_window": 4096,
    "minutes_language": "en",
    "minutes_template": "~/nightscribe/template.toml",
    "markdown_folder": "~/Obsidian/Meetings",
    "calendar": "~/nightscribe/calendar.ics",
    "speech_voice": "en_GB-cori-high",
    "speech_url": "http://127.0.0.1:8000/v1",
    "speech_model": "Qwen/Qwen3-TTS-12Hz-1.7B-CustomVoice",
    "speech_style": "Calm and clear.",
    "speech_key": "your-key",
    "timezone": "Asia/Taipei",
    "work_hours": "22:00-07:00",
    "after_command": ["/usr/local/bin/tell-me", "--quietly"],
    "api_secret": "user:password",
    "database_url": "postgresql+asyncpg://user:password@localhost/prefect",
    "server_url": "http://office-pc:4200",
}


def settings_text(chosen: dict[str, Any]) -> str:
    """Every setting with its meaning; those not chosen are commented out."""
    chosen = {"format_version": Settings.model_fields["format_version"].default} | chosen
    blocks = [
        "# nightscribe's settings. Flags and NIGHTSCRIBE_* variables override them.\n# Restart `serve` after a change."
    ]
    for name, field in Settings.model_fields.items():
        value = chosen.get(name, EXAMPLES.get(name, field.default))
        literal = orjson.dumps(str(value) if isinstance(value, Path) else value).decode()
        meaning = textwrap.fill(field.description or "", 100, initial_indent="## ", subsequent_indent="## ")
        blocks.append(f"{meaning}\n{'' if name in chosen else '# '}{name} = {literal}")
    return "\n\n".join(blocks) + "\n"
