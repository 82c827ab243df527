"""The chat server that the settings name."""

from contextlib import AbstractContextManager
from pathlib import Path

from ...schemas.settings import Settings
from .chat import ChatServer
from .llama import llama_server
from .ollama import Ollama, ollama_url
from .openai_style import OpenAIStyle


def open_server(settings: Settings) -> AbstractContextManager[ChatServer]:
    model = settings.summarizer_model or ""
    if settings.summarizer == "gguf":
        return llama_server(settings, Path(model))
    key = settings.summarizer_key.get_secret_value() if settings.summarizer_key else None
    address = (settings, settings.summarizer_url or ollama_url(), model, key)
    if settings.summarizer == "openai":
        server = OpenAIStyle(*address)
        # Ollama's OpenAI-style route cuts long prompts without a word, so it gets its own API.
        if not server.is_ollama():
            return server
        server.close()
    return Ollama(*address)
