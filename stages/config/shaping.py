"""The settings that a result depends on."""

from typing import Any

from pydantic import ValidationError

from ...schemas.errors import NightscribeError
from ...schemas.settings import Settings
from ..store.files import short_key
from ..text.printing import printable

# The settings that change the text. Secrets are not among them, so none can reach run.json.
SHAPING = (
    "model",
    "quantization",
    "language",
    "glossary",
    "beam_size",
    "flash_attention",
    "best_of",
    "chunk_seconds",
    "overlap_seconds",
    "channels",
    "speakers",
    "voice_model",
)
# These came after release 0.1.0, so at their defaults they count as unset.
LATER = ("speakers", "voice_model")


def shaping_settings(settings: Settings) -> dict[str, Any]:
    values = {name: getattr(settings, name) for name in SHAPING}
    return {
        name: value if isinstance(value, int | float | None) else printable(value) for name, value in values.items()
    }


def settings_key(settings: Settings, model_sha256: str, prompt: str) -> str:
    """Stored in the ledger. Unset settings don't count, so that adding one makes no old result look outdated."""
    shaping = shaping_settings(settings) | {"model": model_sha256, "glossary": prompt}
    shaping |= {name: None for name in LATER if shaping[name] == Settings.model_fields[name].default}
    return short_key(sorted((name, value) for name, value in shaping.items() if value is not None))


def with_shaping(settings: Settings, stored: dict[str, Any]) -> Settings:
    """A later release that shares the ledger may have stored settings or values that we lack."""
    # The cure for a voice model that failed is to name another.
    earlier = {name: stored[name] for name in SHAPING if name in stored and name != "voice_model"}
    try:
        return Settings.model_validate(dict(settings) | earlier)
    except ValidationError as error:
        problem = error.errors()[0]
        raise NightscribeError(
            f"The settings of its first run can't be used ({problem['msg']}). `nightscribe run` does it with yours."
        ) from error
