"""Between text and Whisper's tokens."""

import re
from collections.abc import Callable, Container

TOKEN_LIMIT, PROMPT_TOKENS = 220, 223
END_OF_TEXT = "<|endoftext|>"
# Byte-level BPE spells a printable byte as itself, and the others as code points from 256 up.
PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
UNPRINTABLE = dict(enumerate(sorted(set(range(256)) - set(PRINTABLE)), 256))


def token_bytes(spelling: str) -> bytes:
    return spelling.translate(UNPRINTABLE).encode("latin-1")


def fitted(prompt: str, vocabulary: Callable[[], Container[bytes]]) -> str:
    """Whisper would drop the start of a longer prompt, without saying so."""
    while len(prompt.encode()) > PROMPT_TOKENS and len(tokenize(prompt, vocabulary())) > PROMPT_TOKENS:
        prompt = f"{head}." if (head := prompt.rpartition(", ")[0]) else ""
    return prompt


def tokenize(text: str, vocabulary: Container[bytes]) -> list[bytes]:
    """Cuts by the longest match within each word, as whisper.cpp does. Its binding's own call overruns a buffer."""
    tokens = []
    for word in re.findall(rb"'(?:[stmd]|re|ve|ll)| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+", text.encode()):
        while word:
            length = next((end for end in range(len(word), 0, -1) if word[:end] in vocabulary), 1)
            tokens.append(word[:length])
            word = word[length:]
    return tokens
