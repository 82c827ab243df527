"""CTranslate2, and the choice between the engines."""

import os
import shutil
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, attempts, deliver, faulty_command, in_a_process, nightscribe, read, said

from nightscribe.schemas.attempt import Decoding
from nightscribe.schemas.base import span
from nightscribe.schemas.errors import Reason
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import read_samples
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.doctor import Doctor
from nightscribe.stages.engines import choice
from nightscribe.stages.engines.ct2.binding import CTranslate2Recognizer
from nightscribe.stages.engines.ct2.convert import alignment_heads
from nightscribe.stages.engines.ct2.provider import CTranslate2Build
from nightscribe.stages.engines.ct2.reading import cut_at_timestamps
from nightscribe.stages.engines.recognizer import Clip
from nightscribe.stages.engines.whisper.shape import Shape
from nightscribe.stages.engines.whisper_cpp.build import build_folder
from nightscribe.stages.models.speech import stored_models
from nightscribe.stages.text.words import word_key
from nightscribe.stages.transcribe import pool
from nightscribe.stages.transcribe.start import best_build, checked_model, pool_size

STAMP = 1000


@pytest.fixture(scope="session")
def converted(own_environment):
    return checked_model(load_settings(engine="ctranslate2"), print)


@pytest.fixture
def second(converted, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_ENGINE", "ctranslate2")
    return converted


@pytest.fixture
def stock(tiny, converted, bare_models, monkeypatch):
    """Fills a models folder of the test's own, in which `auto` chooses and nothing can be downloaded."""
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(bare_models))
    monkeypatch.delenv("NIGHTSCRIBE_ENGINE")
    monkeypatch.setattr(
        "nightscribe.stages.models.speech.download_speech_model", lambda *_: pytest.fail("it went to the network")
    )

    def fill(*models, tuned=None):
        for model in models:
            (bare_models / model.path.name).symlink_to(model.path)
            shutil.copy(model.path.with_suffix(".json"), bare_models)
        if tuned:
            (build := build_folder(bare_models, tuned)).mkdir(parents=True)
            (build / "build.json").write_text(f'{{"backend": "{tuned}", "has_speedups": false, "cmake_options": []}}')

    return fill


@pytest.fixture
def card(tmp_path, monkeypatch):
    """One that nvidia-smi lists with so many MiB free, and that no driver serves."""

    def plug_in(free=24_000):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho {free}")
        (tmp_path / "nvidia-smi").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")

    return plug_in


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    audio = decode(SAMPLE, tmp_path_factory.mktemp("audio"), max_hours=1).tracks[0].path
    return [Clip(read_samples(audio, [span(at, at + 8000)]), "en", Decoding()) for at in range(0, 32_000, 8000)]


def words_of(folder):
    return [word for segment in read(folder, "transcript")["segments"] for word in segment["words"]]


def test_both_engines_hear_the_same_words_at_the_same_times(second, tiny, clip, tmp_path):
    folder = deliver(clip).folder
    ours, theirs = words_of(folder), words_of(deliver(clip, engine="whisper.cpp", output=tmp_path / "main").folder)
    assert (read(folder, "run")["engine"]["name"], read(folder, "transcript")["language"]) == ("ctranslate2", "en")
    assert [word_key(word["text"]) for word in ours] == [word_key(word["text"]) for word in theirs] != []
    assert np.median([abs(one["end_ms"] - other["end_ms"]) for one, other in zip(ours, theirs, strict=True)]) <= 40


def test_a_chunk_of_several_windows_is_heard_to_its_end_and_once(second, tmp_path):
    (glossary := tmp_path / "glossary.txt").write_text("Priya\n范經理\n")
    folder = deliver(SAMPLE, language="en", chunk_seconds=120, glossary=glossary).folder
    assert attempts(folder)[0]["decoding"]["timestamp_tokens"] and attempts(folder)[0]["accepted"]
    script = SAMPLE.with_suffix(".txt").read_text().split()
    assert abs(len(said(folder).split()) - len(script)) <= 5
    assert words_of(folder)[-1]["end_ms"] > read(folder, "transcript")["duration_ms"] - 2000


@pytest.mark.slow
def test_checkpoints_are_used_again_but_not_by_the_other_engine(second, tiny, clip, output):
    def reused(**settings):
        shutil.rmtree(output, ignore_errors=True)
        return [each["from_checkpoint"] for each in attempts(deliver(clip, language="en", **settings).folder)]

    assert [reused(), reused(), reused(engine="whisper.cpp")] == [[False], [True], [False]]


