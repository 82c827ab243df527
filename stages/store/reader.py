"""The language in which an output folder's pages and digests speak to their reader."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...schemas.state import Reader
from .files import write_atomic
from .ledger import HIDDEN_FOLDER
from .records import read_if_sound, to_json

READER = f"{HIDDEN_FOLDER}/reader.json"


def chosen_language(output: Path) -> str | None:
    reader = read_if_sound(output / READER, Reader)
    return reader.language if reader and reader.is_chosen else None


def choose_language(language: str, output: Path) -> None:
    write_atomic(output / READER, to_json(Reader(language=language, is_chosen=True)))


def index_language(output: Path, languages: Iterable[str | None]) -> str | None:
    """Until the user chooses, it is that of most meetings when first asked. Later meetings never change it."""
    if reader := read_if_sound(output / READER, Reader):
        return reader.language
    language = commonest(languages)
    if language and (output / HIDDEN_FOLDER).is_dir():
        with suppress(OSError):  # A folder that can only be read gets no new meetings either.
            write_atomic(output / READER, to_json(Reader(language=language, is_chosen=False)))
    return language


def commonest(languages: Iterable[str | None]) -> str | None:
    return next((language for language, _ in Counter(filter(None, languages)).most_common(1)), None)
