"""The main job, through the command, a real Prefect server and real workers."""

import json
import shutil
import subprocess
import sys

import pytest
from processes import processes_of
from support import SAMPLE, attempts, deliver, ffmpeg, in_a_process, nightscribe, query, read, results, said

from nightscribe.stages.store.reader import choose_language


def test_the_sample_gives_its_transcript_and_minutes(first_run):
    process, home, output = first_run
    [folder] = results(output)
    transcript, summary, run = (read(folder, name) for name in ("transcript", "summary", "run"))
    assert (transcript["status"], transcript["language"], transcript["gaps"]) == ("complete", "en", [])
    assert str(folder / "summary.md") in process.stdout
    for section, phrases in (("decisions", ["launch", "library"]), ("actions", ["payment page", "call the library"])):
        assert len(summary[section]) == 2
        for item, phrase in zip(summary[section], phrases, strict=True):
            assert phrase in transcript["segments"][item["segment_ids"][0]]["text"]
    assert run["status"] == "complete"
    assert nightscribe("check", output, home / "checkpoints").returncode == 0
    assert list(home.glob("audio/*")) == []
    assert processes_of(home) == []


def test_prefect_keeps_the_run_with_its_tasks_and_artifacts(first_run):
    _, home, output = first_run
    assert query(home, "select name, state_name from flow_run") == [("meeting.opus", "Completed")]
    tasks = dict(query(home, "select name, state_type from task_run"))
    stages = {"decode", "find speech", "copy audio", "plan", "merge", "publish", "summarize", "deliver"}
    assert stages | {"chunk 0 at 00:00:00"} < set(tasks)
    assert len(tasks) == len(stages) + len(read(results(output)[0], "run")["chunks"])
    assert set(tasks.values()) == {"COMPLETED"}
    assert {key for (key,) in query(home, "select key from artifact")} == {"progress", "findings", "minutes"}


def test_each_task_holds_the_work_that_run_json_times(first_run):
    _, home, output = first_run
    run = read(results(output)[0], "run")
    shown = dict(query(home, "select name, (julianday(end_time) - julianday(start_time)) * 86400 from task_run"))
    worked = {name: run["stage_seconds"][name.replace(" ", "_")] for name in ("decode", "find speech", "plan", "merge")}
    for chunk in run["chunks"]:
        [name] = [name for name in shown if name.startswith(f"chunk {chunk['index']} ")]
        worked[name] = sum(attempt["seconds"] for attempt in chunk["attempts"])
    rounding = 0.02
    assert {name: seconds for name, seconds in worked.items() if shown[name] + rounding < seconds} == {}


def test_the_seconds_are_those_of_the_recording(tiny, clip, tmp_path):
    """The clip's 7.6 s twice, with 20 s of silence after each."""
    once = ffmpeg("-i", clip, "-af", "apad=pad_dur=20", tmp_path / "once.wav")
    folder = deliver(ffmpeg("-stream_loop", 1, "-i", once, tmp_path / "twice.wav"), language="en").folder
    seconds = read(folder, "run")["seconds"]
    assert seconds == pytest.approx({"transcribed": 2 * 7.6, "skipped": 2 * 20, "failed": 0}, abs=2.5)
    sent = {ms for attempt in attempts(folder) for p in attempt["pieces"] for ms in range(p["start_ms"], p["end_ms"])}
    assert (seconds["transcribed"], seconds["failed"]) == (len(sent) / 1000, 0)


def test_running_it_again_redoes_nothing(first_run):
    _, home, output = first_run
    before = (results(output)[0] / "run.json").stat().st_mtime_ns
    again = nightscribe("run", SAMPLE, "-o", output, "--model", "base", NIGHTSCRIBE_HOME=home)
    assert (again.returncode, "Already delivered" in again.stdout) == (0, True)
    assert (results(output)[0] / "run.json").stat().st_mtime_ns == before


def test_the_subtitles_load_in_ffmpeg(first_run, tmp_path):
    for suffix in ("srt", "vtt"):
        converted = ffmpeg("-i", results(first_run[2])[0] / f"transcript.{suffix}", tmp_path / f"{suffix}.ass")
        assert "payment page" in converted.read_text()