@pytest.mark.slow
def test_a_chunk_that_kills_its_worker_costs_its_batch_nothing(second, tmp_path, monkeypatch):
    settings = {"language": "en", "workers": 1, "chunk_seconds": 15}
    undisturbed = said(deliver(SAMPLE, output=tmp_path / "calm", home=tmp_path / "calm-home", **settings).folder)
    fault = {"kind": "crash", "at_ms": 20_000, "times": 2}
    monkeypatch.setattr(pool, "WORKER_COMMAND", faulty_command(tmp_path / "plan", faults=[fault]))
    monkeypatch.setattr(pool, "GATHER_SECONDS", 1)
    folder = deliver(SAMPLE, **settings).folder
    assert int((tmp_path / "plan/batches").read_text().split()[0]) > 1
    assert [len(chunk["attempts"]) for chunk in read(folder, "run")["chunks"]][:3] == [1, 2, 1]
    assert said(folder) == undisturbed


def test_the_text_depends_neither_on_the_batch_nor_on_earlier_samples(converted, clips):
    recognizer = CTranslate2Recognizer(str(converted.path), 1, False)
    assert recognizer.transcribe(clips) == [recognizer.transcribe([clip])[0] for clip in clips]
    sampled = [clips[0]._replace(decoding=Decoding(temperature=1.5, best_of=2))]
    assert recognizer.transcribe(sampled) == recognizer.transcribe(sampled) != recognizer.transcribe(clips[:1])


@pytest.mark.slow
def test_a_batch_is_halved_until_it_fits(converted, clips):
    recognizer = CTranslate2Recognizer(str(converted.path), 1, False)
    expected, generate, sizes = recognizer.transcribe(clips), recognizer._generate, []

    def short_of_memory(heard, count, *rest):
        sizes.append(count)
        if count > 1:
            raise RuntimeError("CUDA failed with error out of memory")
        return generate(heard, count, *rest)

    recognizer._generate = short_of_memory
    assert (recognizer.transcribe(clips), sizes) == (expected, [4, 2, 1, 1, 1, 1])


def test_a_window_with_no_text_aligns_beside_one_with_text(converted, clips):
    recognizer = CTranslate2Recognizer(str(converted.path), 1, False)
    generate = recognizer._generate
    recognizer._generate = lambda *given: [[], generate(*given)[1]]
    (_, nothing), (_, [heard]) = recognizer.transcribe([clips[0]._replace(samples=np.zeros(10, np.float32)), clips[0]])
    assert nothing == [] and b"morning" in heard.data


@given(st.lists(st.integers(0, 3) | st.integers(STAMP, STAMP + 1500)), st.booleans())
def test_timestamps_lose_text_only_to_a_window_that_follows(ids, may_go_on):
    stretches, step_ms = cut_at_timestamps(ids, STAMP, may_go_on)
    text, kept = [each for each in ids if each < STAMP], [each for stretch in stretches for each in stretch.ids]
    assert step_ms > 0 and kept == text[: len(kept)]
    assert kept == text or (may_go_on and step_ms == stretches[-1].end_ms)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([STAMP, 1, STAMP + 50], ([(0, 1000, [1])], 30_000)),
        ([STAMP, 1, STAMP + 50, STAMP + 60], ([(0, 1000, [1])], 1000)),
        ([STAMP, 1, STAMP + 50, STAMP + 60, 2], ([(0, 1000, [1])], 1000)),
        ([STAMP + 5, 1, 2], ([(100, 30_000, [1, 2])], 30_000)),
    ],
)
def test_where_the_next_window_starts(ids, expected):
    assert cut_at_timestamps(ids, STAMP, may_go_on=True) == expected


def test_a_fine_tune_without_alignment_heads_of_its_own_gets_usable_ones(tmp_path):
    large, distilled = (Shape(51865, 1500, 1280, 20, 32, 448, 1280, 20, layers, 80) for layers in (32, 2))
    assert len(alignment_heads(tmp_path, large)) == 23
    (tmp_path / "generation_config.json").write_text('{"alignment_heads": [[10, 12]]}')
    assert alignment_heads(tmp_path, large) == [[10, 12]]
    assert alignment_heads(tmp_path, distilled) == [[1, head] for head in range(20)]


