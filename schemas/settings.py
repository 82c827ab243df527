"""Every setting, with its default and its meaning."""

import ipaddress
import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import platformdirs
from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from .chunk import Channels
from .language import normalize_language
from .model import AUTO, Quantization, WhisperEngine


def full_path(path: str | Path) -> Path:
    """Unlike Path.expanduser, this leaves ~name alone where there is no such user."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


def _storable(path: Path) -> Path:
    if re.search("[\0\ud800-\udfff]", str(path)):
        raise ValueError("the path holds bytes that are not text. Rename the folder, or link to it")
    if str(path).startswith("~") and os.path.expanduser(path) == str(path):  # noqa: PTH111
        raise ValueError(f"there is no user {path.parts[0][1:]!r}. For your own home folder, start with ~/")
    return full_path(path)


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def read_speakers(given: object) -> Literal["auto", "off"] | int:
    typed = str(given).strip().lower()
    if typed in ("auto", "true"):
        return "auto"
    if typed in ("off", "false"):
        return "off"
    if re.fullmatch(r"\d{1,9}", typed) and 1 <= int(typed) <= MOST_SPEAKERS:
        return int(typed)
    raise ValueError(f"write auto, off, or a number from 1 to {MOST_SPEAKERS}")


MOST_SPEAKERS = 50
Speakers = Annotated[Literal["auto", "off"] | int, BeforeValidator(read_speakers)]
VOICE_MODEL = "csukuangfj/speaker-embedding-models/3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
ALLOW_REMOTE = "To send transcripts there, set summarizer_remote = true"
UserPath = Annotated[Path, AfterValidator(_storable)]
API_SECRET = re.compile(r"[!-9;-~]+:[!-~]+")
WORK_HOURS = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)\s*[-–]\s*([01]?\d|2[0-4]):([0-5]\d)")


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_default=True, use_attribute_docstrings=True, allow_inf_nan=False
    )

    format_version: Literal[1] = 1
    """The version of this file's format."""
    inbox: UserPath = Path("~/nightscribe/inbox")
    """The folder that the watcher and the nightly run look in."""
    output: UserPath = Path("~/nightscribe/results")
    """The folder that gets one subfolder for each recording."""

    model: str = Field(default=AUTO, min_length=1)
    """auto (by language), parakeet, a Whisper size, a hub repository, a folder of safetensors or a ggml file."""
    quantization: Quantization = "q8_0"
    """How Whisper's converted weights are stored: q8_0, f16 or q4_0."""
    engine: Literal["auto"] | WhisperEngine = "auto"
    """What runs Whisper: whisper.cpp, ctranslate2, or auto for the one that is faster on this machine."""
    language: str | None = None
    """A tag or name such as en, zh-TW or German. Unset: detected, and may change within a recording."""
    glossary: UserPath | None = None
    """A text file of names and terms, one a line. Unset: glossary.txt in the home folder, if it is there."""
    workers: int | None = Field(default=None, ge=1)
    """Worker processes. Unset: as tuned, else from cores and free memory."""
    threads: int | None = Field(default=None, ge=1)
    """Threads for each worker. Unset: as tuned, else the cores divided among the workers."""
    gpu: bool = True
    """Use Metal or CUDA where the engine has it."""
    beam_size: int | None = Field(default=None, ge=1, le=8)
    """1 is greedy. Unset: as tuned, else 1; 2 for Chinese on the tuned build; on Metal, the faster of 1 and 5."""
    flash_attention: bool | None = None
    """May be faster on a GPU, but word times become estimates. Unset: as tuned, else off."""
    best_of: int = Field(default=2, ge=1, le=8)
    """Candidates drawn in a retry that samples."""
    chunk_seconds: float | None = Field(default=None, ge=5, le=600)
    """Cut chunks of this fixed length. Unset: fill the model's windows with speech."""
    overlap_seconds: float = Field(default=1.0, ge=0, le=10)
    """Audio that neighbouring chunks share where a cut may touch speech."""
    channels: Channels = "auto"
    """Whether each channel and track is one speaker: auto (judged by their sound), separate or mix."""
    speakers: Speakers = "auto"
    """Tell voices apart: auto, off, or the number of people who speak."""
    voice_model: str = Field(default=VOICE_MODEL, min_length=1)
    """The model that tells them apart: an ONNX file, or owner/repository/file.onnx on Hugging Face."""
    report_audio: bool = True
    """Put a compact copy of the audio beside the report, for its player."""
    shared_results: bool = False
    """Results are open to all that the umask allows. Otherwise none is more readable than its recording."""
    max_hours: float = Field(default=24.0, gt=0)
    """Longer recordings are refused."""

    summarizer: Literal["auto", "builtin", "ollama", "openai", "gguf", "smollm3"] = "auto"
    """What words the minutes: builtin, gguf, smollm3, ollama or openai. auto: a writer if fetched, else builtin."""
    summarizer_model: str | None = None
    """The model's name on its server; for gguf a file, or a repository on Hugging Face."""
    summarizer_url: str | None = None
    """The server's address. Unset: Ollama's usual one."""
    summarizer_key: SecretStr | None = None
    """The server's API key, if it needs one."""
    summarizer_remote: bool = False
    """Allow transcripts to be sent to another machine, or to a model that runs in a cloud."""
    summarizer_window: int | None = Field(default=None, ge=1024)
    """Tokens for a request and its reply. Unset: what the server offers, up to 8192; 4096 if it does not say."""
    summarizer_seconds: float = Field(default=600.0, gt=0, le=86_400)
    """How long one request may take."""
    minutes_language: str | None = None
    """Have the model translate the checked minutes. Unset: the meeting's language."""
    minutes_template: UserPath | None = None
    """A TOML file that orders, renames and adds sections of the minutes."""
    markdown_folder: UserPath | None = None
    """A folder, such as one in an Obsidian vault, that gets a Markdown copy of each meeting's minutes."""
    calendar: UserPath | None = None
    """An iCalendar file, whose events give meetings their titles and attendees."""

    speak_digest: bool = False
    """The nightly run reads its digest aloud. It needs the extra `speak`."""
    speech_voice: str | None = None
    """A Piper voice's name or .onnx file, or the server's name for a voice. Unset: by language."""
    speech_url: str | None = None
    """An OpenAI-style speech server, in place of Piper."""
    speech_model: str | None = None
    """The model's name on that server."""
    speech_style: str | None = None
    """An instruction on how to speak, for a server's model that takes one."""
    speech_key: SecretStr | None = None
    """That server's API key, if it needs one."""
    speech_remote: bool = False
    """Allow minutes to be sent to a speech server on another machine."""

    mode: Literal["watch", "nightly", "both"] = "both"
    """What starts work in the service: watch, nightly or both."""
    import_transcripts: bool = False
    """Also take transcripts from the inbox, except those beside a recording."""
    settle_seconds: float = Field(default=10.0, ge=0)
    """How long a file must stay unchanged before it is taken."""
    cron: str = "0 2 * * *"
    """When the nightly run starts."""
    timezone: str | None = None
    """The zone of meetings' dates, cron and work_hours, such as Asia/Taipei. Unset: this machine's."""
    work_hours: str | None = None
    """The service starts recordings only in these hours, such as 22:00-07:00."""
    only_on_mains: bool = False
    """The service starts no recording on battery power."""
    after_command: list[str] = []
    """A program and its arguments, run after each delivery or failure with the facts as JSON on standard input."""
    keep_days: float = Field(default=30.0, gt=0)
    """How long checkpoints and Prefect's history are kept. Results are never deleted."""

    host: str = "127.0.0.1"
    """The address that the server listens on. The secret is needed on any address."""
    port: int = Field(default=4200, ge=1, le=65535)
    """The port of the server and its UI."""
    review_port: int = Field(default=4280, ge=1, le=65535)
    """The port of the service's pages for review, on 127.0.0.1 only. If it is taken, a free one is used."""
    api_secret: SecretStr | None = None
    """user:password for the server. Unset: generated."""
    database_url: SecretStr | None = None
    """A postgresql+asyncpg:// address for Prefect's database. Unset: SQLite in home."""
    server_url: str | None = None
    """Another machine's server. With it, serve only takes runs from there."""

    home: UserPath = platformdirs.user_data_path("nightscribe")
    """The folder for checkpoints and Prefect's state. Keep it on a local disk."""
    models_dir: UserPath = platformdirs.user_cache_path("nightscribe") / "models"
    """The folder for weights and the tuned build."""

    @field_validator("language", "minutes_language")
    @classmethod
    def _known_language(cls, typed: str | None) -> str | None:
        return normalize_language(typed or "")

    @field_validator("model", "voice_model")
    @classmethod
    def _no_blanks(cls, name: str) -> str:
        return name.strip()

    @field_validator("cron")
    @classmethod
    def _valid_cron(cls, cron: str) -> str:
        try:
            CronSim(cron, datetime(2000, 1, 1))
        except CronSimError as error:
            raise ValueError(f"{error}. Write minute, hour, day, month and weekday, such as '0 2 * * *'") from error
        return cron

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise ValueError(f"there is no time zone {name!r}. Use a name such as Asia/Taipei") from error

    @field_validator("work_hours")
    @classmethod
    def _valid_hours(cls, hours: str | None) -> str | None:
        if hours and not WORK_HOURS.fullmatch(hours):
            raise ValueError("write it like 22:00-07:00")
        return hours

    @field_validator("api_secret")
    @classmethod
    def _user_and_password(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is not None and not API_SECRET.fullmatch(secret.get_secret_value()):
            raise ValueError("write it as user:password, in ASCII without spaces")
        return secret

    @field_validator("summarizer_url", "speech_url")
    @classmethod
    def _plain_address(cls, url: str | None, field: ValidationInfo) -> str | None:
        key_setting = (field.field_name or "").replace("_url", "_key")
        # The address appears in messages, so it must hold no secret.
        if url is not None and not re.fullmatch(
            r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?", url, re.ASCII
        ):
            raise ValueError(f"write it like http://127.0.0.1:8080/v1, and put any key in {key_setting}")
        return url and url.rstrip("/")

    @field_validator("summarizer_key", "speech_key")
    @classmethod
    def _sendable_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("write it in ASCII, without spaces")
        return key

    @model_validator(mode="after")
    def _summarizer_is_named(self) -> Self:
        if self.summarizer in ("ollama", "gguf") and not self.summarizer_model:
            raise ValueError(f"the {self.summarizer} summarizer needs summarizer_model")
        if self.summarizer == "openai" and not self.summarizer_url:
            raise ValueError("the openai summarizer needs summarizer_url, such as http://127.0.0.1:8080/v1")
        if self.summarizer in ("ollama", "openai") and not self.summarizer_remote:
            if self.summarizer_url and not is_loopback(urlsplit(self.summarizer_url).hostname):
                raise ValueError(f"{self.summarizer_url} is not on this machine. {ALLOW_REMOTE}")
            if re.search(r"(?i)[-:]cloud$", self.summarizer_model or ""):
                raise ValueError(f"{self.summarizer_model} runs in a cloud. {ALLOW_REMOTE}")
        return self

    @model_validator(mode="after")
    def _speech_stays_here(self) -> Self:
        if self.speech_url and not (self.speech_remote or is_loopback(urlsplit(self.speech_url).hostname)):
            raise ValueError(
                f"{self.speech_url} is not on this machine. To send minutes there, set speech_remote = true"
            )
        return self

    @model_validator(mode="after")
    def _overlap_fits(self) -> Self:
        if self.chunk_seconds and self.overlap_seconds > self.chunk_seconds / 2:
            raise ValueError("overlap_seconds must be at most half of chunk_seconds")
        return self

    @property
    def overlap_ms(self) -> int:
        return round(self.overlap_seconds * 1000)

    @property
    def chunk_ms(self) -> int | None:
        return round(self.chunk_seconds * 1000) if self.chunk_seconds else None
