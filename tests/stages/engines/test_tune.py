from dataclasses import replace

import numpy as np
import pytest
from support import attempts, deliver, nightscribe, read, said

from nightscribe.schemas.base import span
from nightscribe.schemas.model import Tuning
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.whisper_cpp.build import find_build
from nightscribe.stages.store.files import write_atomic
from nightscribe.stages.store.records import to_json
from nightscribe.stages.text.words import word_key
from nightscribe.stages.transcribe.start import checked_model, find_tuning, tuning_path
from nightscribe.stages.tune import Room, SetUp, Trial, choose
from nightscribe.stages.validate.words import RawWord

USUAL = SetUp(workers=2, threads=2, beam_size=2, flash_attention=False)


def trial(set_up, seconds, wrong=0, late_ms=0):
    words = [RawWord(f" {'x' if n < wrong else 'w'}{n}", span(0, n * 300 + late_ms), 1, 0, 0) for n in range(100)]
    return Trial(set_up, seconds, words)


@pytest.mark.parametrize(
    ("change", "result", "is_taken"),
    [
        ({"workers": 4, "threads": 1}, {"seconds": 0.8}, True),
        ({"workers": 4, "threads": 1}, {"seconds": 0.97}, False),
        ({"beam_size": 1}, {"seconds": 0.5}, True),
        ({"beam_size": 1}, {"seconds": 0.5, "wrong": 2}, False),
        ({"beam_size": 5}, {"seconds": 0.7}, True),
        ({"flash_attention": True}, {"seconds": 0.5, "late_ms": 100}, True),
        ({"flash_attention": True}, {"seconds": 0.5, "late_ms": 900}, False),
    ],
)
def test_only_a_clear_gain_that_costs_no_accuracy_is_taken(change, result, is_taken):
    special = replace(USUAL, **change)

    def attempt(set_up):
        return None if set_up.workers == 1 else trial(set_up, **(result if set_up == special else {"seconds": 2}))

    assert choose(trial(USUAL, 1), Room(4, "CPU"), attempt, print).set_up == (special if is_taken else USUAL)


def test_on_metal_beams_and_flash_attention_come_before_the_few_pools():
    tried = []
    choose(trial(USUAL, 1), Room(8, "Metal", most_workers=2), lambda set_up: tried.append(set_up), print)
    assert [(each.beam_size, each.flash_attention) for each in tried[:3]] == [(5, False), (1, False), (2, True)]
    assert [each.workers for each in tried[3:]] == [1, 2]


@pytest.fixture
def own_models(tiny, bare_models, monkeypatch):
    """Tunings must not reach the user's models folder."""
    if (builds := load_settings().models_dir / "builds").exists():
        (bare_models / "builds").symlink_to(builds)
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(bare_models))
    monkeypatch.setenv("NIGHTSCRIBE_MODEL", str(tiny.path))
    for name in ("WORKERS", "THREADS"):
        monkeypatch.delenv(f"NIGHTSCRIBE_{name}")
    return bare_models


def test_tune_times_real_set_ups_and_saves_one(own_models, tiny, clip):
    process = nightscribe("tune", clip)
    assert process.returncode == 0, process.stderr
    assert all(part in process.stderr for part in ("(the default)", "beam 5", "flash attention on"))
    tuning = find_tuning(load_settings(), tiny)
    assert f"{tuning.workers} worker(s) of {tuning.threads} thread(s), beam {tuning.beam_sizes['en']}" in process.stdout


@pytest.mark.slow
def test_a_tuning_applies_unless_a_setting_overrides_it(own_models, tiny, clip):
    tuning = Tuning(workers=1, threads=2, flash_attention=True, beam_sizes={"en": 2})
    write_atomic(tuning_path(load_settings(), tiny), to_json(tuning))
    for settings, expected in (
        ({}, (1, True, 2)),
        ({"workers": 2, "flash_attention": False, "beam_size": 1}, (2, False, 1)),
    ):
        folder = deliver(clip, language="en", **settings).folder
        engine = read(folder, "run")["engine"]
        assert (engine["workers"], engine["flash_attention"], attempts(folder)[0]["decoding"]["beam_size"]) == expected
        assert "budget" in said(folder)


@pytest.mark.parametrize(
    "settings", [{"threads": 1}, {"threads": 2, "beam_size": 3}, {"threads": 1, "quantization": "q4_0"}]
)
@pytest.mark.slow
def test_the_tuned_build_writes_what_the_wheel_writes(settings, clip, bare_models, tmp_path):
    if not find_build(load_settings().models_dir):
        pytest.skip("needs `nightscribe tune --build`")
    model = checked_model(load_settings(**settings), print).path

    def words_by(build, **more):
        places = {"output": tmp_path / build, "home": tmp_path / f"{build}-home"}
        folder = deliver(clip, model=str(model), language="en", workers=1, **places, **settings, **more).folder
        assert read(folder, "run")["engine"]["build"] == build  # A build that does not start leaves it to the wheel.
        return [word for segment in read(folder, "transcript")["segments"] for word in segment["words"]]

    ours, theirs = words_by("tuned"), words_by("wheel", models_dir=bare_models)
    assert [word_key(word["text"]) for word in ours] == [word_key(word["text"]) for word in theirs] != []
    for key, tolerance in (("end_ms", 40), ("probability", 0.05)):
        assert np.median([abs(mine[key] - other[key]) for mine, other in zip(ours, theirs, strict=True)]) <= tolerance
