"""Any OpenAI-style server: llama-server, LM Studio, vLLM."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from .chat import BadRequestError, ChatServer


class OpenAIStyle(ChatServer):
    _refused: frozenset[str] = frozenset()
    """Parameters that this server does not take."""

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
        while True:
            offered = {
                "response_format": {"type": "json_schema", "json_schema": {"name": "minutes", "schema": schema}},
                "temperature": 0,
                "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": reply_tokens,
                # Reasoning would use up the reply's room.
                "chat_template_kwargs": {"enable_thinking": False},
            }
            extras = {name: value for name, value in offered.items() if name not in self._refused}
            try:
                reply = self._call(
                    f"{self._api}/chat/completions", {"model": self.model, "messages": messages} | extras
                )
                break
            except BadRequestError as error:
                # Where a server names none, it is most likely the one that is no standard.
                named = [name for name in extras if name in error.said] or extras.keys() & {"chat_template_kwargs"}
                if not named:
                    raise
                self._refused |= set(named)
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        # With a reasoning model, LM Studio may put the whole reply among the reasoning.
        text = (choice["message"].get("content") or "").strip() or choice["message"].get("reasoning_content")
        return text, choice.get("finish_reason") == "length", usage.get("prompt_tokens")
