"""Ask a language model: through Ollama's own API, or any OpenAI-style server."""

import os
import re
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
import orjson

from ...schemas.errors import NightscribeError
from ...schemas.settings import ALLOW_REMOTE, Settings
from ..text import HAN, printable

OLLAMA_PORT = 11434
# Models keep to shorter texts better, and a larger window costs memory.
USUAL_WINDOW, SAFE_WINDOW = 8192, 4096
PROBE_SECONDS = 10
LARGEST_REPLY_BYTES = 4_000_000
OVERFLOW = re.compile(r"(?i)context[ _](?:length|size|window)|maximum context|too (?:long|many tokens)")
# A server that cuts a prompt keeps a good part of its window. A smaller count is a cached prompt, or no count at all.
SHORTEST_CUT_PROMPT_TOKENS = 256
LONGEST_ERROR = 200


class ModelError(NightscribeError):
    """This request failed, and another may work."""


class RefusedError(ModelError):
    """Asking again would not help."""


class TooLongError(ModelError):
    """The request or its reply does not fit the window."""


def ollama_url() -> str:
    """Always on this machine, whatever host Ollama's own variable names."""
    port = re.search(r":(\d+)/?$", os.environ.get("OLLAMA_HOST", ""))
    return f"http://127.0.0.1:{port[1] if port else OLLAMA_PORT}"


def most_tokens(text: str) -> int:
    """Cautious, since Ollama can't count for us: each digit and mark may be a token, and a Chinese character more."""
    letters, chinese = len(re.findall("[A-Za-z ]", text)), len(re.findall(f"[{HAN}]", text))
    return round(letters / 3.5 + chinese * 0.3 + len(text) - letters)


def fewest_tokens(text: str) -> int:
    return round(0.9 * len(text.split()) + 0.5 * len(re.findall(f"[{HAN}]", text)))


