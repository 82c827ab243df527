"""The real Parakeet, behind the default settings."""

import json
import re

import pytest
from scoring import count_errors, read_reference
from support import SAMPLE, attempts, deliver, faulty_command, ffmpeg, nightscribe, read, said

from nightscribe.stages.transcribe import pool

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("auto")]
PARAKEET, SMALL = "nvidia/parakeet-tdt-0.6b-v3", "openai/whisper-small"


@pytest.fixture
def auto(monkeypatch):
    for name in ("MODEL", "ENGINE"):
        monkeypatch.delenv(f"NIGHTSCRIBE_{name}")


def models(folder):
    return {attempt["model"] for attempt in attempts(folder) if attempt["accepted"]}


def test_it_hears_the_sample_with_sound_times_and_again_from_its_checkpoints(output, home):
    folder = deliver(SAMPLE).folder
    script = re.sub(r"(?m)^\w+: ", "", SAMPLE.with_suffix(".txt").read_text())
    assert count_errors(script, said(folder), "en").percent < 5
    assert (read(folder, "run")["engine"]["model"], models(folder)) == (PARAKEET, {PARAKEET})
    assert nightscribe("check", folder, *home.glob("checkpoints/*/chunk-*.json")).returncode == 0
    decided = next(each for each in read(folder, "transcript")["segments"] if "decided" in each["text"])
    assert abs(decided["start_ms"] - 16_500) < 600
    text = said(folder)
    again = deliver(SAMPLE, language="en").folder
    assert said(again) == text and all(attempt["from_checkpoint"] for attempt in attempts(again))


def test_a_chunk_longer_than_its_window_and_a_moment_of_sound_are_both_heard(tmp_path):
    folder = deliver(SAMPLE, language="en", chunk_seconds=120, workers=1, threads=2).folder
    assert "library tomorrow" in said(folder) and models(folder) == {PARAKEET}
    moment = ffmpeg("-i", SAMPLE, "-t", 0.7, tmp_path / "moment.wav")
    assert deliver(moment, language="en").status == "complete"


def test_whisper_takes_over_a_chunk_that_keeps_killing_it(clip, tmp_path, monkeypatch):
    deliver(clip, language="en", output=tmp_path / "fetched", home=tmp_path / "other home")
    short = ffmpeg("-i", clip, "-t", 3.5, tmp_path / "short.wav")
    faults = [{"kind": "crash", "at_ms": 1000, "times": 3}]
    monkeypatch.setattr(pool, "WORKER_COMMAND", faulty_command(tmp_path / "plan", faults=faults))
    outcome = deliver(short, language="en")
    assert (outcome.status, models(outcome.folder)) == ("complete", {SMALL})


def test_a_passage_in_mandarin_goes_to_whisper_and_the_result_says_so(speech, tmp_path, monkeypatch):
    monkeypatch.setattr("nightscribe.stages.transcribe.choosing.chooser.runs_turbo_fast", lambda *_: False)
    inputs = ["-t", 10.3, "-i", speech / "en-read-8m.flac", "-t", 10, "-i", speech / "zh-read-8m.mp3"]
    both = ffmpeg(*inputs, "-filter_complex", "concat=n=2:v=0:a=1", "-ar", 16000, tmp_path / "both.wav")
    outcome = deliver(both, language="en")
    assert "mutton pieces" in said(outcome.folder) and re.search("房[价價]", said(outcome.folder))
    run = read(outcome.folder, "run")
    assert {each["model"] for each in (run["engine"], *run["other_engines"])} == {PARAKEET, SMALL}
    assert " heard 00:00:" in outcome.message


def test_german_amid_english_is_german_with_no_english_words(speech):
    folder = deliver(speech.parent / "cases/audio/en-de-en.flac", language="en").folder
    german = " ".join(each["text"] for each in read(folder, "transcript")["segments"] if each["language"] == "de")
    assert "Männer und Frauen" in german and "The music came nearer" in said(folder)


def test_lone_answers_are_kept_and_music_gets_no_words(speech):
    assert re.search(r"Okay\..*No(pe)?\.", said(deliver(speech.parent / "cases/audio/short-answers.flac").folder))
    assert said(deliver(next(speech.glob("no-speech/music-jazz.*"))).folder) == ""


def test_no_sentence_of_read_french_is_dropped(speech):
    reference = read_reference(speech / "fr-read.ref.json")
    assert count_errors(reference.text, said(deliver(reference.audio).folder), "fr").deleted < 12


def test_a_glossary_respells_a_name_and_leaves_like_words_alone(speech, tmp_path):
    recording = ffmpeg("-t", 28, "-i", speech / "en-read-8m.flac", tmp_path / "start.wav")
    (glossary := tmp_path / "terms.txt").write_text("Nellie\nSteve\nShelly\nCarrot\nIT\nWill\nturnips\n范經理")
    before, after = (said(deliver(recording, language="en", glossary=each).folder) for each in (None, glossary))
    assert "Nelly" in before and after == before.replace("Nelly", "Nellie")


def test_a_folder_that_is_not_whole_is_named(tmp_path, clip):
    (folder := tmp_path / "weights").mkdir()
    (folder / "config.json").write_text(json.dumps({"model_type": "parakeet_tdt"}))
    assert "is not a whole Parakeet checkpoint" in deliver(clip, model=str(folder), language="en").message


def test_spoken_mandarin_has_no_mark_before_a_particle_and_no_stray_space(speech):
    folder = deliver(speech / "zh-en-ascend.opus", model="small", language="zh").folder
    text = "".join(each["text"] for each in read(folder, "transcript")["segments"])
    assert text.count("，") > 8
    assert re.findall("[，。？][的了吗嗎呢吧]|I[，。]|可以[，。]有|[\u4e00-\u9fff，。？] | [\u4e00-\u9fff]", text) == []
