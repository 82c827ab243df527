"""The chat server that the settings name."""

from contextlib import AbstractContextManager

from ....schemas.settings import Settings
from ...text.printing import Say
from ..helpers import Fetching
from .chat import ChatServer
from .llama import find_gguf, llama_server
from .ollama import Ollama, ollama_url
from .openai_style import OpenAIStyle
from .smollm import LocalSmolLM


def open_server(
    settings: Settings, say: Say = lambda _: None, fetching: Fetching = "never"
) -> AbstractContextManager[ChatServer]:
    model = settings.summarizer_model or ""
    if settings.summarizer == "gguf":
        return llama_server(settings, find_gguf(settings, say, fetching))
    if settings.summarizer == "smollm3":
        return LocalSmolLM(settings, say, fetching)
    key = settings.summarizer_key.get_secret_value() if settings.summarizer_key else None
    address = (settings, settings.summarizer_url or ollama_url(), model, key)
    if settings.summarizer == "openai":
        server = OpenAIStyle(*address)
        # Ollama's OpenAI-style route cuts long prompts without a word, so it gets its own API.
        if not server.is_ollama():
            return server
        server.close()
    return Ollama(*address)
