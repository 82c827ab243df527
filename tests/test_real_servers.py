"""A real Ollama and a real llama-server, with a model of 135M parameters. This proves the protocol, not quality."""

import os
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
from scripts import ENGLISH, long_meeting, meeting
from support import COMMAND, deliver, nightscribe, read, wait_for

from nightscribe.schemas.summary import SECTIONS
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.llm import llama
from nightscribe.stages.llm.chat import ChatServer, TooLongError
from nightscribe.stages.llm.reply import read_reply
from nightscribe.stages.llm.servers import open_server
from nightscribe.stages.summarize import prompts
from nightscribe.stages.summarize.prompts import combine_schema
from nightscribe.stages.summarize.replies import Combined
from nightscribe.stages.summarize.summarize import summarize

HAS_SERVERS = shutil.which("ollama") and shutil.which("llama-server")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not HAS_SERVERS, reason="needs ollama and llama-server on PATH")]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """An Ollama of our own that holds the model: its address, and the model as a GGUF file."""
    folder = tmp_path_factory.mktemp("ollama")
    snapshot_download(MODEL, local_dir=folder / "model", allow_patterns=["*.json", "model.safetensors", "merges.txt"])
    (folder / "Modelfile").write_text("FROM ./model\n")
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


@pytest.fixture(autouse=True)
def short_replies(monkeypatch):
    """On two cores the model writes about ten tokens a second, and it fills every list that it is offered."""
    monkeypatch.setattr(prompts, "MOST_ITEMS", dict.fromkeys(prompts.MOST_ITEMS, 0) | {"topics": 1})


@pytest.fixture(params=["ollama", "gguf"])
def backend(request, ollama):
    url, gguf = ollama
    if request.param == "gguf":
        return {"summarizer": "gguf", "summarizer_model": gguf}
    return {"summarizer": "ollama", "summarizer_model": "smol", "summarizer_url": url}


def test_the_schema_is_obeyed_and_an_overflow_is_an_error(backend):
    with open_server(load_settings(**backend, summarizer_window=1024)) as server:
        server.prepare()
        reply = server.ask("Summarize.", "[1] We ship on Friday.", combine_schema(1), 300)
        assert (server.window, read_reply(reply, Combined).overview[0].lines[0]) == (1024, 1)
        with pytest.raises(TooLongError):
            server.ask("Summarize.", "[1] We ship on Friday.\n" * 400, combine_schema(1), 300)


def test_a_meeting_of_several_windows_is_read_whole_and_its_minutes_are_checked(backend, monkeypatch):
    sent, ask = [], ChatServer.ask

    def watched(self, instructions, content, *more):
        reply = ask(self, instructions, content, *more)
        sent.append(content)
        return reply

    monkeypatch.setattr(ChatServer, "ask", watched)
    transcript = long_meeting(110)
    summary = summarize(transcript, load_settings(**backend, summarizer_window=2048))
    assert (summary.backend, summary.fallback_reason) == (backend["summarizer"], None)
    assert len(sent) >= 3 and all(segment.text in "\n".join(sent) for segment in transcript.segments)
    assert all(item.segment_ids for section in SECTIONS for item in getattr(summary, section))
    assert summary.topics[-1].start_ms > transcript.segments[70].start_ms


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
    workers, find = [], llama.find_llama_server
    monkeypatch.setattr(
        llama,
        "find_llama_server",
        lambda model: workers.append(wait_for(lambda: not workers_of(home), 2)) or find(model),
    )
    outcome = deliver(clip, language="en", summarizer="gguf", summarizer_model=ollama[1])
    report = read(outcome.folder, "run")["summary"]
    assert (workers, report["error"]) == ([True], None)
    assert report["backend"] == "gguf" or "passed the check" in report["fallback_reason"]
    wait_for(lambda: not processes_of(home), 5)


def test_llama_server_does_not_outlive_kill_9(ollama, tmp_path, home):
    (tmp_path / "t.json").write_text(long_meeting(200).model_dump_json())
    command = [*COMMAND, "summarize", tmp_path / "t.json", "--summarizer", "gguf", "--summarizer-model", ollama[1]]
    with subprocess.Popen(command) as process:
        wait_for(lambda: any(each.name() == "llama-server" for each in processes_of(home)))
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: not processes_of(home), 5)
