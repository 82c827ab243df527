"""Parakeet's decoder. At each step it names a token or none, and how many frames to move on."""

import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import orjson
from tokenizers import Tokenizer

from ...models.packed import open_graph
from ...store.files import read_member
from . import shape

WORD_START = "▁"
SPECIAL = re.compile("<.+>")
# In nats. In a meeting the model is too quick to write nothing. Twice this finds more words, but half are guesses.
BLANK_PENALTY = 0.5
LONG_SILENCE_FRAMES, SURE_ENOUGH = 20, 0.7


@dataclass(frozen=True)
class Context:
    """What the decoder makes of the tokens so far."""

    prediction: np.ndarray
    memory: np.ndarray


@dataclass(frozen=True)
class Emitted:
    token: int
    probability: float
    frames: range
    context: Context
    """Of the tokens before it."""


class Transducer:
    def __init__(self, path: Path) -> None:
        config = orjson.loads(read_member(path, shape.CONFIG))
        self.blank, self.durations = config["blank_token_id"], config["durations"]
        self._tokenizer = Tokenizer.from_buffer(read_member(path, shape.TOKENIZER))
        # A special token, such as <unk>, is spelt as nothing.
        spellings = (self._tokenizer.id_to_token(token) or "" for token in range(self.blank))
        self.spellings = ["" if SPECIAL.fullmatch(each) else each.replace(WORD_START, " ") for each in spellings]
        self._most_at_a_frame = config["max_symbols_per_step"]
        self._memory_shape = (2 * config["num_decoder_layers"], config["decoder_hidden_size"])
        # Their steps are too small to share among threads.
        self._predictor, self._joint = (open_graph(path, name, 1) for name in (shape.PREDICTOR, shape.JOINT))

    def start(self) -> Context:
        return self._predict(self.blank, np.zeros(self._memory_shape, np.float32))

    def after(self, token: int, context: Context) -> Context:
        return self._predict(token, context.memory)

    def scores(self, frames: np.ndarray, context: Context) -> tuple[np.ndarray, np.ndarray]:
        """For each frame, the scores of the tokens, of which the last is the blank, and those of the durations."""
        [scores] = self._joint.run(None, {"frames": frames, "prediction": context.prediction})
        return scores[:, : self.blank + 1], scores[:, self.blank + 1 :]

    def decode(self, frames: np.ndarray) -> list[Emitted]:
        """What was said before can make the model pass over another speaker. So it reads each long silence anew."""
        found: list[Emitted] = []
        for each in [*self._greedy(frames, 0), None]:
            start, stop = found[-1].frames.stop if found else len(frames), each.frames.start if each else len(frames)
            if stop - start >= LONG_SILENCE_FRAMES and (each is None or self._starts_word(each)):
                more = self._greedy(frames[:stop], start)
                if more and self._starts_word(more[0]) and fmean(new.probability for new in more) >= SURE_ENOUGH:
                    found += more
            if each:
                found.append(each)
        return found

    def _starts_word(self, emitted: Emitted) -> bool:
        return self.spellings[emitted.token].startswith(" ")

    def _greedy(self, frames: np.ndarray, at: int) -> list[Emitted]:
        """Takes the likeliest step each time."""
        emitted: list[Emitted] = []
        context, at_this_frame = self.start(), 0
        while at < len(frames):
            [tokens], [durations] = self.scores(frames[at : at + 1], context)
            token, duration = int(tokens[: self.blank].argmax()), self.durations[durations.argmax()]
            if tokens[self.blank] - tokens[token] > BLANK_PENALTY:
                token = self.blank
            at_this_frame += 1
            if token == self.blank or at_this_frame == self._most_at_a_frame:
                duration = max(duration, 1)
            if token != self.blank:
                probability = float(np.exp(_logarithms(tokens)[token]))
                emitted.append(Emitted(token, probability, range(at, min(at + duration, len(frames))), context))
                context = self.after(token, context)
            if duration:
                at, at_this_frame = at + duration, 0
        return emitted

    def spell(self, term: str) -> list[int]:
        """Empty if the model lacks one of its letters."""
        tokens = self._tokenizer.encode(term, add_special_tokens=False).ids
        return tokens if all(token < self.blank and self.spellings[token] for token in tokens) else []

    def likelihood(self, tokens: list[int], frames: np.ndarray, context: Context) -> float:
        """In nats, of the likeliest way to write just these tokens over these frames."""
        count = len(frames)
        arrived = np.full(count + max(self.durations) + 1, -np.inf)
        arrived[0] = 0
        for token in [*tokens, None]:
            chances, durations = map(_logarithms, self.scores(frames, context))
            steps, written = np.array(self.durations), np.full_like(arrived, -np.inf)
            for at in range(count):
                waited = np.where(steps > 0, arrived[at] + chances[at, self.blank] + durations[at], -np.inf)
                arrived[at + steps] = np.maximum(arrived[at + steps], waited)
                if token is not None:
                    written[at + steps] = np.maximum(
                        written[at + steps], arrived[at] + chances[at, token] + durations[at]
                    )
            if token is not None:
                arrived, context = written, self.after(token, context)
        return float(arrived[count:].max())

    def _predict(self, token: int, memory: np.ndarray) -> Context:
        return Context(*self._predictor.run(None, {"token": np.array([token]), "memory": memory}))


def _logarithms(scores: np.ndarray) -> np.ndarray:
    """Of the probabilities that scores stand for."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
