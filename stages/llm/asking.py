"""Put any number of lines to a model: in groups that fit its window, with bounded retries and checkpoints."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from ...schemas.summary import SavedReply
from ..store.files import short_key, write_atomic
from ..store.records import read_if_sound, to_json
from ..text.printing import Say
from .chat import ChatServer, ModelError, RefusedError, TooLongError, most_tokens
from .reply import Shape, read_reply

TRIES = 3
PAUSE_SECONDS = 1
# What does not fit in a 32nd of its group never will.
MOST_SPLITS = 5
# The part of the window that is kept for the reply.
REPLY_SHARE, LONGEST_REPLY_TOKENS = 0.35, 2048
# What the chat template adds to a request, and its number to each line.
TEMPLATE_TOKENS, NUMBER_TOKENS = 80, 5
# A group ends at the best place in its last third.
CUT_SHARE = 1 / 3

Schema = dict[str, Any]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Request(Generic[Shape]):
    instructions: str
    schema: Callable[[int], Schema]
    shape: type[Shape]
    vet: Callable[[Shape, range], None] = lambda *_: None
    """Raises ModelError for a reply that should be asked for again, TooLongError for one that needs a smaller group."""
    is_as_long_as_its_lines: bool = False


class Asker:
    def __init__(self, server: ChatServer, checkpoints: Path, say: Say) -> None:
        self.server, self._checkpoints, self._say = server, checkpoints, say
        self._used: list[Path] = []
        self._reply_tokens = 0

    def prepare(self) -> None:
        _with_retries(lambda _: self.server.prepare())
        self._reply_tokens = min(LONGEST_REPLY_TOKENS, round(self.server.window * REPLY_SHARE))

    def ask(
        self, request: Request[Shape], texts: Sequence[str], cut_costs: Sequence[float] = ()
    ) -> Iterator[tuple[range, Shape]]:
        """A reply for each group of texts. Its line numbers count from 1 within the group."""
        room = self.server.window - self._reply_tokens - most_tokens(request.instructions) - TEMPLATE_TOKENS
        room = min(room, self._reply_tokens // 3) if request.is_as_long_as_its_lines else room
        groups = pack([most_tokens(text) + NUMBER_TOKENS for text in texts], room, cut_costs)
        for number, group in enumerate(groups, 1):
            if len(groups) > 1:
                self._say(f"Asking {self.server.model}: part {number} of {len(groups)}")
            yield from self._ask_group(request, texts, group, MOST_SPLITS)

    def forget(self) -> None:
        """For replies that proved useless, so that a retry asks anew."""
        for path in self._used:
            path.unlink(missing_ok=True)

    def _ask_group(
        self, request: Request[Shape], texts: Sequence[str], group: range, splits: int
    ) -> Iterator[tuple[range, Shape]]:
        # Servers read <|...|> in a message as their own control tokens.
        content = "\n".join(f"[{number}] {texts[index]}" for number, index in enumerate(group, 1)).replace("<|", "< |")
        schema, server = request.schema(len(group)), self.server
        key = short_key(
            server.backend, server.model, server.identity, server.window, request.instructions, content, schema
        )
        path = self._checkpoints / f"{key}.json"
        self._used.append(path)

        def attempt(failure: ModelError | None) -> str:
            # Decoding is greedy, so only another prompt can give another reply.
            reminder = "\n\nReply with only the JSON object, in the language asked for." if failure else ""
            text = server.ask(request.instructions, content + reminder, schema, self._reply_tokens)
            request.vet(read_reply(text, request.shape), group)
            return text

        if (saved := read_if_sound(path, SavedReply)) is None:
            try:
                saved = SavedReply(text=_with_retries(attempt))
            except TooLongError as error:
                if not splits or len(group) == 1:
                    raise ModelError(f"{error}, even for {len(group)} line(s). Check summarizer_window") from error
                saved = SavedReply(text=None)
            write_atomic(path, to_json(saved))
        if saved.text is not None:
            yield group, read_reply(saved.text, request.shape)
            return
        for half in (group[: len(group) // 2], group[len(group) // 2 :]):
            yield from self._ask_group(request, texts, half, splits - 1)


def pack(sizes: Sequence[int], room: int, cut_costs: Sequence[float] = ()) -> list[range]:
    """Every index lands in one group. cut_costs says how bad it is to start a group at an index."""
    groups, start = [], 0
    while start < len(sizes):
        stop, used = start + 1, sizes[start]
        while stop < len(sizes) and used + sizes[stop] <= room:
            stop, used = stop + 1, used + sizes[stop]
        if cut_costs and stop < len(sizes):
            stop = min(range(stop, stop - int((stop - start) * CUT_SHARE) - 1, -1), key=cut_costs.__getitem__)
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
        except ModelError as error:
            failure = error
            time.sleep(PAUSE_SECONDS)
    return attempt(failure)
