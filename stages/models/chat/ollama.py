"""Ollama, through its own API."""

import os
import re
from contextlib import suppress
from typing import Any

import httpx

from ....schemas.settings import ALLOW_REMOTE
from .chat import ChatServer, RefusedError

OLLAMA_PORT = 11434


def ollama_url() -> str:
    """Always on this machine, whatever host Ollama's own variable names."""
    port = re.search(r":(\d+)/?$", os.environ.get("OLLAMA_HOST", ""))
    return f"http://127.0.0.1:{port[1] if port else OLLAMA_PORT}"


class Ollama(ChatServer):
    _think: bool | str = False

    def prepare(self) -> None:
        description = self._call(f"{self.root}/api/show", {"model": self.model})
        if (description.get("remote_host") or description.get("remote_model")) and not self.settings.summarizer_remote:
            raise RefusedError(f"{self.model} runs in a cloud. {ALLOW_REMOTE}")
        self.identity = description.get("modified_at")
        facts = description.get("model_info")
        # gpt-oss can't stop thinking, and replies with nothing when told to.
        if re.search("gpt-?oss", f"{self.model} {description.get('details')}".lower()):
            self._think = "low"
        self._fit(
            next((value for name, value in facts.items() if name.endswith(".context_length")), None)
            if isinstance(facts, dict)
            else None
        )

    def _chat(self, messages: list[dict[str, str]], schema: dict[str, Any], reply_tokens: int) -> tuple[Any, bool, Any]:
        options = {"num_ctx": self.window, "num_predict": reply_tokens, "temperature": 0, "seed": 0}
        # Without truncate and shift, it would silently drop what does not fit.
        flags = dict.fromkeys(("stream", "truncate", "shift"), False) | {"think": self._think}
        reply = self._call(
            f"{self.root}/api/chat",
            {"model": self.model, "messages": messages, "format": schema, "options": options} | flags,
        )
        return reply["message"]["content"], reply.get("done_reason") == "length", reply.get("prompt_eval_count")


def local_ollama_models() -> list[str]:
    """Ollama's models that can chat and do not run in a cloud, largest first."""
    with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
        models = httpx.get(f"{ollama_url()}/api/tags", timeout=2, trust_env=False).json()["models"]
        local = [
            each
            for each in models
            if not each.get("remote_host") and not re.search("embed|cloud$|bge|minilm", each["name"])
        ]
        return [each["name"] for each in sorted(local, key=lambda each: -each["size"])]
    return []
