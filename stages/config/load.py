"""Load settings (flags, then NIGHTSCRIBE_* variables, then a TOML file, then defaults) and the minutes' template."""

import difflib
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
from pydantic import ValidationError

from ...schemas.errors import NewerFormatError, UsageError
from ...schemas.message import Message
from ...schemas.model import on_the_hub, size_named
from ...schemas.settings import Settings, full_path
from ...schemas.template import Part, Template
from ..text.decoding import read_unicode
from .glossary import with_own_glossary

PREFIX = "NIGHTSCRIBE_"
CONFIG_VARIABLE = PREFIX + "CONFIG"
TEMPLATE_EXAMPLE = Message(
    'Each section is a line [[section]], then lines such as show = "actions" and title = "Next steps".'
)


def settings_file(config: Path | None = None) -> Path:
    home = os.environ.get(PREFIX + "HOME") or Settings.model_fields["home"].default
    return full_path(config or os.environ.get(CONFIG_VARIABLE) or Path(home) / "settings.toml")


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    path = settings_file(config)
    named = config is not None or bool(os.environ.get(CONFIG_VARIABLE))
    return with_own_glossary(build_settings(path if named or path.exists() else None, flags))


def build_settings(path: Path | None, flags: dict[str, Any]) -> Settings:
    layers = {
        f"in {path}": _from_file(path) if path else {},
        "in the environment": _from_environment(),
        "given": {name: value for name, value in flags.items() if value is not None},
    }
    for origin, layer in layers.items():
        _check_names(layer, origin)
    values = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for layer in layers.values()
        for name, value in layer.items()
    }
    # A local model is kept by its full path, since the service and `retry` run in other folders.
    model = values.get("model")
    if isinstance(model, str) and model and not size_named(model) and full_path(model).exists():
        values["model"] = str(full_path(model))
    if isinstance(voices := values.get("voice_model"), str) and (voices[:1] in "~." or full_path(voices).is_file()):
        values["voice_model"] = voices and str(full_path(voices))
    if _names_gguf_file(values, Path()):
        values["summarizer_model"] = str(full_path(values["summarizer_model"]))
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise UsageError(f"Wrong settings: {message}.") from None
        name = str(problem["loc"][0])
        origin = next(origin for origin, layer in reversed(layers.items()) if name in layer)
        raise UsageError(f"Wrong {name} {origin}: {message}.") from None


def _from_file(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_unicode(path, "settings file"))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f'{path} is not valid TOML: {error}. Write each line like model = "small".') from error
    if (
        isinstance(version := values.get("format_version"), int)
        and version > Settings.model_fields["format_version"].default
    ):
        raise UsageError(str(NewerFormatError(path, version)))
    # The service's working folder is arbitrary, so a relative path counts from the file.
    gguf_file = ["summarizer_model"] if _names_gguf_file(values, path.parent) else []
    for name in (
        "inbox",
        "output",
        "glossary",
        "minutes_template",
        "markdown_folder",
        "calendar",
        "home",
        "models_dir",
        *gguf_file,
    ):
        if isinstance(values.get(name), str) and not values[name].startswith("~"):
            values[name] = str(path.parent / values[name])
    if isinstance(values.get("model"), str) and values["model"].startswith("."):
        values["model"] = str(path.parent / values["model"])
    if isinstance(voices := values.get("voice_model"), str) and (path.parent / voices).is_file():
        values["voice_model"] = str(path.parent / voices)
    return values


def _names_gguf_file(values: dict[str, Any], folder: Path) -> bool:
    name = values.get("summarizer_model")
    if values.get("summarizer") != "gguf" or not isinstance(name, str):
        return False
    return not on_the_hub(name, ".gguf") or (folder / name.split("/")[0]).exists()


def _from_environment() -> dict[str, Any]:
    known = [PREFIX + name.upper() for name in Settings.model_fields] + [CONFIG_VARIABLE]
    for name in os.environ:
        # Only near misses: scripts and container platforms set variables of their own with our prefix.
        close = name.startswith(PREFIX) and difflib.get_close_matches(name, known, n=2, cutoff=0.93)
        if close and name not in known:
            raise UsageError(f"There is no setting {name}. Did you mean {' or '.join(close)}?")
    # Not with pydantic-settings: importing it slows the start of every command.
    values: dict[str, Any] = {
        name: text for name in Settings.model_fields if (text := os.environ.get(PREFIX + name.upper()))
    }
    try:
        return (
            values | {"after_command": orjson.loads(values["after_command"])} if "after_command" in values else values
        )
    except orjson.JSONDecodeError as error:
        raise UsageError(f'{PREFIX}AFTER_COMMAND must be a JSON list, such as ["notify", "done"].') from error


def _check_names(names: Iterable[str], origin: str) -> None:
    for name in names:
        if name not in Settings.model_fields:
            close = difflib.get_close_matches(name.lower(), Settings.model_fields, n=1, cutoff=0.5)
            hint = f"Did you mean {close[0]!r}?" if close else "`nightscribe init` writes a file with all settings."
            raise UsageError(f"There is no setting {name!r} ({origin}). {hint}")


def read_template(path: Path | None) -> list[Part]:
    if path is None:
        return []
    try:
        return Template.model_validate(tomllib.loads(read_unicode(path, "template"))).section
    except tomllib.TOMLDecodeError as error:
        raise UsageError(Message("The template {} is not valid TOML: {}. {}", path, error, TEMPLATE_EXAMPLE)) from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"][:3])
        message = problem["msg"].removeprefix("Value error, ")
        raise UsageError(
            Message(
                "The template {} is wrong at {}: {}. {}", path, place or Message("its top"), message, TEMPLATE_EXAMPLE
            )
        ) from None
