"""Downloads, from a local mirror that serves files by name and can't list them."""

import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from nightscribe.schemas.errors import NightscribeError
from nightscribe.stages.models.download import download_file, download_speech_model

INDEX = json.dumps({"weight_map": {"a": "model-1-of-2.safetensors", "b": "model-2-of-2.safetensors"}})
REPOSITORIES = {
    "whole": {"config.json": "{}", "generation_config.json": "{}", "vocab.json": "{}", "model.safetensors": "w"},
    "shards": {
        **{"config.json": "{}", "tokenizer.json": "{}", "model.safetensors.index.json": INDEX},
        **{"model-1-of-2.safetensors": "1", "model-2-of-2.safetensors": "2"},
    },
    "pickled": {"config.json": "{}", "vocab.json": "{}", "pytorch_model.bin": "p"},
    "writer": {"small.gguf": "g"},
}
REFUSALS = {"proxied": (403, None), "gated": (403, "GatedRepo"), "absent": (401, "RepoNotFound")}


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        _, _, name, *rest = self.path.split("/")
        content = REPOSITORIES.get(name, {}).get(rest[-1], "").encode() if rest[:1] == ["resolve"] else b""
        status, code = REFUSALS.get(name, (200 if content else 404, None))
        self.send_response(status)
        headers = {
            "Content-Length": len(content),
            "ETag": f'"{sha256(content).hexdigest()}"',
            "X-Repo-Commit": "0" * 40,
        }
        for key, value in (headers if content else {"Content-Length": 0, "X-Error-Code": code or ""}).items():
            self.send_header(key, str(value))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture(autouse=True)
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        yield
        server.shutdown()


@pytest.mark.parametrize("name", ["whole", "shards"])
def test_a_model_is_fetched_by_its_files_names(tmp_path, name):
    folder = download_speech_model(f"own/{name}", tmp_path / "model", print)
    assert {path.name: path.read_text() for path in folder.glob("[!.]*")} == REPOSITORIES[name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "has no model"),
        ("misspelt", "has no model"),
        ("pickled", "needs safetensors"),
        ("proxied", "HTTP 403"),
        ("gated", "is gated"),
    ],
)
def test_no_such_model_is_said_only_where_that_is_the_cause(tmp_path, name, cause):
    with pytest.raises(NightscribeError, match=cause) as raised:
        download_speech_model(f"own/{name}", tmp_path / "model", print)
    assert ("has no model" in str(raised.value)) == (cause == "has no model")


def test_a_single_file_needs_its_name_where_there_is_no_listing(tmp_path):
    assert download_file("own/writer", "small.gguf", tmp_path, print, ".gguf").read_text() == "g"
    for name, cause in ((None, "does not list the files"), ("large.gguf", "has no file large.gguf")):
        with pytest.raises(NightscribeError, match=cause):
            download_file("own/writer", name, tmp_path, print, ".gguf")
