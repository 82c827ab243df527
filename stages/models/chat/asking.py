"""Put questions to a model: within its window, with bounded retries, and with each reply kept as a checkpoint."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from ....schemas.message import Message
from ....schemas.summary import SavedReply
from ...store.files import short_key, write_atomic
from ...store.records import read_if_sound, to_json
from ...text.printing import Say
from .chat import BusyError, ChatServer, Examples, ModelError, RefusedError, TooLongError, most_tokens
from .reply import Shape, read_reply

TRIES = 3
PAUSE_SECONDS = 1
REPORT_EVERY = 10
# What does not fit in a 32nd of its group never will.
MOST_SPLITS = 5
# The part of the window that is kept for the reply.
REPLY_SHARE, LONGEST_REPLY_TOKENS = 0.35, 2048
# What the chat template adds to a request, and its number to each line.
TEMPLATE_TOKENS, NUMBER_TOKENS = 80, 5

Schema = dict[str, Any]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Request(Generic[Shape]):
    instructions: str
    schema: Callable[[int], Schema]
    """For a number of lines."""
    shape: type[Shape]
    examples: Examples = ()
    is_as_long_as_its_lines: bool = False


class Asker:
    def __init__(self, server: ChatServer, checkpoints: Path, say: Say) -> None:
        self.server, self._checkpoints, self.say = server, checkpoints, say
        self._used: list[Path] = []
        self._reply_tokens = 0

    def prepare(self) -> None:
        _with_retries(lambda _: self.server.prepare())
        self._reply_tokens = min(LONGEST_REPLY_TOKENS, round(self.server.window * REPLY_SHARE))

    def ask(self, request: Request[Shape], content: str, count: int = 1) -> Shape | None:
        """Returns the model's reply, or None where the request or its reply does not fit the window."""
        content, schema, server = _as_data(content), request.schema(count), self.server
        self._used.append(path := self._path(request, content, count))

        def attempt(failure: ModelError | None) -> str:
            # Decoding is greedy, so only another prompt can give another reply.
            reminder = "\n\nReply with only the JSON object." if failure else ""
            text = server.ask(request.instructions, content + reminder, schema, self._reply_tokens, request.examples)
            read_reply(text, request.shape)
            return text

        if (saved := read_if_sound(path, SavedReply)) is None:
            try:
                saved = SavedReply(text=_with_retries(attempt))
            except TooLongError:
                saved = SavedReply(text=None)
            write_atomic(path, to_json(saved))
        return None if saved.text is None else read_reply(saved.text, request.shape)

    def ask_all(self, request: Request[Shape], contents: Sequence[str]) -> list[Shape | None]:
        """As `ask` for each. A model that can answer many at once does so first."""
        new = [each for each in dict.fromkeys(map(_as_data, contents)) if not self._path(request, each).exists()]
        replies = self.server.ask_at_once(
            request.instructions, new, request.schema(1), self._reply_tokens, request.examples
        )
        for done, (number, text) in enumerate(replies, 1):
            write_atomic(self._path(request, new[number]), to_json(SavedReply(text=_if_readable(text, request.shape))))
            if done % REPORT_EVERY == 0:
                self.say(f"Asking {self.server.model}: part {done} of {len(new)}")
        return [self.ask(request, content) for content in contents]

    def ask_in_groups(self, request: Request[Shape], texts: Sequence[str]) -> Iterator[tuple[range, Shape]]:
        """A reply for each group of texts that fits. Its line numbers count from 1 within the group."""
        fixed = " ".join([request.instructions, *(text for example in request.examples for text in example)])
        room = self.server.window - self._reply_tokens - most_tokens(fixed) - TEMPLATE_TOKENS
        room = min(room, self._reply_tokens // 3) if request.is_as_long_as_its_lines else room
        groups = pack([most_tokens(text) + NUMBER_TOKENS for text in texts], room)
        for number, group in enumerate(groups, 1):
            if len(groups) > 1:
                self.say(f"Asking {self.server.model}: part {number} of {len(groups)}")
            yield from self._ask_group(request, texts, group, MOST_SPLITS)

    def forget(self) -> None:
        """Removes saved replies that proved useless, so that a retry asks anew."""
        for path in self._used:
            path.unlink(missing_ok=True)

    def _path(self, request: Request[Shape], content: str, count: int = 1) -> Path:
        server, asked = self.server, (request.instructions, request.examples, content, request.schema(count))
        return (
            self._checkpoints
            / f"{short_key(server.backend, server.model, server.identity, server.window, *asked)}.json"
        )

    def _ask_group(
        self, request: Request[Shape], texts: Sequence[str], group: range, splits: int
    ) -> Iterator[tuple[range, Shape]]:
        if reply := self.ask(request, numbered(texts[group.start : group.stop]), len(group)):
            yield group, reply
            return
        if not splits or len(group) == 1:
            self._used.pop().unlink(missing_ok=True)
            raise ModelError(Message("not even {} line(s) fit the model's window. Check summarizer_window", len(group)))
        for half in (group[: len(group) // 2], group[len(group) // 2 :]):
            yield from self._ask_group(request, texts, half, splits - 1)


def _as_data(content: str) -> str:
    """Servers read <|...|> in a message as their own control tokens."""
    return content.replace("<|", "< |")


def _if_readable(text: str | None, shape: type[Shape]) -> str | None:
    try:
        return text if text and read_reply(text, shape) else None
    except ModelError:
        return None


def numbered(texts: Sequence[str]) -> str:
    return "\n".join(f"[{number}] {text}" for number, text in enumerate(texts, 1))


def pack(sizes: Sequence[int], room: int) -> list[range]:
    """Every index lands in one group."""
    groups, start = [], 0
    while start < len(sizes):
        stop, used = start + 1, sizes[start]
        while stop < len(sizes) and used + sizes[stop] <= room:
            stop, used = stop + 1, used + sizes[stop]
        groups.append(range(start, stop))
        start = stop
    return groups


def _with_retries(attempt: Callable[[ModelError | None], Result]) -> Result:
    failure = None
    for _ in range(TRIES - 1):
        try:
            return attempt(failure)
        except (RefusedError, TooLongError):
            raise
        except BusyError as error:
            time.sleep(error.wait_seconds)
        except ModelError as error:
            failure = error
            time.sleep(PAUSE_SECONDS)
    return attempt(failure)
