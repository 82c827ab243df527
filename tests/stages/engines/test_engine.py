"""The engine behind its interface: which build runs, batches, and what remembers the engine that made a text."""

import shutil
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import SAMPLE, attempts, deliver, faulty_command, ffmpeg, read, said

from nightscribe.schemas.attempt import Decoding
from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import Chunk
from nightscribe.schemas.errors import Reason
from nightscribe.schemas.model import Tuning
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.recognizer import Clip
from nightscribe.stages.engines.sizing import batch_sizes
from nightscribe.stages.engines.whisper_cpp import provider
from nightscribe.stages.engines.whisper_cpp.binding import WhisperCppRecognizer
from nightscribe.stages.engines.whisper_cpp.build import build_folder, find_build
from nightscribe.stages.engines.whisper_cpp.provider import WhisperCppBuild
from nightscribe.stages.store.checkpoints import checkpoint_stem
from nightscribe.stages.system.machine import free_gpu_memory
from nightscribe.stages.transcribe import attempts as attempts_module
from nightscribe.stages.transcribe import engine as engine_module
from nightscribe.stages.transcribe import pool
from nightscribe.stages.transcribe.canary import run_canary
from nightscribe.stages.transcribe.engine import Engine
from nightscribe.stages.transcribe.start import best_build, start_engine
from nightscribe.stages.validate.check import check_attempt


def from_checkpoints(outcome):
    return [attempt["from_checkpoint"] for attempt in attempts(outcome.folder)]


@pytest.fixture
def tuned_folder():
    models = load_settings().models_dir
    if not find_build(models):
        pytest.skip("needs `nightscribe tune --build`")
    return build_folder(models)


@pytest.fixture
def only_the_wheel(tiny, bare_models, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(bare_models))
    monkeypatch.setenv("NIGHTSCRIBE_MODEL", str(tiny.path))


@pytest.fixture
def with_metal(only_the_wheel, monkeypatch):
    """A Mac, whose GPU is played by the CPU."""

    def on_the_gpu(spec, *sizes):
        started = pool.Pool(spec, *sizes)
        started.backend = "Metal" if spec.options["use_gpu"] else "CPU"
        return started

    monkeypatch.setenv("NIGHTSCRIBE_BEAM_SIZE", "1")  # Else the backends' defaults alone would tell them apart.
    monkeypatch.setattr(provider, "wheel_backend", lambda: "Metal")
    monkeypatch.setattr(engine_module, "Pool", on_the_gpu)


@pytest.mark.parametrize("kind", ["wheel", "tuned", "spawned as for a GPU"])
def test_each_build_transcribes_the_sample(tiny, kind, request):
    folder = request.getfixturevalue("tuned_folder") if kind == "tuned" else None
    with Engine(WhisperCppBuild("CUDA" if "GPU" in kind else "CPU", folder), tiny, 1, 2, False, Tuning()) as engine:
        assert run_canary(engine).is_right
        assert (engine.identity.build, engine.identity.backend) == ("tuned" if folder else "wheel", "CPU")


@pytest.mark.parametrize(
    "module", [f"_pywhispercpp.{sysconfig.get_config_var('SOABI')}.so", "_pywhispercpp.cpython-39-x86_64-linux-gnu.so"]
)
def test_a_build_that_is_broken_or_for_another_python_is_not_called_tuned(only_the_wheel, tiny, module):
    settings, remarks = load_settings(), []
    folder = build_folder(settings.models_dir)
    folder.mkdir(parents=True)
    (folder / "build.json").write_text('{"backend": "CPU", "has_speedups": false, "cmake_options": []}')
    (folder / module).write_bytes(b"not a library")
    with start_engine(settings, tiny, remarks.append) as engine:
        assert engine.identity.build == "wheel"
    assert "tune --build" in remarks[0]


