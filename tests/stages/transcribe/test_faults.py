"""Faults, injected through the engine interface and by real signals."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from pausing import workers_paused
from processes import processes_of
from support import (
    COMMAND,
    SAMPLE,
    attempts,
    deliver,
    faulty_command,
    ffmpeg,
    in_a_process,
    query,
    read,
    results,
    said,
    wait_for,
)

from nightscribe.flows import recording as flow
from nightscribe.stages.system import usage
from nightscribe.stages.transcribe import engine, pool


@pytest.fixture
def inject(tiny, tmp_path, monkeypatch):
    def with_plan(**plan):
        monkeypatch.setattr(pool, "WORKER_COMMAND", faulty_command(tmp_path / "plan", **plan))

    monkeypatch.setattr(pool, "STALL_SECONDS", 2)
    return with_plan


@pytest.fixture(scope="module")
def undisturbed(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    return said(deliver(SAMPLE, language="en", home=folder / "home", output=folder / "output").folder)


def test_the_published_failure_is_delivered_and_all_four_chunks_are_named(inject, tmp_path):
    sample = ffmpeg("-i", SAMPLE, "-ar", 16000, tmp_path / "sample.wav")
    recording = ffmpeg("-stream_loop", -1, "-i", sample, "-t", 1887, tmp_path / "long.wav")
    inject(replay=True)
    outcome = deliver(recording, language="en", chunk_seconds=60, overlap_seconds=1)
    transcript, chunks = read(outcome.folder, "transcript"), read(outcome.folder, "run")["chunks"]
    named = {
        chunk["index"]: found
        for chunk in chunks
        for found in chunk["attempts"][0]["findings"]
        if found["kind"] != "little_speech"
    }
    assert (outcome.status, len(chunks)) == ("complete", 32)
    assert {index: found["kind"] for index, found in named.items()} == {
        3: "overrun",
        7: "invalid_utf8",
        18: "overrun",
        31: "overrun",
    }
    assert named[7]["byte_offset"] == 1103
    assert "1640 ms past" in named[3]["message"]
    assert chunks[3]["attempts"][0]["repairs"][0]["original"] == 61_640
    assert all(f"c{index:02}w100" in said(outcome.folder) for index in range(32))
    assert sum("invalid_utf8" in segment["flags"] for segment in transcript["segments"]) == 1
    assert max(segment["end_ms"] for segment in transcript["segments"]) <= 1_887_000


@pytest.mark.parametrize(
    "kinds", [("crash", "hang", "cut"), ("killed", "memory", "garbled"), ("code", "empty", "spin")]
)
def test_a_passing_fault_costs_one_attempt_and_changes_no_word(inject, undisturbed, home, monkeypatch, kinds):
    if "spin" in kinds:
        monkeypatch.setattr(engine, "WINDOW_LIMIT_SECONDS", 10)
        monkeypatch.setattr(engine, "LIMIT_SECONDS_PER_MODEL_MB", 0)
    places = (5000, 40_000, 40_000)
    inject(faults=[{"kind": kind, "at_ms": at_ms, "times": 1} for kind, at_ms in zip(kinds, places, strict=True)])
    outcome = deliver(SAMPLE, language="en")
    assert (outcome.status, said(outcome.folder)) == ("complete", undisturbed)
    assert sum(not attempt["accepted"] for attempt in attempts(outcome.folder)) == 3
    wait_for(lambda: not processes_of(home), 5)


def test_a_chunk_that_always_crashes_is_a_named_gap_and_retry_fills_only_that(inject, undisturbed, prefect_home):
    inject(faults=[{"kind": "crash", "at_ms": at_ms, "times": 99} for at_ms in (3000, 22_000)])
    outcome = deliver(SAMPLE, language="en")
    gap, *_ = gaps = read(outcome.folder, "transcript")["gaps"]
    assert (outcome.status, outcome.exit_code) == ("partial", 3)
    assert gap["start_ms"] < 3000 < 22_000 < gap["end_ms"]
    assert read(outcome.folder, "run")["seconds"]["failed"] == sum(g["end_ms"] - g["start_ms"] for g in gaps) / 1000
    assert "chunk 0: the worker died" in (outcome.folder / "transcript.txt").read_text()
    assert "library" in said(outcome.folder)

    assert in_a_process("retry").returncode == 0
    assert said(outcome.folder) == undisturbed
    assert [attempt["from_checkpoint"] for attempt in attempts(outcome.folder)].count(False) == 1


def test_when_no_chunk_works_the_run_fails(inject, clip, output):
    inject(faults=[{"kind": "code", "at_ms": at_ms, "times": 99} for at_ms in (1000, 7000)])
    outcome = deliver(clip, language="en")
    assert (outcome.status, "the engine returned -6" in outcome.message, results(output)) == ("failed", True, [])


def test_a_full_disk_while_transcribing_is_no_gap_and_a_rerun_goes_on(inject, undisturbed, output):
    inject(faults=[{"kind": "disk", "at_ms": 40_000, "times": 1}])
    outcome = deliver(SAMPLE, language="en")
    assert (outcome.status, "Free some space" in outcome.message, results(output)) == ("failed", True, [])
    folder = deliver(SAMPLE, language="en").folder
    assert (said(folder), attempts(folder)[0]["from_checkpoint"]) == (undisturbed, True)


def test_a_bug_fails_one_file_with_one_line(tiny, clip, home, monkeypatch):
    monkeypatch.setattr(flow, "decode_meeting", lambda *_: 1 / 0)
    assert "Unexpected ZeroDivisionError" in deliver(clip, manual=False).message
    assert "Traceback" in (home / "logs/last-error.log").read_text()
    assert deliver(clip, manual=False).skipped


def test_a_damaged_checkpoint_is_done_again(tiny, undisturbed, home, output):
    deliver(SAMPLE, language="en")
    shutil.rmtree(output)
    [checkpoint] = home.glob("checkpoints/*/chunk-0000-*.json")
    checkpoint.write_bytes(checkpoint.read_bytes().replace(b'"end_ms":1', b'"end_ms":2', 1))
    folder = deliver(SAMPLE, language="en").folder
    assert said(folder) == undisturbed
    assert [attempt["from_checkpoint"] for attempt in attempts(folder)].count(False) == 1


@pytest.mark.parametrize(
    ("disturb", "message"), [(os.remove, "No such file"), (lambda path: os.truncate(path, 99_000), "changed while")]
)
def test_an_input_that_vanishes_or_changes_while_it_is_decoded(
    tiny, clip, tmp_path, output, monkeypatch, disturb, message
):
    def decode(source, *rest, real=flow.decode_meeting):
        audio = real(source, *rest)
        disturb(source[0])
        return audio

    monkeypatch.setattr(flow, "decode_meeting", decode)
    outcome = deliver(shutil.copy(clip, tmp_path / "a.wav"), language="en")
    assert (outcome.status, message in outcome.message, results(output)) == ("failed", True, [])


@contextmanager
def held_halfway(home, tmp_path):
    """A run inside its flow, with some chunks done."""
    recording = ffmpeg("-stream_loop", 3, "-i", SAMPLE, tmp_path / "long.flac")
    flags = ["--language", "en", "--workers", "1"]
    process = subprocess.Popen([*COMMAND, "run", recording, *flags], stderr=subprocess.PIPE, text=True)
    with workers_paused(home):
        running = "select id from flow_run where state_name = 'Running'"
        wait_for(lambda: query(home, f"select 1 from task_run where name = 'plan' and flow_run_id in ({running})"))
        yield process, recording


@pytest.mark.parametrize("stop", [pytest.param(signal.SIGKILL, marks=pytest.mark.slow), signal.SIGINT])
def test_a_stopped_run_leaves_no_process_and_a_rerun_keeps_its_chunks(prefect_home, output, tmp_path, stop):
    with held_halfway(prefect_home, tmp_path) as (process, recording):
        process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == {signal.SIGKILL: -9, signal.SIGINT: 130}[stop]
    wait_for(lambda: not processes_of(prefect_home), 15)
    assert results(output) == []

    finished = len(list(prefect_home.glob("checkpoints/*/chunk-*.json")))
    folder = deliver(recording, language="en").folder
    assert sum(attempt["from_checkpoint"] for attempt in attempts(folder)) == finished


STOPPED_IN_A_FINALIZER = """
import signal, time
from contextlib import nullcontext
from nightscribe.cli.main import app, main

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.{stop})

