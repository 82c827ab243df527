"""Nothing that was said is lost in silence: whole runs, with the real engine."""

import json
import shutil

import numpy as np
import pytest
from scoring import count_errors
from silent_loss import score
from support import SAMPLE, attempts, deliver, ffmpeg, read, said

from nightscribe.schemas.base import span
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import read_samples
from nightscribe.stages.engines.whisper.tokens import tokenize
from nightscribe.stages.engines.whisper_cpp.ggml import read_header, read_vocabulary
from nightscribe.stages.split.level import with_level_voices
from nightscribe.stages.split.speech import find_speech

SCRIPT = SAMPLE.with_suffix(".txt").read_text()
FIRST_TIMESTAMP, NO_SPEECH_TOKEN = 50364, 50362


@pytest.fixture
def cases(speech):
    return speech.with_name("cases") / "audio"


def test_a_voice_40_db_down_is_heard_as_it_would_be_alone(tiny, tmp_path):
    uneven = "aformat=flt,volume=0.01:enable='between(t,7.7,20)+between(t,33,44)'"
    folder = deliver(ffmpeg("-i", SAMPLE, "-af", uneven, "-c:a", "pcm_f32le", tmp_path / "uneven.wav")).folder
    assert count_errors(SCRIPT, said(folder), "en").percent < 10


def test_an_even_recording_is_left_as_it_is(tmp_path):
    activity = find_speech(decode(SAMPLE, tmp_path, 1).tracks[0])
    assert with_level_voices(activity).track == activity.track


def test_a_pause_is_not_raised_beside_a_loud_voice(clip, tmp_path):
    hiss = "anoisesrc=d=20:a=0.0005:r=16000:seed=1"
    mixing = ["-f", "lavfi", "-i", hiss, "-filter_complex", "amix=duration=longest:normalize=0"]
    track = decode(ffmpeg("-i", clip, *mixing, tmp_path / "hiss.wav"), tmp_path, 1).tracks[0]
    levelled, pause = with_level_voices(find_speech(track)), [span(9000, 20_000)]
    assert levelled.worth_transcribing()[-1].end_ms < 9000
    assert np.array_equal(read_samples(levelled.track.path, pause), read_samples(track.path, pause))


@pytest.mark.slow
def test_a_real_quiet_speaker(cases):
    counts = score(
        json.loads((cases / "quiet-40db.ref.json").read_bytes()),
        read(deliver(cases / "quiet-40db.flac", model="base", language="en").folder, "transcript"),
    )[0]
    assert (counts["quiet errors"] <= 0.15 * counts["quiet words"], counts["loud errors"] <= 2) == (True, True)


def test_each_short_answer_is_text_or_a_doubt_and_the_seconds_in_doubt_are_told(cases):
    outcome = deliver(cases / "short-answers.flac", model="base", language="en")
    transcript = read(outcome.folder, "transcript")
    marked = transcript["segments"] + transcript["doubts"]
    for turn in json.loads((cases / "short-answers.ref.json").read_bytes())["turns"]:
        assert any(each["start_ms"] < turn["end"] * 1000 and each["end_ms"] > turn["start"] * 1000 for each in marked)
    seconds = outcome.message.split(" s in doubt")[0].split()[-1]
    assert f"Complete · {int(seconds)} s in doubt" in (outcome.folder / "report.html").read_text()


@pytest.mark.slow
def test_fast_mandarin_keeps_the_sentence_at_the_windows_end(cases, tmp_path):
    opening = ffmpeg("-i", cases / "fast-mandarin.flac", "-t", 29.8, tmp_path / "fast.flac")
    assert "经常性" in said(deliver(opening, model="base", language="zh-CN").folder)


@pytest.mark.slow
def test_a_passage_in_another_language_is_written_in_it(cases, tmp_path):
    part = ffmpeg("-ss", 20, "-t", 42, "-i", cases / "en-de-en.flac", tmp_path / "part.flac")
    outcome = deliver(part, model="base", language="en")
    languages = [segment["language"] for segment in read(outcome.folder, "transcript")["segments"]]
    assert ((languages[0], languages[-1]), "de" in languages) == (("en", "en"), True)
    assert "(German)" in outcome.message


def test_a_voice_note_is_not_hawaiian(cases):
    assert read(deliver(cases / "voice-note.opus", model="base").folder, "transcript")["language"] == "en"


def test_cantonese_is_chinese_for_a_model_without_it(tiny, clip):
    outcome = deliver(clip, language="Cantonese")
    assert read(outcome.folder, "run")["chunks"][0]["language"] == "zh"
    assert "has no Cantonese, so it was transcribed as Chinese" in outcome.message
    assert read_header(tiny.path).languages > {"zh"} and "yue" not in read_header(tiny.path).languages


def test_a_glossary_that_overfills_the_prompt_keeps_its_first_terms_and_says_so(tiny, clip, tmp_path):
    terms = [f"{chr(0x9A6B + number)}{chr(0x9B06 + number)}{chr(0x9C0A + number)}" for number in range(45)]
    (glossary := tmp_path / "glossary.txt").write_text("\n".join(terms), "utf-8")
    outcome = deliver(clip, language="en", glossary=glossary)
    prompt = attempts(outcome.folder)[0]["decoding"]["prompt"]
    assert 210 < len(tokenize(prompt, read_vocabulary(tiny.path))) <= 223
    assert [term in prompt for term in terms] == [term not in outcome.message for term in terms]
    assert (terms[0] in prompt, terms[-1] in prompt) == (True, False)


@pytest.mark.parametrize("can_write_them", [True, False])
def test_a_model_without_timestamp_tokens_is_noticed(tiny, tmp_path, can_write_them):
    """Its tokens for all times past half a second are made as unlikely as one that is never written."""
    model = shutil.copy(tiny.path, tmp_path / "fine-tune.bin")
    if not can_write_them:
        data, name = bytearray(model.read_bytes()), b"decoder.token_embedding.weight"
        header = read_header(model)
        start, size = data.index(name) + len(name), header.text_width // 32 * 34
        rows = np.frombuffer(data, np.uint8, header.vocabulary * size, start).reshape(-1, size)
        rows[FIRST_TIMESTAMP + 26 :] = rows[NO_SPEECH_TOKEN]
        model.write_bytes(data)
    folder = deliver(SAMPLE, model=str(model), language="en", chunk_seconds=60).folder
    assert any(each["decoding"]["timestamp_tokens"] for each in attempts(folder)) == can_write_them
    assert count_errors(SCRIPT, said(folder), "en").percent < 10
