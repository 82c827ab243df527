"""Cut a text into the encoder's pieces."""

import orjson
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from ...system.garbage import uncollected

LONGEST_PIECE, MOST_PIECES = 16, 126
UNKNOWN = "<unk>"


class Pieces:
    """A tokenizer with all 250,000 pieces takes a second and 300 MB to build, so each text gets one with its own."""

    @uncollected()
    def __init__(self, description: str) -> None:
        whole = orjson.loads(description)
        vocabulary = whole["model"].pop("vocab")
        self._ids = {piece: number for number, (piece, _) in enumerate(vocabulary)}
        self._scores = [score for _, score in vocabulary]
        few = {"vocab": vocabulary[: self._ids[UNKNOWN] + 1]}
        self._rules = Tokenizer.from_str(
            orjson.dumps(whole | {"model": whole["model"] | few, "added_tokens": []}).decode()
        )

    def cut(self, text: str, most: int = MOST_PIECES) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, between those that open and close a text, and each piece's place in it."""
        normalizer, splitter = self._rules.normalizer, self._rules.pre_tokenizer
        words = {word for word, _ in splitter.pre_tokenize_str(normalizer.normalize_str(text))}
        parts = {word[at : at + size + 1] for word in words for at in range(len(word)) for size in range(LONGEST_PIECE)}
        own = [(piece, self._scores[self._ids[piece]]) for piece in sorted(parts & self._ids.keys())]
        tokenizer = Tokenizer(Unigram([(UNKNOWN, 0.0), *own], 0, False))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
        found = tokenizer.encode(text)
        ids = [self._ids.get(piece, self._ids[UNKNOWN]) for piece in found.tokens[:most]]
        return [self._ids["<s>"], *ids, self._ids["</s>"]], found.offsets[:most]
