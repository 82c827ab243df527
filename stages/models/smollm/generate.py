"""Make SmolLM3 answer many requests at once. A step reads all the weights, for one reply as for a dozen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import orjson
from tokenizers import Tokenizer

from ...store.files import read_member
from ...system.onnx import runtime
from ..packed import open_graph
from .convert import CONFIG, GRAPH, TOKENIZER

END = "<|im_end|>"
# An empty thought turns the model's reasoning off.
ASSISTANT = "<|im_start|>assistant\n<think>\n\n</think>\n"
# Each token that is in work takes 147 kB.
MOST_AT_ONCE, MOST_CACHED_TOKENS = 16, 10_000
# Reading more at once is no faster, and takes more memory.
READ_AT_ONCE = 512

Turns = tuple[tuple[str, str], ...]
"""Each a role and what it says."""


@dataclass
class Reply:
    number: int
    known: int
    """How many tokens the cache holds for it."""
    ids: list[int] = field(default_factory=list)


class SmolLM:
    def __init__(self, path: Path, threads: int) -> None:
        config, self._session = orjson.loads(read_member(path, CONFIG)), open_graph(path, GRAPH, threads)
        self._tokenizer = Tokenizer.from_buffer(read_member(path, TOKENIZER))
        self._caches = [each.name for each in self._session.get_inputs() if each.name.startswith(("keys", "values"))]
        self._heads, self._width = config["num_key_value_heads"], config["hidden_size"] // config["num_attention_heads"]
        self._end = self._tokenizer.token_to_id(END)
        self._read_turns: dict[Turns, np.ndarray] = {}

    def ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def answer(
        self, turns: Turns, contents: Sequence[str], opening: str, most_tokens: int
    ) -> Iterator[tuple[int, str | None]]:
        """Yields each content's number and its reply, as they end. A reply that was cut off is None.

        Each content follows the same turns, and each reply starts with opening. Decoding is greedy.
        """
        if not contents:
            return
        start = self._after(turns)
        shared = start.shape[2]
        waiting = [(at, self.ids(f"{_turn('user', text)}{ASSISTANT}{opening}")) for at, text in enumerate(contents)]
        length = shared + max(len(ids) for _, ids in waiting) + most_tokens
        rows = min(len(waiting), MOST_AT_ONCE, max(1, MOST_CACHED_TOKENS // length))
        cache, active = self._empty(rows, length), list[Reply]()
        cache[:, :, :, :shared] = start[:, None]
        while waiting or active:
            if waiting and len(active) < rows:
                (number, ids), row = waiting.pop(0), len(active)
                scores = self._read(ids, shared, cache[:, row : row + 1])
                active.append(Reply(number, shared + len(ids), [int(scores.argmax())]))
            else:
                self._extend(active, cache)
            for row, reply in reversed(list(enumerate(active))):
                has_ended = reply.ids[-1] == self._end
                if has_ended or len(reply.ids) >= most_tokens:
                    yield reply.number, opening + self._tokenizer.decode(reply.ids) if has_ended else None
                    # The last one takes its row, so that those in work stay together.
                    own = slice(shared, active[-1].known)
                    cache[:, row, :, own] = cache[:, len(active) - 1, :, own]
                    active[row] = active[-1]
                    active.pop()

    def _extend(self, replies: list[Reply], cache: np.ndarray) -> None:
        """Adds a token to each."""
        latest, known = [reply.ids[-1:] for reply in replies], [reply.known for reply in replies]
        for reply, scores in zip(replies, self._run(latest, known, cache[:, : len(replies)]), strict=True):
            reply.known += 1
            reply.ids.append(int(scores.argmax()))

    def _after(self, turns: Turns) -> np.ndarray:
        """The cache after a job's instructions and examples, which are read only once."""
        if turns not in self._read_turns:
            ids = self.ids("".join(_turn(role, text) for role, text in turns))
            self._read(ids, 0, cache := self._empty(1, len(ids)))
            self._read_turns[turns] = cache[:, 0]
        return self._read_turns[turns]

    def _empty(self, rows: int, length: int) -> np.ndarray:
        return np.zeros((len(self._caches), rows, self._heads, length, self._width), np.float32)

    def _read(self, ids: list[int], known: int, cache: np.ndarray) -> np.ndarray:
        parts = range(0, len(ids), READ_AT_ONCE)
        return [self._run([ids[at : at + READ_AT_ONCE]], [known + at], cache) for at in parts][-1]

    def _run(self, ids: list[list[int]], known: list[int], cache: np.ndarray) -> np.ndarray:
        """Adds each row's tokens to its cache, in place. Returns the scores of the tokens that may follow."""
        lengths, binding = np.array(known, np.int32) + len(ids[0]), self._session.io_binding()
        given = {"ids": np.array(ids), "last_places": lengths - 1, "longest": lengths.max(keepdims=True)}
        for name, values in given.items():
            binding.bind_cpu_input(name, values)
        binding.bind_output("scores")
        for name, values in zip(self._caches, cache, strict=True):
            shared = runtime().OrtValue.ortvalue_from_numpy(values)
            binding.bind_ortvalue_input(name, shared)
            binding.bind_ortvalue_output(f"new_{name}", shared)
        self._session.run_with_iobinding(binding)
        return binding.get_outputs()[0].numpy()


def _turn(role: str, text: str) -> str:
    return f"{ASSISTANT}{text}{END}\n" if role == "assistant" else f"<|im_start|>{role}\n{text}{END}\n"
