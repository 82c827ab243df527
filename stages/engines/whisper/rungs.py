"""What Whisper can do, and the settings that it tries on a chunk, in order."""

from collections.abc import Iterator

from ....schemas.attempt import Decoding, Habits
from ....schemas.chunk import WINDOW_MS
from ..provider import RETRY_BEAM_SIZE, Abilities, Wishes
from .shape import Shape
from .tokens import TOKEN_LIMIT

# Enough to leave a loop; more invents words.
RETRY_TEMPERATURE = 0.3


def whisper_abilities(shape: Shape, aligns_words: bool, batch_size: int) -> Abilities:
    return Abilities(
        window_ms=WINDOW_MS,
        languages=shape.languages,
        batch_size=batch_size,
        aligns_words=aligns_words,
        may_write_timestamps=True,
        habits=Habits(token_limit=TOKEN_LIMIT),
    )


def whisper_rungs(wishes: Wishes) -> Iterator[Decoding]:
    beam_size = wishes.beam_size
    at_first = wishes.needs_timestamps and wishes.writes_timestamps()
    yield Decoding(timestamp_tokens=at_first, beam_size=beam_size, prompt=wishes.prompt)
    # Retries go without the prompt, which is a common cause of loops and echoes.
    timestamp_tokens = wishes.writes_timestamps()
    if timestamp_tokens == at_first:
        beam_size = RETRY_BEAM_SIZE if beam_size == 1 else 1
    yield Decoding(timestamp_tokens=timestamp_tokens, beam_size=beam_size)
    yield Decoding(timestamp_tokens=timestamp_tokens, temperature=RETRY_TEMPERATURE, best_of=wishes.best_of)