@pytest.mark.parametrize(
    ("platform", "tuned", "gpu", "expected"),
    [
        ("linux", None, None, "ctranslate2 CPU"),
        ("linux", "CPU", None, "whisper.cpp CPU"),
        ("linux", None, "with cuBLAS", "ctranslate2 CUDA"),
        ("linux", "CPU", "with cuBLAS", "ctranslate2 CUDA"),
        ("linux", "CPU", "without", "whisper.cpp CPU"),
        ("linux", "CUDA", "with cuBLAS", "whisper.cpp CUDA"),
        ("darwin", None, None, "whisper.cpp"),
    ],
)
def test_what_auto_takes(stock, tiny, converted, card, monkeypatch, platform, tuned, gpu, expected):
    stock(tiny, converted, tuned=tuned)
    card() if gpu else monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(choice, "has_cublas", lambda: gpu == "with cuBLAS")
    monkeypatch.setattr(sys, "platform", platform)
    identity = best_build(load_settings()).identity
    assert f"{identity.name} {identity.backend}".startswith(expected)


@pytest.mark.slow
def test_ggml_weights_alone_keep_working_offline_and_are_not_redone_later(stock, tiny, converted, clip):
    stock(tiny)
    assert read(deliver(clip, language="en").folder, "run")["engine"]["name"] == "whisper.cpp"
    assert "models fetch openai/whisper-tiny" in choice.hints(load_settings())[0]
    stock(converted)
    assert deliver(clip, language="en").reason is Reason.DONE_BEFORE
    assert read(deliver(clip, language="en", engine="ctranslate2").folder, "run")["engine"]["name"] == "ctranslate2"


def test_a_ggml_file_runs_on_whisper_cpp_whatever_is_asked(tiny):
    remarks = []
    assert (
        checked_model(load_settings(model=str(tiny.path), engine="ctranslate2"), remarks.append).engine == "whisper.cpp"
    )
    assert remarks == ["A ggml file runs on whisper.cpp alone, so that engine is used."]


def test_a_card_gets_one_worker_and_a_batch_for_its_free_memory(second, card):
    build, sizes = CTranslate2Build("CUDA", "q8_0"), []
    for free in (800, 2000, 24_000):
        card(free)
        sizes.append(build.abilities(second, False).batch_size)
    assert sizes[0] == 1 and all(small < large for small, large in pairwise(sizes))
    assert pool_size(load_settings().model_copy(update={"workers": None}), second, build)[0] == 1


@pytest.mark.slow
def test_a_card_that_does_not_work_costs_one_line(second, card, clip, prefect_home, output):
    card()
    process = in_a_process("run", clip, "--language", "en")
    [line] = [line for line in process.stderr.splitlines() if "CUDA" in line]
    assert process.returncode == 0 and "did not start" in line and "gpu = false" in line
    assert "morning" in said(next(output.glob("clip*")))


@pytest.mark.slow
def test_one_download_serves_both_engines_and_tune_races_them(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(tmp_path / "models"))
    for name in ("ENGINE", "WORKERS", "THREADS"):
        monkeypatch.delenv(f"NIGHTSCRIBE_{name}")
    process = nightscribe("tune", clip)
    assert process.stderr.count("Downloading") == 1
    assert {record.engine for _, record in stored_models(tmp_path / "models")} == {"whisper.cpp", "ctranslate2"}
    assert all(f"s a window: {name}\n" in process.stderr for name in ("whisper.cpp", "ctranslate2"))
    assert f": {choice.provider(load_settings()).name}, " in process.stdout
    assert choice.race_path(load_settings()).exists()


@pytest.mark.parametrize(
    ("capability", "driver", "is_too_old"),
    [("9.0", "550.144.03", True), ("9.0", "570.86.10", False), ("8.6", "535.54.03", False), ("12.0", "565.77", True)],
)
def test_doctor_names_a_driver_that_is_too_old_for_the_card(
    second, card, tmp_path, monkeypatch, capability, driver, is_too_old
):
    card()
    replies = f"case $2 in *compute_cap) echo {capability};; *driver_version) echo {driver};; *) echo 24000;; esac"
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{replies}")
    monkeypatch.setattr("nightscribe.stages.engines.ct2.provider.has_cublas", lambda: True)
    found = next(each for each in Doctor(load_settings()).examine() if each.check == "engine")
    assert (f"needs driver 570 or later, and has {driver[:3]}." in found.detail) == is_too_old