class Server(ABC):
    """The protocols' common part."""

    backend: str

    def __init__(self, settings: Settings, url: str, model: str, key: str | None = None) -> None:
        self.settings, self.model, self.url, self._key = settings, model, url.rstrip("/"), key
        self.window = settings.summarizer_window or SAFE_WINDOW
        self.identity: object = None
        """Changes when another model comes to stand behind the same name, as far as the server tells."""
        # No proxy and no redirect: the transcript goes to this address alone.
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, trust_env=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    @abstractmethod
    def prepare(self) -> None:
        """Find the window, before any text is sent."""

    def ask(self, instructions: str, content: str, schema: dict[str, Any], reply_tokens: int) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": content}]
        try:
            text, was_cut, prompt_tokens = self._chat(messages, schema, reply_tokens)
        except (LookupError, TypeError, AttributeError) as error:
            raise ModelError(f"{self.url} does not answer as {self.backend} servers do") from error
        if was_cut:
            raise TooLongError("the model's reply was cut off")
        if isinstance(prompt_tokens, int) and SHORTEST_CUT_PROMPT_TOKENS <= prompt_tokens < fewest_tokens(
            instructions + content
        ):
            raise TooLongError(f"the server read only {prompt_tokens} tokens of the request")
        return self._without_key(text) if isinstance(text, str) else ""

    @abstractmethod
    def _chat(self, messages: list[dict[str, str]], schema: dict[str, Any], reply_tokens: int) -> tuple[Any, bool, Any]:
        """The reply, whether it was cut, and how many tokens the server read."""

    def _fit(self, offered: object) -> None:
        if isinstance(offered, int) and offered > 0:
            self.window = min(offered, self.settings.summarizer_window or USUAL_WINDOW)

    def _probe(self, url: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """For routes that only some servers have."""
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
                        raise ModelError(f"the reply of {self.url} does not end")
        except httpx.TimeoutException as error:
            raise ModelError(
                f"{self.url} gave no reply in {seconds:g} s. Use a smaller model, or raise summarizer_seconds"
            ) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ModelError(f"{self.url} does not answer ({self._brief(error)}). Start its server") from error
        if not response.is_success:
            said = data.decode(errors="replace")
            kind = TooLongError if OVERFLOW.search(said) or response.status_code == 413 else ModelError
            kind = RefusedError if response.status_code in (401, 403, 404) or response.is_redirect else kind
            cure = {401: "summarizer_key", 403: "summarizer_key", 404: "summarizer_model and summarizer_url"}.get(
                response.status_code
            )
            raise kind(
                f"{self.url} answered {response.status_code} ({self._brief(said)}){f'. Check {cure}' if cure else ''}"
            )
        with suppress(orjson.JSONDecodeError):
            if isinstance(content := orjson.loads(data), dict):
                return content
        raise ModelError(f"{self.url} did not answer in JSON. Check summarizer_url")

    def _brief(self, said: object) -> str:
        # Servers echo a wrong key, some with its middle starred out.
        return printable(re.sub(r"\S*\*{3,}\S*", "(key)", " ".join(self._without_key(str(said)).split())))[
            :LONGEST_ERROR
        ]

    def _without_key(self, text: str) -> str:
        return re.sub(rf"(?<![A-Za-z]){re.escape(self._key)}(?![A-Za-z])", "(key)", text) if self._key else text


class Ollama(Server):
    backend = "ollama"

    @property
    def root(self) -> str:
        return re.sub(r"/(?:v1|api)$", "", self.url)

    def prepare(self) -> None:
        description = self._call(f"{self.root}/api/show", {"model": self.model})
        if (description.get("remote_host") or description.get("remote_model")) and not self.settings.summarizer_remote:
            raise RefusedError(f"{self.model} runs in a cloud. {ALLOW_REMOTE}")
        self.identity = description.get("modified_at")
        facts = description.get("model_info")
        self._fit(
            next((value for name, value in facts.items() if name.endswith(".context_length")), None)
            if isinstance(facts, dict)
            else None
        )

    def _chat(self, messages: list[dict[str, str]], schema: dict[str, Any], reply_tokens: int) -> tuple[Any, bool, Any]:
        options = {"num_ctx": self.window, "num_predict": reply_tokens, "temperature": 0, "seed": 0}
        # Without truncate and shift, it would silently drop what does not fit.
        flags = dict.fromkeys(("stream", "think", "truncate", "shift"), False)
        reply = self._call(
            f"{self.root}/api/chat",
            {"model": self.model, "messages": messages, "format": schema, "options": options} | flags,
        )
        return reply["message"]["content"], reply.get("done_reason") == "length", reply.get("prompt_eval_count")


class OpenAIStyle(Ollama):
    """Ollama's OpenAI-style route cuts long prompts without a word, so an Ollama found here gets its own API."""

    backend = "openai"
    _is_ollama = False

    def prepare(self) -> None:
        self._is_ollama = list(self._probe(f"{self.root}/api/version")) == ["version"] and "models" in self._probe(
            f"{self.root}/api/tags"
        )
        if self._is_ollama:
            return super().prepare()
        with suppress(LookupError, TypeError, AttributeError):
            windows = {each["id"]: each.get("max_model_len") for each in self._probe(f"{self._api}/models")["data"]}
            self.identity = self.model if self.model in windows else sorted(windows)
            self._fit(windows.get(self.model))
        with suppress(LookupError, TypeError):
            self._fit(self._probe(f"{self.root}/props")["default_generation_settings"]["n_ctx"])

    @property
    def _api(self) -> str:
        return self.url if urlsplit(self.url).path else f"{self.url}/v1"

    def _chat(self, messages: list[dict[str, str]], schema: dict[str, Any], reply_tokens: int) -> tuple[Any, bool, Any]:
        if self._is_ollama:
            return super()._chat(messages, schema, reply_tokens)
        shape = {"type": "json_schema", "json_schema": {"name": "minutes", "schema": schema}}
        body = {
            "model": self.model,
            "messages": messages,
            "response_format": shape,
            "temperature": 0,
            "max_tokens": reply_tokens,
        }
        if (
            not self.settings.summarizer_remote
        ):  # Reasoning would use up the reply's room. Hosted services refuse the field.
            body["chat_template_kwargs"] = {"enable_thinking": False}
        reply = self._call(f"{self._api}/chat/completions", body)
        choice = reply["choices"][0]
        return (
            choice["message"]["content"],
            choice.get("finish_reason") == "length",
            (reply.get("usage") or {}).get("prompt_tokens"),
        )


def local_ollama_models() -> list[str]:
    """Those that can chat and do not run in a cloud, largest first."""
    with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
        models = httpx.get(f"{ollama_url()}/api/tags", timeout=2, trust_env=False).json()["models"]
        local = [
            each
            for each in models
            if not each.get("remote_host") and not re.search("embed|cloud$|bge|minilm", each["name"])
        ]
        return [each["name"] for each in sorted(local, key=lambda each: -each["size"])]
    return []
