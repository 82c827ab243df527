"""Speakers by voice, with the real models."""

import json
import shutil
import stat

import pytest
from support import RELEASED, SAMPLE, attempts, change, deliver, ffmpeg, in_a_process, nightscribe, read, results

from nightscribe.schemas.errors import NightscribeError
from nightscribe.stages.meeting.changes.remaking import Recount
from nightscribe.stages.meeting.changes.speakers import Name
from nightscribe.stages.store.home import voiceprints
from nightscribe.stages.validate.stored import check_path

# In the sample, one voice speaks of the budget and the launch, and the other of the payment page and the hall.
WORDS = ("budget", "payment", "rush", "large")
IN_TURN = ["Speaker 1", "Speaker 2", "Speaker 1", "Speaker 2"]


def who_says(folder, *words):
    spoken = [each for each in read(folder, "transcript")["segments"] if each["duplicate_of"] is None]
    return [next(each["speaker"] for each in spoken if word in each["text"]) for word in words]


def cut(path, start, end):
    return ffmpeg("-ss", start, "-to", end, "-i", SAMPLE, path)


def test_the_sample_gets_its_speakers_and_its_actions_their_owners(voices, tmp_path):
    outcome = deliver(SAMPLE, model="base", language="en")
    folder = outcome.folder
    assert who_says(folder, *WORDS) == IN_TURN and "2 speakers." in outcome.message
    assert [each["owner"] for each in read(folder, "summary")["actions"]] == ["Speaker 2", "Speaker 1"]
    assert "Who spoke: Speaker 1, Speaker 2" in (folder / "summary.md").read_text()
    assert "Speaker 1, Speaker 2" in (folder.parent / "index.html").read_text()
    assert not [fault for verdict in check_path(folder) for fault in verdict.faults]


@pytest.mark.slow
def test_a_name_stays_with_its_voice_through_other_counts_and_the_count_through_a_redo(voices, tiny, tmp_path):
    recording = cut(tmp_path / "a.wav", 0, 42)
    folder = deliver(recording, language="en").folder
    change(folder, Name.from_pairs(["2=Bob"], False))
    change(folder, Recount(count="1"))
    assert len(set(who_says(folder, *WORDS))) == 1
    deliver(recording, language="en", workers=1, overlap_seconds=0.9)
    assert len(set(who_says(folder, *WORDS))) == 1
    recording.unlink()  # The result's own copy of the audio serves.
    change(folder, Recount(count="auto"))
    assert who_says(folder, *WORDS) == ["Speaker 1", "Bob", "Speaker 1", "Bob"]
    (folder / "audio.mp3").unlink()
    with pytest.raises(NightscribeError, match="is gone or has changed"):
        change(folder, Recount(count="2"))


@pytest.mark.slow
def test_a_voice_is_kept_only_on_request_and_then_named_and_marked(voices, tiny, tmp_path, home):
    first = deliver(cut(tmp_path / "a.wav", 0, 29), language="en").folder
    change(first, Name.from_pairs(["1=Ann"], False))
    assert not voiceprints(home)
    change(first, Name.from_pairs(["1=Anne"], True))
    change(first, Name.from_pairs(["1=Ann"], True))
    [(path, kept)] = voiceprints(home).items()
    assert (kept.name, stat.S_IMODE(path.stat().st_mode)) == ("Ann", 0o600)
    assert not any(str(kept.vector[0]).encode() in file.read_bytes() for file in first.glob("*.json"))

    outcome = deliver(cut(tmp_path / "b.wav", 29, 61), language="en")
    assert who_says(outcome.folder, "topic", "large") == ["Ann", "Speaker 2"]
    assert "Ann was recognised by voice." in outcome.message
    for name in ("summary.md", "transcript.txt", "report.html"):
        assert "ecognised by voice" in (outcome.folder / name).read_text()
    assert [each["name"] for each in json.loads(nightscribe("voices", "--json").stdout)] == ["Ann"]
    assert nightscribe("voices", "--forget", "ann").returncode == 0 and not voiceprints(home)
    assert nightscribe("voices", "--forget", "Ann").returncode == 2


@pytest.mark.slow
def test_a_model_that_fails_costs_one_line_and_retry_adds_the_voices(voices, tiny, tmp_path):
    (broken := tmp_path / "broken.onnx").write_text("no model")
    outcome = deliver(cut(tmp_path / "a.wav", 0, 21), language="en", voice_model=broken)
    assert (outcome.status, who_says(outcome.folder, "budget")) == ("complete", [None])
    assert "broken.onnx is no speaker model" in outcome.message and "`nightscribe retry` adds them" in outcome.message
    before = attempts(outcome.folder)
    assert nightscribe("retry").returncode == 0
    assert who_says(outcome.folder, *WORDS[:3]) == IN_TURN[:3] and attempts(outcome.folder) == before
    assert "Nothing to retry" in nightscribe("retry").stderr


@pytest.mark.slow
def test_the_far_end_of_a_call_is_divided_and_each_channel_keeps_its_number(voices, tiny, speech, tmp_path):
    inputs = ["-i", SAMPLE, "-t", 30, "-i", speech / "en-read-8m.flac"]
    graph = "[0]aresample=16000,apad=whole_dur=92[far];[1]adelay=62000,apad=whole_dur=92[near];[far][near]join=inputs=2"
    folder = deliver(ffmpeg(*inputs, "-filter_complex", graph, tmp_path / "call.wav"), language="en").folder
    assert who_says(folder, "budget", "payment") in (["Speaker 1", "Speaker 3"], ["Speaker 3", "Speaker 1"])
    assert {each["speaker"] for each in read(folder, "transcript")["segments"] if each["track"]} == {"Speaker 2"}


@pytest.mark.slow
def test_a_result_of_the_first_release_keeps_the_speakers_that_it_was_given(voices, tmp_path, output):
    shutil.copytree(RELEASED / "0.1.0/output", output)
    [folder] = results(output)
    deliver(SAMPLE, model="base", language="en", force=True)
    assert set(who_says(folder, *WORDS)) == {"Host"} and len(read(folder, "transcript.original")["speakers"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count"), [("en-phone-stereo", 2), ("en-meeting-short", 4)])
def test_real_talk_on_one_channel(voices, speech, name, count):
    from speakers import score

    reference = json.loads((speech / f"{name}.ref.json").read_text())
    folder = deliver(speech / reference["audio"], model="base", language="en", channels="mix").folder
    counts = score(read(folder, "transcript"), reference["turns"])
    assert counts["voices"] == count and counts["wrong"] <= 0.05 * counts["words"]


@pytest.mark.slow
def test_the_flow_has_a_task_for_voices_and_doctor_checks_them(voices, tiny, clip, prefect_home, output):
    from support import query

    assert in_a_process("run", clip, "--speakers", 1).returncode == 0
    assert query(prefect_home, "SELECT state_type FROM task_run WHERE name = 'find speakers'") == [("COMPLETED",)]
    [folder] = results(output)
    assert "Speaker" not in (folder / "transcript.srt").read_text() and who_says(folder, "budget") == ["Speaker 1"]
    checks = {each["check"]: each["level"] for each in json.loads(nightscribe("doctor", "--json").stdout)}
    assert checks["voices"] == "ok"
