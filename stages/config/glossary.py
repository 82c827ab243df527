"""Names and terms that bias the engine's spelling."""

import os
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..text.decoding import read_unicode

# Whisper's prompt holds 223 tokens, and the engine drops the rest. Names take about 2.5 bytes a token.
LONGEST_PROMPT_BYTES = 500


def glossary_place(settings: Settings) -> Path:
    """Where a term that is added in the browser goes."""
    return settings.glossary or settings.home / "glossary.txt"


def with_own_glossary(settings: Settings) -> Settings:
    place = glossary_place(settings)
    return settings.model_copy(update={"glossary": place}) if os.path.isfile(place) else settings  # noqa: PTH113


def glossary_prompt(path: Path | None) -> str:
    return _prompt(read_unicode(path, "glossary"), path) if path else ""


def glossary_with(path: Path, term: str) -> bytes:
    """The glossary's new content. All that could keep the term out is an error here, before anything is written."""
    if not term or term.startswith("#"):
        raise UsageError(Message("The glossary needs the misheard words and the right ones, which can't start with #."))
    lines = read_unicode(path, "glossary").splitlines() if path.exists() else []
    text = "\n".join([*lines, *([] if term in map(str.strip, lines) else [term])]) + "\n"
    _prompt(text, path)
    return text.encode()


def _prompt(text: str, path: Path) -> str:
    lines = (" ".join(line.split()) for line in text.splitlines())
    terms = dict.fromkeys(line for line in lines if line and not line.startswith("#"))
    prompt = f" {', '.join(terms)}." if terms else ""
    if len(prompt.encode()) > LONGEST_PROMPT_BYTES:
        raise UsageError(
            Message(
                "The glossary {} has {} bytes of terms, and Whisper takes about {}. Keep the terms that it gets "
                "wrong most.",
                path,
                len(prompt.encode()),
                LONGEST_PROMPT_BYTES,
            )
        )
    return prompt
