"""A real Ollama and llama.cpp, with a model of 135M parameters: it proves the protocol, and tries the check."""

import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from huggingface_hub import snapshot_download
from processes import processes_of, workers_of
from scripts import ENGLISH, meeting
from support import COMMAND, deliver, nightscribe, read, wait_for

from nightscribe.stages.config.load import load_settings
from nightscribe.stages.doctor import SAMPLE_ITEMS
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.minutes.write import prompts
from nightscribe.stages.models.chat import llama, servers
from nightscribe.stages.models.chat.chat import TooLongError
from nightscribe.stages.models.chat.reply import read_reply
from nightscribe.stages.models.chat.servers import open_server

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("ollama"), reason="needs ollama on PATH")]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """llama.cpp's threads spin while they wait for each other, and another test is using a core."""
    monkeypatch.setattr(llama, "usable_cores", lambda: 1)


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """An Ollama of our own that holds the model: its address, and the model as a GGUF file."""
    folder = tmp_path_factory.mktemp("ollama")
    snapshot_download(MODEL, local_dir=folder / "model", allow_patterns=["*.json", "model.safetensors", "merges.txt"])
    (folder / "Modelfile").write_text("FROM ./model\nPARAMETER num_thread 1\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    own = {"HOME": str(folder), "OLLAMA_HOST": host, "OLLAMA_MODELS": str(folder / "store"), "OLLAMA_NO_CLOUD": "1"}
    quiet = {"env": os.environ | own, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}

    def is_up():
        with suppress(httpx.HTTPError):
            return httpx.get(f"http://{host}/api/version", trust_env=False).is_success

    with subprocess.Popen(["ollama", "serve"], **quiet) as process:
        try:
            wait_for(is_up)
            subprocess.run(["ollama", "create", "smol", "--quantize", "q8_0"], check=True, **quiet)
            name = httpx.post(f"http://{host}/api/show", json={"model": "smol"}, trust_env=False).json()["modelfile"]
            yield f"http://{host}", next(line[5:] for line in name.splitlines() if line.startswith("FROM /"))
        finally:
            process.terminate()


@pytest.fixture(params=["ollama", "gguf"])
def backend(request, ollama):
    url, gguf = ollama
    if request.param == "gguf":
        return {"summarizer": "gguf", "summarizer_model": gguf}
    return {"summarizer": "ollama", "summarizer_model": "smol", "summarizer_url": url}


def test_the_schema_is_obeyed_and_an_overflow_is_an_error(backend):
    with open_server(load_settings(**backend, summarizer_window=1024)) as server:
        server.prepare()
        request = prompts.wording("title", "en")
        reply = server.ask(request.instructions, "We ship on Friday.", request.schema(1), 300, request.examples)
        assert server.window == 1024 and 0 < len(read_reply(reply, request.shape).text) <= prompts.LONGEST_TITLE
        with pytest.raises(TooLongError):
            server.ask(request.instructions, "We ship on Friday.\n" * 400, request.schema(1), 300)


def test_whatever_the_model_writes_what_was_settled_is_listed_or_stands_under_possibly(backend):
    summary = summarize(meeting(*ENGLISH), load_settings(**backend, summarizer_window=2048))
    listed = [*summary.decisions, *summary.actions]
    items = [*listed, *summary.possible]
    assert [settled for settled in SAMPLE_ITEMS if not any(re.search(settled, item.text) for item in items)] == []
    assert all(any(re.search(settled, item.text) for settled in SAMPLE_ITEMS) for item in listed)
    assert {item.due for item in items if item.due} == {"by Friday", "tomorrow"}
    assert (summary.backend, summary.fallback_reason) == (backend["summarizer"], None)
    assert not all(item.is_quotation for item in summary.items), "some of the model's own lines pass"


def test_a_llama_server_that_the_user_runs_is_reached_in_the_openai_style(ollama):
    with llama.llama_server(load_settings(summarizer_window=4096), Path(ollama[1])) as theirs:
        given = {"summarizer": "openai", "summarizer_url": f"{theirs.url}/v1"}
        refused = summarize(meeting(*ENGLISH), load_settings(**given, summarizer_key="wrong"))
        assert "summarizer_key" in refused.fallback_reason
        summary = summarize(meeting(*ENGLISH), load_settings(**given, summarizer_key=theirs._key))
    # So small a model may write nothing that holds.
    assert summary.backend == "openai" or (summary.unverified and "passed the check" in summary.fallback_reason)


def test_a_missing_model_is_named_and_init_offers_the_one_there_is(ollama, tmp_path):
    settings = load_settings(summarizer="ollama", summarizer_model="absent", summarizer_url=ollama[0])
    assert "'absent' not found" in summarize(meeting(*ENGLISH), settings).fallback_reason
    assert 'summarizer_model = "smol:latest"' in nightscribe("init", OLLAMA_HOST=ollama[0]).stdout


def test_llama_server_starts_after_the_workers_have_ended_and_ends_with_the_summary(
    ollama, tiny, clip, home, monkeypatch
):
    workers, find = [], servers.find_gguf
    monkeypatch.setattr(
        servers,
        "find_gguf",
        lambda *given: workers.append(wait_for(lambda: not workers_of(home), 2)) or find(*given),
    )
    outcome = deliver(clip, language="en", summarizer="gguf", summarizer_model=ollama[1])
    report = read(outcome.folder, "run")["summary"]
    assert (workers, report["error"]) == ([True], None)
    assert report["backend"] == "gguf" or "passed the check" in report["fallback_reason"]
    wait_for(lambda: not processes_of(home), 5)


def test_llama_server_does_not_outlive_kill_9(ollama, tmp_path, home):
    (tmp_path / "t.json").write_text(meeting(*ENGLISH * 5).model_dump_json())
    command = [*COMMAND, "summarize", tmp_path / "t.json", "--summarizer", "gguf", "--summarizer-model", ollama[1]]
    with subprocess.Popen(command) as process:
        wait_for(lambda: any("serve_gguf" in " ".join(each.cmdline()) for each in processes_of(home)))
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: not processes_of(home), 5)