def test_an_engine_that_takes_batches_gets_them_and_each_chunk_keeps_its_text(tiny, tmp_path, monkeypatch):
    settings = {"language": "en", "workers": 1, "chunk_seconds": 10}
    singly = deliver(SAMPLE, output=tmp_path / "singly", home=tmp_path / "singly-home", **settings)
    abilities = WhisperCppBuild.abilities
    monkeypatch.setattr(WhisperCppBuild, "abilities", lambda *given: replace(abilities(*given), batch_size=3))
    monkeypatch.setattr(pool, "WORKER_COMMAND", faulty_command(tmp_path / "plan"))
    monkeypatch.setattr(pool, "GATHER_SECONDS", 2)
    assert said(deliver(SAMPLE, **settings).folder) == said(singly.folder)
    assert max((tmp_path / "plan/batches").read_text().split()) == "3"


@given(st.integers(0, 700), st.integers(1, 16), st.integers(1, 32))
@example(9, 2, 4)
def test_batches_give_no_worker_two_chunks_more_than_another(chunk_count, workers, largest):
    sizes = batch_sizes(chunk_count, workers, largest)
    shares = [sum(sizes[worker::workers]) for worker in range(workers)]
    assert sum(shares) == chunk_count
    assert max(shares) - min(shares) <= 1
    assert all(1 <= size <= largest for size in sizes)
    assert len(sizes) < chunk_count / largest + workers


def test_more_callers_than_workers_each_get_their_answer(tiny):
    with start_engine(load_settings(workers=1), tiny, print) as engine, ThreadPoolExecutor(3) as threads:
        assert all(canary.is_right for canary in threads.map(run_canary, [engine] * 3))


@pytest.mark.slow
def test_turning_the_gpu_off_redoes_what_it_made_but_only_when_asked(with_metal, clip):
    assert read(deliver(clip, language="en").folder, "run")["engine"]["backend"] == "Metal"
    assert deliver(clip, language="en").reason is Reason.DONE_BEFORE
    assert deliver(clip, language="en", gpu=False, manual=False).reason is Reason.DONE_BEFORE

    redone = deliver(clip, language="en", gpu=False)
    assert "It replaces the result that was made with backend Metal." in redone.message
    assert (read(redone.folder, "run")["engine"]["backend"], from_checkpoints(redone)) == ("CPU", [False])
    assert deliver(clip, language="en", gpu=False).reason is Reason.DONE_BEFORE


@pytest.mark.slow
def test_a_gpu_that_never_loads_does_not_make_every_run_a_redo(only_the_wheel, clip, monkeypatch):
    monkeypatch.setattr(provider, "wheel_backend", lambda: "Metal")
    assert read(deliver(clip, language="en").folder, "run")["engine"]["backend"] == "CPU"
    assert deliver(clip, language="en").reason is Reason.DONE_BEFORE


def test_building_the_tuned_engine_redoes_nothing(tuned_folder, tiny, clip, bare_models):
    settings = {"language": "en", "model": str(tiny.path)}
    assert read(deliver(clip, models_dir=bare_models, **settings).folder, "run")["engine"]["build"] == "wheel"
    assert [deliver(clip, manual=manual, **settings).reason for manual in (False, True)] == [Reason.DONE_BEFORE] * 2


