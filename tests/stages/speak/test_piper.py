"""Which copy of a Piper voice is used, and Piper in a deep folder."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import onnx
import piper
import pytest
from huggingface_hub import constants
from results import result, timed
from support import in_a_process

from nightscribe.schemas.errors import UnavailableError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.models.helpers import get_helper, stored_helpers
from nightscribe.stages.speak.voices import DEFAULTS, REPOSITORY, fetch_piper

# Linux wheels have room for a longer path, so this cuts it as the macOS wheel does.
SHORT_BUFFER = """
import os
from piper import espeakbridge

initialize = espeakbridge.initialize
espeakbridge.initialize = lambda path: initialize(os.fsencode(path)[:159].decode(errors="ignore"))
"""


@pytest.fixture
def mirror(monkeypatch):
    """Serves these files, by their endings, for every voice."""
    files = {".onnx": onnx.ModelProto(doc_string="retrained").SerializeToString(), ".json": b"{}"}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.content = next(content for ending, content in files.items() if self.path.endswith(ending))
            self.send_response(200)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(self.content).hexdigest())
            self.send_header("Content-Length", str(len(self.content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        yield files
        server.shutdown()


@pytest.mark.parametrize(("language", "base"), [("de", "rdh"), ("es", "rdh"), ("fr", "hifi_tts_92")])
def test_a_voice_tuned_from_lessac_is_neither_downloaded_nor_used_again(mirror, tmp_path, language, base):
    settings, name = load_settings(models_dir=tmp_path / "models"), DEFAULTS[language]
    (earlier := tmp_path / "earlier.onnx").write_bytes(b"tuned from lessac")
    source = f"{REPOSITORY}/{language}/{name.replace('-', '/')}/{name}.onnx"
    get_helper(source, settings.models_dir, print, "now", make=lambda *_: earlier)

    mirror["MODEL_CARD"] = b"Finetuned from U.S. English lessac voice (medium quality)."
    with pytest.raises(UnavailableError, match=r"research only.*speech_voice"):
        fetch_piper(language, settings, print, "now")
    assert list(stored_helpers(settings.models_dir)) == [source]

    mirror["MODEL_CARD"] = f"Finetuned from the {base} base model.".encode()
    path = fetch_piper(language, settings, print, "now")
    assert onnx.load(path).doc_string == "retrained"
    assert fetch_piper(language, settings, print, "never") == path


def test_a_language_without_a_default_voice_says_how_to_name_one():
    with pytest.raises(UnavailableError, match=r"no default voice for Chinese\. Set speech_voice"):
        fetch_piper("zh-Hans", load_settings(), print, "never")


@pytest.mark.slow
def test_piper_speaks_from_a_deep_folder(tmp_path, output):
    deep = tmp_path / ("会" * 54)  # The limit counts bytes.
    shutil.copytree(Path(piper.__file__).parent, deep / "piper")
    (deep / "sitecustomize.py").write_text(SHORT_BUFFER)
    talk = timed(("Ann", "We decided to order 25 new chairs."), ("Bob", "I will send the letter by Friday."))
    meeting = result(output, talk, "Library plans.wav", "2026-03-02")
    process = in_a_process("speak", "library", PYTHONPATH=deep, NIGHTSCRIBE_MODEL="base")
    assert process.returncode in (0, 3), process.stderr  # With 3, Whisper misheard a line.
    assert (meeting / "minutes.mp3").exists()
