"""Records as JSON files, each with its format's version."""

import codecs
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from ...schemas.errors import NewerFormatError, NightscribeError
from ...schemas.message import Message

Stored = TypeVar("Stored", bound=BaseModel)
FIRST_VERSION = b'{\n  "format_version": 1,'


class DamagedError(NightscribeError):
    pass


def to_json(record: BaseModel) -> bytes:
    return record.__pydantic_serializer__.to_json(record, indent=2) + b"\n"


def refuse_newer(path: Path, model: type[BaseModel]) -> None:
    """Raises for a file of a newer release. Damage is left for the file's reader to report."""
    with suppress(FileNotFoundError, orjson.JSONDecodeError):
        with path.open("rb") as file:  # Ours start with it, which spares parsing megabytes.
            if file.read(len(FIRST_VERSION)) == FIRST_VERSION:
                return
        _content(path.read_bytes(), path, model)


def read_record(path: Path, model: type[Stored]) -> Stored:
    return parse_record(path.read_bytes(), path, model)


def parse_record(json: bytes | str, path: Path, model: type[Stored]) -> Stored:
    try:
        return model.model_validate(_content(json, path, model))
    except orjson.JSONDecodeError as error:
        raise DamagedError(Message("{} is not valid JSON ({}).", path, error)) from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or Message("the whole file")
        raise DamagedError(
            Message("{} is not a valid {} ({}: {}).", path, model.__name__.lower(), place, problem["msg"])
        ) from error


def read_if_sound(path: Path, model: type[Stored]) -> Stored | None:
    """Returns None for a missing or damaged file. It is for state that can be made again."""
    try:
        return read_record(path, model)
    except (FileNotFoundError, DamagedError):
        return None


def _content(json: bytes | str, path: Path, model: type[BaseModel]) -> object:
    """Our own files are UTF-8 or damaged, so nothing is guessed. An editor may have added the mark."""
    content = orjson.loads(json.removeprefix(codecs.BOM_UTF8) if isinstance(json, bytes) else json)
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > model.model_fields["format_version"].default:
        raise NewerFormatError(path, version)
    return content
