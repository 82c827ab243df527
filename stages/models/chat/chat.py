"""Ask a language model's server: what the protocols have in common."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx
import orjson

from ....schemas.errors import NightscribeError
from ....schemas.message import Message
from ....schemas.settings import Settings
from ...text.chinese import HAN
from ...text.printing import one_line

# Models keep to shorter texts better, and a larger window costs memory.
USUAL_WINDOW, SAFE_WINDOW = 8192, 4096
PROBE_SECONDS = 10
LARGEST_REPLY_BYTES = 4_000_000
OVERFLOW = re.compile(r"(?i)context[ _](?:length|size|window)|maximum context|too (?:long|many tokens)")
# A server that cuts a prompt keeps a good part of its window. A smaller count is a cached prompt, or no count at all.
SHORTEST_CUT_PROMPT_TOKENS = 256
LONGEST_ERROR = 200
SETTINGS_AT_FAULT = {401: "summarizer_key", 403: "summarizer_key", 404: "summarizer_model and summarizer_url"}

Examples = Sequence[tuple[str, str]]
"""Requests, each with its right reply."""


class ModelError(NightscribeError):
    """This request failed, and another may work."""


class RefusedError(ModelError):
    """Asking again would not help."""


class BadRequestError(ModelError):
    """The server does not take a part of the request."""

    def __init__(self, message: str, said: str) -> None:
        super().__init__(message)
        self.said = said


class BusyError(ModelError):
    def __init__(self, message: str, wait_seconds: float) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class TooLongError(ModelError):
    """The request or its reply does not fit the window."""


def most_tokens(text: str) -> int:
    """Cautious, since Ollama can't count for us: each digit and mark may be a token, and a Chinese character more."""
    letters, chinese = len(re.findall("[A-Za-z ]", text)), len(re.findall(f"[{HAN}]", text))
    return round(letters / 3.5 + chinese * 0.3 + len(text) - letters)


def fewest_tokens(text: str) -> int:
    return round(0.9 * len(text.split()) + 0.5 * len(re.findall(f"[{HAN}]", text)))


def turns_of(instructions: str, examples: Examples) -> list[tuple[str, str]]:
    worked = [turn for example in examples for turn in zip(("user", "assistant"), example, strict=True)]
    return [("system", instructions), *worked]


