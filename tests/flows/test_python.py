"""nightscribe from Python, and the examples."""

import os
import signal
import socket
import subprocess
import sys

import pytest
from processes import processes_of
from support import ROOT, SAMPLE, attempts, deliver, ffmpeg, query, results, wait_for

from nightscribe.flows import NightscribeError, process_recording
from nightscribe.flows.server.environment import prefect_environment
from nightscribe.flows.server.host import Server
from nightscribe.stages.config.load import load_settings

EXAMPLES = ROOT / "examples"


def python(*arguments, **options):
    process = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300, **options)
    assert process.returncode == 0, process.stderr
    return process


@pytest.fixture
def their_server(prefect_home):
    """The environment of a user who has a Prefect server of their own."""
    with Server(load_settings()) as server:
        server.wait_until_ready()
        variables = prefect_environment(prefect_home, server.address)
        yield {name: value for name, value in variables.items() if not name.startswith("_NIGHTSCRIBE")}


@pytest.mark.slow
def test_the_script_example(prefect_home, tmp_path):
    process = python(EXAMPLES / "from_python.py", "missing.wav", SAMPLE, cwd=tmp_path)
    failed, complete, *actions = process.stdout.splitlines()
    assert ("missing.wav: failed" in failed, ": complete" in complete, process.stderr) == (True, True, "")
    assert "library" in actions[-1]
    assert processes_of(prefect_home) == []


@pytest.mark.slow
def test_the_flow_example_is_a_subflow_and_speech_is_kept_from_another_machine(their_server, home, clip, tmp_path):
    def runs():
        return query(home, "select name, state_name, parent_task_run_id is not null from flow_run")

    def artifacts_of(name):
        found = query(home, f"select key from artifact a join flow_run f on f.id = flow_run_id where f.name = '{name}'")
        return {key for (key,) in found}

    python(EXAMPLES / "own_flow.py", clip, cwd=tmp_path, env=their_server)
    assert "## Overview" in next(tmp_path.glob("wiki/clip-*.md")).read_text()
    assert ("clip.wav", "Completed", 1) in runs()
    assert artifacts_of("clip.wav") == {"progress", "findings", "minutes"}

    elsewhere = (
        "import nightscribe.flows.server.display as display, own_flow; "
        "display.is_loopback = lambda url: False; own_flow.meeting_to_wiki('far.flac')"
    )
    ffmpeg("-i", clip, tmp_path / "far.flac")
    python("-c", elsewhere, cwd=tmp_path, env=their_server | {"PYTHONPATH": str(EXAMPLES)})
    assert ("far.flac", "Completed", 1) in runs()
    assert artifacts_of("far.flac") == {"progress"}
    assert query(home, "select 1 from flow_run_state where message like '%segments from%'") == [(1,)] * 2


@pytest.mark.slow
def test_the_callers_prefect_and_environment_are_left_alone(prefect_home, clip):
    program = (
        "import os, sys; from nightscribe.flows import process_recording; before = dict(os.environ); "
        "print(process_recording(sys.argv[1], language='en').status, os.environ == before, 'prefect' in sys.modules)"
    )
    assert python("-c", program, clip).stdout == "complete True False\n"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"langauge": "en"}, "Did you mean 'language'"),
        ({"model": "smal"}, "There is no model"),
        ({"model": SAMPLE}, "not a whisper.cpp"),
        ({"output": SAMPLE / "inside a file"}, "can't be written"),
        ({"config": "absent.toml"}, "Can't read the settings file"),
    ],
)
def test_a_wrong_setting_raises(clip, given, message):
    with pytest.raises(NightscribeError, match=message):
        process_recording(clip, **given)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [pytest.param(signal.SIGINT, marks=pytest.mark.release), signal.SIGKILL])
def test_the_work_ends_with_its_caller(prefect_home, tmp_path, stop):
    recording = ffmpeg("-stream_loop", 15, "-i", SAMPLE, tmp_path / "long.flac")
    command = [sys.executable, EXAMPLES / "from_python.py", recording]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as caller:
        wait_for(lambda: list(prefect_home.glob("checkpoints/*/chunk-*.json")))
        os.kill(caller.pid, stop)
    wait_for(lambda: not processes_of(prefect_home), 30)
    assert results(tmp_path / "results") == []


def test_a_default_socket_timeout_does_no_harm(tiny, clip):
    socket.setdefaulttimeout(30)
    try:
        assert "No such file" in process_recording("absent.wav").message
        assert len(attempts(deliver(clip, language="en").folder)) == 1
    finally:
        socket.setdefaulttimeout(None)