def test_a_checkpoint_of_release_0_1_0_which_names_no_engine_is_used(tiny, clip, output, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(attempts_module, "checkpoint_stem", lambda *given: checkpoint_stem(*given[:-1]))
        deliver(clip, language="en")
    shutil.rmtree(output)
    assert from_checkpoints(deliver(clip, language="en")) == [True]


def test_borrowed_threads_change_nothing_in_the_text(tuned_folder, tiny, tmp_path):
    audio = decode(SAMPLE, tmp_path, max_hours=1).tracks[0].path
    chunk = Chunk(index=0, track=0, language="en", pieces=[span(0, 20_000)], speech=[])
    with Engine(WhisperCppBuild("CPU", tuned_folder, is_patched=True), tiny, 2, 1, False, Tuning()) as engine:
        assert [engine.encoder_threads(index, 5) for index in range(5)] == [1, 1, 1, 2, 2]
        for threads in (1, 3):
            engine.transcribe(audio, chunk, Decoding(), tmp_path / f"{threads}.json", threads)
    assert b"website" in (tmp_path / "1.json").read_bytes() == (tmp_path / "3.json").read_bytes()


def test_the_tuned_build_stops_a_loop_and_the_checks_know_it(tuned_folder, tiny, tmp_path):
    greeting = ffmpeg("-i", SAMPLE, "-t", 1.6, tmp_path / "greeting.wav")
    audio = decode(ffmpeg("-stream_loop", 17, "-i", greeting, tmp_path / "chant.wav"), tmp_path, 1).tracks[0].path
    chunk = Chunk(index=0, track=0, language="en", pieces=[span(0, 28_000)], speech=[])
    with Engine(WhisperCppBuild("CPU", tuned_folder, is_patched=True), tiny, 1, 1, False, Tuning()) as engine:
        engine.transcribe(audio, chunk, Decoding(), tmp_path / "attempt.json")
    checked = check_attempt((tmp_path / "attempt.json").read_bytes())
    assert len(checked.attempt.segments[0].tokens) < 60
    assert "the engine stopped in a loop" in [finding.message for finding in checked.findings]


def test_nothing_is_read_from_an_engine_that_freed_its_state(tiny, monkeypatch):
    recognizer = WhisperCppRecognizer(**WhisperCppBuild("CPU").worker(tiny, 1, False).options)
    monkeypatch.setattr(recognizer._native, "whisper_full", lambda *_: -7)
    with pytest.raises(MemoryError, match="5 beams"):
        recognizer.transcribe([Clip(np.zeros(16_000, np.float32), "en", Decoding(beam_size=5))])


def test_a_worker_has_room_for_its_beams(tiny):
    greedy, wide = (WhisperCppBuild("CPU").needs(tiny, beams).working_bytes for beams in (1, 5))
    layers, width, tokens = 4, 384, 512
    assert wide - greedy == 6 * layers * width * tokens * 4


def test_without_the_gpu_the_tuned_build_is_that_for_the_cpu(only_the_wheel):
    for backend in ("CUDA", "CPU"):
        (folder := build_folder(load_settings().models_dir, backend)).mkdir(parents=True)
        (folder / "build.json").write_text(f'{{"backend": "{backend}", "has_speedups": false, "cmake_options": []}}')
    best = [str(best_build(load_settings(gpu=gpu)).identity) for gpu in (True, False)]
    assert best == ["tuned build of whisper.cpp (CUDA)", "tuned build of whisper.cpp (CPU)"]


@pytest.mark.parametrize(("visible", "megabytes"), [(None, 100), ("1,0", 200), ("", None), ("-1", None), ("7", None)])
def test_only_a_visible_card_counts(tmp_path, monkeypatch, visible, megabytes):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\ncase $1 in --id=0) echo 100;; --id=1) echo 200;; *) exit 6;; esac")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert free_gpu_memory() == (megabytes and megabytes * 2**20)


def test_the_first_run_on_metal_times_both_beam_sizes_and_keeps_the_faster(with_metal, clip, monkeypatch):
    """The CPU that plays the GPU is far slower with beams."""
    monkeypatch.delenv("NIGHTSCRIBE_BEAM_SIZE")
    folder = deliver(clip, language="en").folder
    assert attempts(folder)[0]["decoding"]["beam_size"] == 1
    [kept] = (load_settings().models_dir / "tunings").iterdir()
    kept.write_text(kept.read_text().replace('"beam_size": 1', '"beam_size": 5'))
    assert attempts(deliver(clip, language="en", force=True).folder)[0]["decoding"]["beam_size"] == 5


def test_a_worker_for_the_cpu_does_not_start_metal(tiny):
    environments = [WhisperCppBuild(backend).worker(tiny, 1, False).environment for backend in ("CPU", "Metal")]
    assert [each.get("GGML_METAL_DEVICES") for each in environments] == ["0", None]