@app.command()
def work():
    {context}:
        Garbage()
        time.sleep(5)

main()
"""


@pytest.mark.parametrize(
    ("stop", "context"),
    [
        ("SIGINT", "with nullcontext()"),
        ("SIGTERM", "with nullcontext()"),
        ("SIGTERM", "from prefect.utilities.engine import capture_sigterm\n    with capture_sigterm()"),
    ],
    ids=["ctrl-c", "sigterm", "sigterm-in-a-flow"],
)
def test_a_stop_that_lands_in_a_finalizer_is_not_lost(stop, context):
    script = STOPPED_IN_A_FINALIZER.format(stop=stop, context=context)
    ended = subprocess.run([sys.executable, "-c", script, "work"], capture_output=True, text=True, check=False)
    assert (ended.returncode, "Traceback" in ended.stderr) == (130, False)


@pytest.mark.slow
def test_a_server_that_dies_does_not_cost_the_delivery(prefect_home, output, tmp_path):
    with held_halfway(prefect_home, tmp_path) as (process, _):
        [server] = processes_of(prefect_home, "server_process")
        server.kill()
    assert "Traceback" not in process.communicate(timeout=200)[1]
    assert (process.returncode, len(results(output))) == (0, 1)


@pytest.mark.slow
def test_a_server_that_never_starts_does_not_cost_the_delivery(tiny, clip, home, output):
    (home / "prefect").mkdir(parents=True)
    (home / "prefect/prefect.db").write_text("This is no database. " * 100)
    process = in_a_process("run", clip, "--language", "en")
    assert (process.returncode, "will not show in the Prefect UI" in process.stderr) == (0, True)
    assert "morning" in said(results(output)[0])


def test_sleep_is_recorded_and_left_out_of_the_speed(monkeypatch):
    meter = usage.Meter()
    monkeypatch.setattr(time, "time", lambda real=time.time: real() + 3600)
    measured = meter.usage(60_000)
    meter.stop()
    assert measured.asleep_seconds == pytest.approx(3600, abs=1)
    assert measured.rtf < 1