def test_bad_files_do_not_stop_the_rest_and_the_users_prefect_profile_is_ignored(prefect_home, clip, tmp_path, output):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("These are notes, not sound.\n" * 50)
    (tmp_path / ".env").write_text("PREFECT_API_URL=http://127.0.0.1:9/api\nPREFECT_API_KEY=theirs\n")
    odd = shutil.copy(clip, tmp_path / "-a10:30 {會議} *[1]? <b>%d😀\udcff.wav")
    files = ["missing.wav", "empty.wav", odd.name, "notes.mp3", ffmpeg("-i", clip, tmp_path / "second.flac")]
    process = in_a_process("run", "--json", "--", *files, cwd=tmp_path, PREFECT_HOME=tmp_path / "theirs")
    outcomes = json.loads(process.stdout)
    assert [outcome["status"] for outcome in outcomes] == ["failed", "failed", "complete", "failed", "complete"]
    assert process.returncode == 1
    assert all(cause in process.stderr for cause in ("No such file", "is empty", "not audio"))
    assert "Traceback" not in process.stderr
    assert sorted(read(folder, "run")["stage_seconds"]["load"] > 0 for folder in results(output)) == [False, True]
    assert not (tmp_path / "theirs").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "smal"], "There is no model 'smal'"),
        (["--language", "Germn"], "Did you mean German?"),
        (["--language", "Mandrin"], "Did you mean Mandarin?"),
        (["-o", "~Documents/minutes"], "start with ~/"),
        (["--model", "~nosuch"], "There is no model"),
        (["--workers", "0"], "Wrong workers"),
        (["-o", SAMPLE / "inside a file"], "can't be written"),
        (["--model", SAMPLE], "not a whisper.cpp (ggml) model"),
    ],
)
def test_wrong_usage_gets_one_line_and_exit_code_2(flags, message):
    process = nightscribe("run", SAMPLE, *flags)
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1)
    assert message in process.stderr


@pytest.mark.parametrize("module", ["nightscribe.cli", "nightscribe.stages.transcribe.worker"])
def test_help_and_workers_do_not_import_prefect(module):
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", module, "--help"], capture_output=True, text=True
    )
    assert "nightscribe.schemas" in process.stderr
    assert "prefect" not in process.stderr


def test_a_deleted_result_comes_back_from_checkpoints_and_an_edited_file_is_copied(tiny, clip):
    folder = deliver(clip, language="en").folder
    (folder / "transcript.txt").write_text("my corrections")
    (folder / "summary.md").unlink()
    assert "You had edited transcript.txt; your version is kept as transcript.edited-1.txt." in (
        deliver(clip, language="en").message
    )
    assert [attempt["from_checkpoint"] for attempt in attempts(folder)] == [True]
    assert (folder / "transcript.edited-1.txt").read_text() == "my corrections"
    deliver(clip, language="en", force=True)
    assert [attempt["from_checkpoint"] for attempt in attempts(folder)] == [False]
    assert len(list(folder.glob("*.edited-*"))) == 1


def test_a_failing_summarizer_does_not_cost_the_transcript(tiny, clip, monkeypatch):
    monkeypatch.setattr("nightscribe.stages.minutes.summarize.summarize", lambda *_: 1 / 0)
    outcome = deliver(clip, language="en")
    assert (outcome.exit_code, "morning" in said(outcome.folder)) == (3, True)
    assert "ZeroDivisionError" in read(outcome.folder, "run")["summary"]["error"]


def test_a_failing_report_or_audio_copy_does_not_cost_the_delivery(tiny, clip, monkeypatch):
    monkeypatch.setattr("nightscribe.stages.meeting.publish.to_report", lambda *_: 1 / 0)
    monkeypatch.setattr("nightscribe.stages.audio.compact.ENCODING", ["-c:a", "absent"])
    outcome = deliver(clip, language="en")
    assert (outcome.status, "morning" in said(outcome.folder)) == ("complete", True)
    assert all(cause in " ".join(read(outcome.folder, "run")["notes"]) for cause in ("ZeroDivisionError", "MP3"))


@pytest.mark.parametrize("source", ["anullsrc=r=16000", "anoisesrc=c=pink:seed=1", "sine=440"])
def test_no_speech_is_complete_and_says_so(tiny, tmp_path, source):
    outcome = deliver(ffmpeg("-f", "lavfi", "-i", source, "-t", 8, tmp_path / "quiet.wav"))
    assert (outcome.status, outcome.message) == ("complete", "No speech was found in this recording.")
    assert read(outcome.folder, "transcript")["segments"] == []


def test_real_music_gives_no_segments(tiny, speech):
    outcome = deliver(speech / "no-speech/music-jazz.ogg", model="base")
    assert (outcome.status, read(outcome.folder, "transcript")["segments"]) == ("complete", [])


def test_real_mandarin_comes_out_in_the_script_asked_for_or_else_in_the_readers(tiny, speech, tmp_path, output):
    choose_language("zh-Hant", output)
    recording = ffmpeg("-i", speech / "zh-read-8m.mp3", "-t", 24, tmp_path / "zh.wav")
    texts = [said(deliver(recording, model="base", language=tag).folder) for tag in ("zh-TW", "zh-CN", "zh")]
    assert ("經濟" in texts[0], "经济" in texts[1], "經濟" in texts[2]) == (True, True, True)
    assert all("。" in text and "\ufffd" not in text for text in texts)


def test_other_settings_replace_a_result_and_say_so(tiny, clip):
    assert "replaces" not in deliver(clip).message
    assert "It replaces the result that was made with language unset." in deliver(clip, language="en").message


@pytest.mark.parametrize(
    "flags", [["--model", "base"], pytest.param([], marks=pytest.mark.slow)], ids=["base", "no flags"]
)
def test_a_whole_run_with_the_real_defaults(real_defaults, prefect_home, clip, output, flags):
    process = in_a_process("run", clip, *flags)
    assert process.returncode == 0, process.stderr
    [folder] = results(output)
    assert "website" in said(folder) and nightscribe("check", folder).returncode == 0
