"""Find the JSON in a model's reply. A prompt is a request, not a guarantee, so nothing is taken on trust."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ....schemas.message import Message
from .chat import ModelError

TAG = r"(?:think(?:ing)?|reasoning|thought|analysis|reflection)"
OPENING, CLOSING = rf"(?:<{TAG}>|\[{TAG}\])", rf"(?:</{TAG}>|\[/{TAG}\]|<\|channel\|>final<\|message\|>)"
# Bounds the search in a reply that is all braces.
MOST_OBJECTS = 200

Shape = TypeVar("Shape", bound=BaseModel)


def without_reasoning(text: str) -> str:
    """Tags may come in pairs, or one alone: an end with no start, or a start that never ends."""
    text = re.sub(rf"(?is){OPENING}.*?{CLOSING}", "", text)
    return re.split(f"(?i){OPENING}", re.split(f"(?i){CLOSING}", text)[-1])[0]


def read_reply(reply: str, shape: type[Shape]) -> Shape:
    """The last object of that shape counts, since untagged reasoning may hold drafts."""
    found: dict[str, Any] | None = None
    at, decoder = 0, json.JSONDecoder(strict=False)
    for _ in range(MOST_OBJECTS):
        if (start := reply.find("{", at)) < 0:
            break
        at = start + 1
        with suppress(ValueError, RecursionError):
            content, at = decoder.raw_decode(reply, start)
            is_reasoning = re.search(f"(?i){CLOSING}", reply[at:]) or re.search(
                rf"(?is){OPENING}(?!.*{CLOSING})", reply[:start]
            )
            found = content if content.keys() & shape.model_fields.keys() and not is_reasoning else found
    try:
        return shape.model_validate(found)
    except ValidationError as error:
        raise ModelError(Message("the model's reply is not the JSON that was asked for")) from error
