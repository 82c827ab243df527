"""The synthesizers. Each turns one sentence into the bytes of a sound file."""

import io
import os
import re
import tempfile
import time
import wave
from collections.abc import Callable
from functools import cache
from pathlib import Path

import httpx
import orjson

from ...schemas.errors import UnavailableError, UsageError
from ...schemas.language import language_name
from ...schemas.settings import Settings, full_path
from ..models.download import download_files
from ..models.helpers import Fetching, get_helper
from ..system.onnx import open_model
from ..text.printing import Say, one_line

Voice = Callable[[str], bytes]
REPOSITORY = "rhasspy/piper-voices"
# Only voices whose recordings, and those of any voice they were tuned from, allow commercial use.
DEFAULTS = {
    "en": "en_US-ljspeech-medium",
    "de": "de_DE-thorsten-medium",
    "es": "es_ES-davefx-medium",
    "fr": "fr_FR-siwis-medium",
}
# These were first tuned from lessac, which is for research only, and later from these bases, under the same file names.
RETRAINED_FROM = {"de_DE-thorsten-medium": "rdh", "es_ES-davefx-medium": "rdh", "fr_FR-siwis-medium": "hifi_tts_92"}
# espeak-ng's N_PATH_HOME on macOS, and on Linux before Piper 1.5. A path that does not fit it ends the process.
ESPEAK_PATH_BYTES = 160
PIPER_NAME = re.compile(r"([a-z]{2,3})_[A-Z]{2}-\w+-\w+")
REQUEST_SECONDS, LARGEST_REPLY_BYTES = 180, 30_000_000


def fetch_piper(language: str, settings: Settings, say: Say, fetching: Fetching) -> Path:
    code, named = language.partition("-")[0], settings.speech_voice or ""
    if named.endswith(".onnx"):
        return full_path(named)
    if named and not PIPER_NAME.fullmatch(named):
        raise UsageError(
            f"speech_voice must be a Piper voice such as {DEFAULTS['en']}, or an .onnx file, not {named!r}."
        )
    if not (name := named if named.startswith(f"{code}_") else DEFAULTS.get(code)):
        raise UnavailableError(
            f"There is no default voice for {language_name(code)}. Set speech_voice to a Piper voice for it whose "
            "licence suits you, or speech_url to a speech server. docs/speaking.md names some."
        )
    place, base = f"{code}/{name.replace('-', '/')}", RETRAINED_FROM.get(name)
    file = f"{place}/{name}.onnx"

    def with_its_settings(folder: Path, say: Say) -> Path:
        import onnx

        if base:
            _check_card(name, base, download_files(REPOSITORY, [f"{place}/MODEL_CARD"], folder, say)[0])
        weights, config = download_files(REPOSITORY, [file, f"{file}.json"], folder, say)
        onnx.helper.set_model_props(model := onnx.load(weights), {"piper": config.read_text("utf-8")})
        onnx.save(model, weights)
        return weights

    # A copy stored under the plain name may date from before the retraining.
    stored_as = f"{place}/{name}-from-{base}.onnx" if base else file
    return get_helper(f"{REPOSITORY}/{stored_as}", settings.models_dir, say, fetching, make=with_its_settings)


def _check_card(name: str, base: str, card: Path) -> None:
    if base not in card.read_text("utf-8", errors="replace"):
        raise UnavailableError(
            f"The model card of {name} does not name its base {base}, so this may be the earlier voice, which is for "
            "research only. Update the mirror that HF_ENDPOINT names, or set speech_voice to another voice."
        )


@cache
def _espeak_data() -> Path:
    """A path to espeak-ng's data that is short enough for it, wherever Piper is installed."""
    from piper.phonemize_espeak import ESPEAK_DATA_DIR

    if len(os.fsencode(ESPEAK_DATA_DIR)) < ESPEAK_PATH_BYTES:
        return ESPEAK_DATA_DIR
    # The link stays: espeak-ng goes on reading through it, and crashes if it is started again with another path.
    folder = tempfile.mkdtemp(prefix="nightscribe-", dir="/tmp")  # TMPDIR may be too long as well.
    (link := Path(folder, "espeak-ng-data")).symlink_to(ESPEAK_DATA_DIR)
    return link


def load_piper(path: Path) -> Voice:
    from piper import PiperConfig, PiperVoice

    try:
        session = open_model(path)
        config = session.get_modelmeta().custom_metadata_map.get("piper") or Path(f"{path}.json").read_bytes()
        voice = PiperVoice(session, PiperConfig.from_dict(orjson.loads(config)))
    except Exception as error:  # onnxruntime's errors have no common class.
        raise UsageError(
            f"{path} is no Piper voice with its .onnx.json beside it ({one_line(error)[:120]})."
        ) from error
    voice.espeak_data_dir = _espeak_data()

    def synthesize(text: str) -> bytes:
        with wave.open(content := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
            # Piper reads what stands in double brackets as phonemes.
            for chunk in voice.synthesize(re.sub(r"[\[\]]", " ", text)):
                file.writeframes(chunk.audio_int16_bytes)
        return content.getvalue()

    return synthesize


def server_voice(settings: Settings) -> Voice:
    url = f"{(settings.speech_url or '').removesuffix('/audio/speech').removesuffix('/v1')}/v1/audio/speech"
    headers = {"Authorization": f"Bearer {settings.speech_key.get_secret_value()}"} if settings.speech_key else {}
    # mlx-audio has its own name for the instruction.
    fields = {"model": settings.speech_model, "voice": settings.speech_voice, "response_format": "wav"}
    fields |= dict.fromkeys(("instructions", "instruct"), settings.speech_style)

    def synthesize(text: str) -> bytes:
        body, data = {name: value for name, value in fields.items() if value} | {"input": text}, bytearray()
        deadline = time.monotonic() + REQUEST_SECONDS
        try:
            # No proxy and no redirect: the minutes go to this address alone.
            with httpx.stream(
                "POST", url, json=body, headers=headers, timeout=REQUEST_SECONDS, trust_env=False
            ) as reply:
                for part in reply.iter_bytes():
                    data += part
                    if len(data) > LARGEST_REPLY_BYTES or time.monotonic() > deadline:
                        raise UnavailableError(f"The reply of {url} does not end. Check speech_model.")
        except httpx.HTTPError as error:
            raise UnavailableError(f"{url} does not answer ({type(error).__name__}). Start its server.") from error
        if not reply.is_success:
            said = "" if reply.status_code in (401, 403) else f" ({one_line(data.decode(errors='replace'))[:200]})"
            raise UnavailableError(
                f"{url} answered {reply.status_code}{said}. Check speech_model, speech_voice and speech_key."
            )
        return bytes(data)

    return synthesize
