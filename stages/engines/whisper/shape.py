"""The sizes that tell one Whisper model from another."""

from dataclasses import dataclass

from ....schemas.language import LANGUAGES_BY_TOKEN

ENGLISH_ONLY_VOCABULARY = 51864
LARGE_V3_VOCABULARY = 51866
SIZES_BY_LAYERS = {(4, 4): "tiny", (6, 6): "base", (12, 12): "small", (24, 24): "medium", (32, 32): "large-v2"}
V3_SIZES_BY_LAYERS = {(32, 32): "large-v3", (32, 4): "large-v3-turbo"}


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    audio_context: int
    audio_width: int
    audio_heads: int
    audio_layers: int
    text_context: int
    text_width: int
    text_heads: int
    text_layers: int
    mel_bins: int

    @property
    def multilingual(self) -> bool:
        return self.vocabulary > ENGLISH_ONLY_VOCABULARY

    @property
    def language_tokens(self) -> tuple[str, ...]:
        """The languages in the order of their tokens. Before large-v3, Cantonese has none."""
        return LANGUAGES_BY_TOKEN if self.vocabulary >= LARGE_V3_VOCABULARY else LANGUAGES_BY_TOKEN[:-1]

    @property
    def languages(self) -> frozenset[str]:
        return frozenset(self.language_tokens if self.multilingual else ["en"])

    @property
    def original(self) -> str | None:
        """The size of OpenAI's model that it was probably made from."""
        sizes = V3_SIZES_BY_LAYERS if self.vocabulary == LARGE_V3_VOCABULARY else SIZES_BY_LAYERS
        size = sizes.get((self.audio_layers, self.text_layers))
        return size if self.multilingual or size is None else f"{size}.en"
