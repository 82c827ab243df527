"""SmolLM3 in this process, behind the interface of a chat server."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from ....schemas.errors import NightscribeError
from ....schemas.message import Message
from ....schemas.model import SMOLLM
from ....schemas.settings import Settings
from ...system.cures import explain
from ...system.machine import usable_cores
from ...text.printing import Say, one_line, printable
from ..helpers import PACKED, Fetching, get_helper
from .chat import LONGEST_ERROR, USUAL_WINDOW, ChatServer, Examples, RefusedError, TooLongError, most_tokens, turns_of

TOKENS_FOR_A_CHARACTER, TOKENS_AROUND_A_TEXT = 0.6, 10


def get_smollm(models_dir: Path, say: Say, fetching: Fetching) -> Path:
    from ..smollm.convert import fetch_and_convert  # Imports onnx.

    return get_helper(SMOLLM, models_dir, say, fetching, PACKED, lambda *given: fetch_and_convert(SMOLLM, *given))


class LocalSmolLM(ChatServer):
    def __init__(self, settings: Settings, say: Say, fetching: Fetching) -> None:
        from ..smollm.generate import SmolLM

        try:
            path = get_smollm(settings.models_dir, say, fetching)
        except (NightscribeError, OSError) as error:
            raise RefusedError(
                Message("{} `nightscribe models fetch smollm3` gets it", printable(explain(error)))
            ) from error
        super().__init__(settings, "", SMOLLM.partition("/")[2])
        with _as_model_error():
            self._model = SmolLM(path, usable_cores())

    def prepare(self) -> None:
        self._fit(min(self.window, USUAL_WINDOW))

    def close(self) -> None:
        super().close()
        del self._model  # Frees its gigabytes now, though the caller may keep this object.

    def ask_at_once(
        self, instructions: str, contents: Sequence[str], schema: dict[str, Any], reply_tokens: int, examples: Examples
    ) -> Iterator[tuple[int, str | None]]:
        turns = tuple(turns_of(instructions, examples))
        [(name, first), *others] = schema["properties"].items()
        if "maxLength" in first and not others:
            reply_tokens = round(first["maxLength"] * TOKENS_FOR_A_CHARACTER) + TOKENS_AROUND_A_TEXT
        room = self.window - reply_tokens - most_tokens(" ".join(text for _, text in turns))
        fitting = [number for number, content in enumerate(contents) if most_tokens(content) <= room]
        # Nothing holds this model to a schema, so its reply is begun for it.
        opening = f'{{"{name}": ' + ('"' if first["type"] == "string" else "[")
        with _as_model_error():
            for at, text in self._model.answer(turns, [contents[each] for each in fitting], opening, reply_tokens):
                yield fitting[at], text if text and _is_json(text) else None

    def _chat(self, messages: list[dict[str, str]], schema: dict[str, Any], reply_tokens: int) -> tuple[Any, bool, Any]:
        instructions, *worked, content = (message["content"] for message in messages)
        examples = list(zip(worked[::2], worked[1::2], strict=True))
        replies = dict(self.ask_at_once(instructions, [content], schema, reply_tokens, examples))
        if not replies:
            raise TooLongError(Message("the request does not fit the model's window"))
        return replies[0], replies[0] is None, None


@contextmanager
def _as_model_error() -> Iterator[None]:
    """onnxruntime's errors, such as a lack of memory, have no base class of their own."""
    try:
        yield
    except Exception as error:
        raise RefusedError(
            Message("SmolLM3 failed ({}). It needs 6 GB of memory", one_line(repr(error))[:LONGEST_ERROR])
        ) from error


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True
