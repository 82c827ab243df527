"""The check and doctor commands."""

import json
import shutil

import pytest
from support import nightscribe, read, results

from nightscribe.stages.validate.stored import check_path


def whisper_cli(*entries):
    items = [{"offsets": {"from": start, "to": end}, "text": text} for start, end, text in entries]
    return json.dumps({"transcription": items}, ensure_ascii=False).encode()


def faults(path, audio_ms=None):
    return " | ".join(fault.message for verdict in check_path(path, audio_ms) for fault in verdict.faults)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (whisper_cli((0, 900, "你好"), (900, 2000, " again")), ""),
        (b'{"transcription": []}', ""),
        (
            b'{"transcription": [{"timestamps": {"from": "00:00:02,000", "to": "00:00:01,000"}, "text": "a"}]}',
            "ends before",
        ),
        (whisper_cli((0, 900, "你好")).replace("好".encode(), b"\xe5\xa5"), "invalid UTF-8 at byte 67"),
        (whisper_cli((0, 900, "a"))[:-4], "invalid JSON at byte"),
        (whisper_cli((0, "900", "a")), "transcription.0.offsets.to"),
        (whisper_cli((-10, 900, "a")), "negative"),
        (whisper_cli((5000, 6000, "a"), (1000, 2000, "b")), "segment 1 (1000 to 2000 ms): it is out of order"),
        (whisper_cli((0, 61_640, "a")), "1640 ms past"),
        (whisper_cli(*[(n * 1000, n * 1000 + 900, " Thanks for watching.") for n in range(6)]), "repeated 6 times"),
        (b'{"result": {}}', "transcription: Field required"),
    ],
)
def test_whisper_cli_files(tmp_path, data, message):
    (tmp_path / "a.json").write_bytes(data)
    found = faults(tmp_path / "a.json", 60_000)
    assert message in found if message else found == ""


def test_the_audio_beside_a_whisper_cli_file_gives_its_length(clip, tmp_path):
    shutil.copy(clip, tmp_path / "a.wav")
    (tmp_path / "a.wav.json").write_bytes(whisper_cli((0, 8000, "a")))
    process = nightscribe("check", tmp_path / "a.wav.json")
    assert (process.returncode, "400 ms past" in process.stdout) == (1, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"end_ms": 10**7}, "outside the audio"),
        ({"duplicate_of": 999}, "no other segment"),
        ({"id": 0}, "used twice"),
        ({"start_ms": "0"}, "segments.2.start_ms"),
        ({"text": "Something else."}, "another version of the transcript"),
    ],
)
def test_a_changed_result(first_run, tmp_path, change, message):
    folder = shutil.copytree(results(first_run[2])[0], tmp_path / "result")
    transcript = read(folder, "transcript")
    transcript["segments"][2] |= change
    (folder / "transcript.json").write_text(json.dumps(transcript))
    assert message in faults(folder)


def test_a_result_without_run_json_is_unfinished(first_run, tmp_path):
    folder = shutil.copytree(results(first_run[2])[0], tmp_path / "result")
    (folder / "run.json").unlink()
    assert "run.json is missing" in faults(folder)


def test_nothing_to_check_is_a_fault(tmp_path):
    assert [nightscribe("check", path).returncode for path in (tmp_path, tmp_path / "missing.json")] == [1, 1]


def test_doctor_ends_with_the_canary(tiny, inbox):
    process = nightscribe("doctor")
    assert (process.returncode, process.stdout.splitlines()[-1].split()[:2]) == (0, ["ok", "canary"])


def test_doctor_catches_weights_that_load_but_write_nonsense(tiny, inbox, tmp_path):
    data = bytearray(tiny.path.read_bytes())
    start = data.index(b"encoder.conv1.weight") + len(b"encoder.conv1.weight")
    data[start : start + 384 * 80 * 3 * 2] = bytes(384 * 80 * 3 * 2)
    (tmp_path / "deaf.bin").write_bytes(data)
    process = nightscribe("doctor", "--model", tmp_path / "deaf.bin")
    assert (process.returncode, process.stdout.splitlines()[-1].split()[:2]) == (1, ["fault", "canary"])


def test_doctor_names_the_cure_for_a_missing_model(tmp_path):
    process = nightscribe("doctor", NIGHTSCRIBE_MODELS_DIR=tmp_path)
    assert (process.returncode, "nightscribe models fetch" in process.stdout) == (1, True)
