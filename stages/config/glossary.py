"""Names and terms that bias the engine's spelling."""

import os
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..store.files import write_atomic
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


def add_term(path: Path, term: str) -> bool:
    """Returns whether the term is new. One that Whisper would have no room for is an error."""
    if not term or term.startswith("#"):
        raise UsageError(Message("The glossary needs the misheard words and the right ones, which can't start with #."))
    lines = _lines(path)
    if term in map(str.strip, lines):
        return False
    _prompt("\n".join([*lines, term]), path)
    _write(path, [*lines, term])
    return True


def remove_term(path: Path, term: str) -> None:
    if term in (lines := _lines(path)):
        _write(path, [line for line in lines if line != term])


def _lines(path: Path) -> list[str]:
    return read_unicode(path, "glossary").splitlines() if path.exists() else []


def _write(path: Path, lines: list[str]) -> None:
    write_atomic(path.resolve(), "".join(f"{line}\n" for line in lines).encode())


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
