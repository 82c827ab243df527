"""Any OpenAI-style server: llama-server, LM Studio, vLLM."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from .chat import ChatServer


class OpenAIStyle(ChatServer):
    def is_ollama(self) -> bool:
        version = self._probe(f"{self.root}/api/version")
        return list(version) == ["version"] and "models" in self._probe(f"{self.root}/api/tags")

    def prepare(self) -> None:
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
        body = {
            "model": self.model,
            "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": {"name": "minutes", "schema": schema}},
            "temperature": 0,
            "max_tokens": reply_tokens,
        }
        # Reasoning would use up the reply's room. Hosted services refuse the field.
        if not self.settings.summarizer_remote:
            body["chat_template_kwargs"] = {"enable_thinking": False}
        reply = self._call(f"{self._api}/chat/completions", body)
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        return choice["message"]["content"], choice.get("finish_reason") == "length", usage.get("prompt_tokens")