class ChatServer(ABC):
    def __init__(self, settings: Settings, url: str, model: str, key: str | None = None) -> None:
        self.settings, self.model, self.url, self._key = settings, model, url.rstrip("/"), key
        self.backend = settings.summarizer
        self.window = settings.summarizer_window or SAFE_WINDOW
        self.identity: object = None
        """Changes when another model comes to stand behind the same name, as far as the server tells."""
        # No proxy and no redirect: the transcript goes to this address alone.
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, trust_env=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    @property
    def root(self) -> str:
        return re.sub(r"/(?:v1|api)$", "", self.url)

    @abstractmethod
    def prepare(self) -> None:
        """Find the window, before any text is sent."""

    def ask(
        self, instructions: str, content: str, schema: dict[str, Any], reply_tokens: int, examples: Examples = ()
    ) -> str:
        turns = [*turns_of(instructions, examples), ("user", content)]
        messages = [{"role": role, "content": text} for role, text in turns]
        try:
            text, was_cut, prompt_tokens = self._chat(messages, schema, reply_tokens)
        except (LookupError, TypeError, AttributeError) as error:
            raise ModelError(Message("{} does not answer as {} servers do", self.url, self.backend)) from error
        if was_cut:
            raise TooLongError(Message("the model's reply was cut off"))
        sent_tokens = fewest_tokens(" ".join(text for _, text in turns))
        if isinstance(prompt_tokens, int) and SHORTEST_CUT_PROMPT_TOKENS <= prompt_tokens < sent_tokens:
            raise TooLongError(Message("the server read only {} tokens of the request", prompt_tokens))
        return self._without_key(text) if isinstance(text, str) else ""

    def ask_at_once(
        self, instructions: str, contents: Sequence[str], schema: dict[str, Any], reply_tokens: int, examples: Examples
    ) -> Iterator[tuple[int, str | None]]:
        """Replies by their contents' numbers, from a model that is faster with many. None is one that was cut off."""
        return iter(())

    @abstractmethod
    def _chat(self, messages: list[dict[str, str]], schema: dict[str, Any], reply_tokens: int) -> tuple[Any, bool, Any]:
        """The reply, whether it was cut, and how many tokens the server read."""

    def _fit(self, offered: object) -> None:
        if isinstance(offered, int) and offered > 0:
            self.window = min(offered, self.settings.summarizer_window or USUAL_WINDOW)

    def _probe(self, url: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """Asks a route that only some servers have."""
        with suppress(ModelError):
            return self._call(url, body, PROBE_SECONDS)
        return {}

    def _call(self, url: str, body: dict[str, Any] | None = None, seconds: float | None = None) -> dict[str, Any]:
        seconds = min(seconds or float("inf"), self.settings.summarizer_seconds)
        deadline, data = time.monotonic() + seconds, b""
        try:
            with self._client.stream("POST" if body else "GET", url, json=body, timeout=seconds) as response:
                for part in response.iter_bytes():
                    data += part
                    if time.monotonic() > deadline:  # A trickle never runs into the client's own limit.
                        raise httpx.ReadTimeout("")
                    if len(data) > LARGEST_REPLY_BYTES:
                        raise ModelError(Message("the reply of {} does not end", self.url))
        except httpx.TimeoutException as error:
            raise ModelError(
                Message(
                    "{} gave no reply in {} s. Use a smaller model, or raise summarizer_seconds",
                    self.url,
                    f"{seconds:g}",
                )
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelError(
                Message("{} does not answer ({}). Start its server", self.url, self._brief(error))
            ) from error
        if not response.is_success:
            raise self._refusal(response, data.decode(errors="replace"))
        with suppress(orjson.JSONDecodeError):
            if isinstance(content := orjson.loads(data), dict):
                return content
        raise ModelError(Message("{} did not answer in JSON. Check summarizer_url", self.url))

    def _refusal(self, response: httpx.Response, said: str) -> ModelError:
        code = response.status_code
        message = Message("{} answered {} ({})", self.url, code, self._brief(said))
        if code in SETTINGS_AT_FAULT:
            return RefusedError(Message("{}. Check {}", message, SETTINGS_AT_FAULT[code]))
        if response.is_redirect:
            return RefusedError(message)
        if (wait := _retry_after(response)) is not None:
            if wait > self.settings.summarizer_seconds:
                return RefusedError(
                    Message("{}, and asks to wait {} s, which is over summarizer_seconds", message, f"{wait:.0f}")
                )
            return BusyError(message, wait)
        if code != 429 and (OVERFLOW.search(said) or code == 413):
            return TooLongError(message)
        return BadRequestError(message, said) if code in (400, 422) else ModelError(message)

    def _brief(self, said: object) -> str:
        # Servers echo a wrong key, some with its middle starred out.
        text = re.sub(r"\S*\*{3,}\S*", "(key)", self._without_key(str(said)))
        return one_line(text)[:LONGEST_ERROR]

    def _without_key(self, text: str) -> str:
        return re.sub(rf"(?<![A-Za-z]){re.escape(self._key)}(?![A-Za-z])", "(key)", text) if self._key else text


def _retry_after(response: httpx.Response) -> float | None:
    """How many seconds the server asks us to wait. Its header holds those, or a date."""
    given = response.headers.get("retry-after", "").strip()
    with suppress(ValueError):
        is_seconds = re.fullmatch(r"\d+(?:\.\d+)?", given)
        return float(given) if is_seconds else max(0, parsedate_to_datetime(given).timestamp() - time.time())
    return None
