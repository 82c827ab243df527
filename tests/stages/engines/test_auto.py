"""Which model is taken for which language, and what happens where one can't be had."""

import shutil

import pytest
from support import deliver, nightscribe, read

from nightscribe.schemas.errors import Reason, UnavailableError, UsageError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.auto import check_choice, transcribers
from nightscribe.stages.transcribe import speed
from nightscribe.stages.transcribe.chooser import Chooser


@pytest.fixture
def offline(tiny, bare_models, monkeypatch):
    """A user of release 0.2.0, who has only small, played by tiny. Returns the downloads that were tried."""
    for suffix in (".bin", ".json"):
        shutil.copy(tiny.path.with_suffix(suffix), bare_models / f"openai--whisper-small.q8_0{suffix}")
    monkeypatch.setenv("NIGHTSCRIBE_MODELS_DIR", str(bare_models))
    for name in ("MODEL", "ENGINE"):
        monkeypatch.delenv(f"NIGHTSCRIBE_{name}")
    tried = []

    def download(repository, *_):
        tried.append(repository.split("/")[1])
        raise UnavailableError(f"Can't download {repository}.")

    monkeypatch.setattr("nightscribe.stages.models.speech.download_speech_model", download)
    return tried


@pytest.mark.parametrize(
    ("given", "language", "is_fast", "expected"),
    [
        ({}, "en", True, "parakeet"),
        ({}, "uk", False, "parakeet"),
        ({}, "zh", True, "large-v3-turbo"),
        ({}, "ko", False, "small"),
        ({}, "tr", True, "small"),
        ({"engine": "ctranslate2"}, "en", True, "small"),
        ({"model": "base"}, "zh", True, "base"),
        ({"model": "parakeet"}, "zh", False, "small"),
    ],
)
def test_the_model_for_a_language(real_defaults, given, language, is_fast, expected):
    assert next(transcribers(language, load_settings(**given), lambda: is_fast)) == expected


def test_parakeet_is_refused_for_a_language_that_it_lacks():
    with pytest.raises(UsageError, match="Parakeet knows no Chinese"):
        check_choice(load_settings(model="parakeet", language="zh-TW"))


def test_with_no_network_the_stored_model_stands_in_and_the_others_are_asked_for_once_a_day(offline, clip):
    outcome = deliver(clip)
    assert (outcome.status, read(outcome.folder, "run")["engine"]["model"]) == ("complete", "openai/whisper-small")
    assert "parakeet-tdt-0.6b-v3 was not used: Can't download" in outcome.message
    assert "`nightscribe models fetch parakeet` tries again" in outcome.message
    assert deliver(clip, force=True).status == "complete"
    assert offline == ["whisper-base", "parakeet-tdt-0.6b-v3"]


def test_a_named_model_has_no_stand_in_and_is_always_asked_for(offline, clip):
    assert [deliver(clip, model="parakeet", language="en").reason for _ in range(2)] == [Reason.UNAVAILABLE] * 2
    assert offline == ["parakeet-tdt-0.6b-v3"] * 2


def test_only_what_the_language_needs_is_asked_for(offline):
    assert Chooser(load_settings(language="tr"), print).first().name == "openai/whisper-small"
    assert offline == []


def test_a_meeting_of_the_old_default_is_not_redone_but_one_of_another_model_is(offline, tiny, clip):
    deliver(clip, model="small", language="en")
    assert deliver(clip, language="en").reason is Reason.DONE_BEFORE
    assert offline == []
    deliver(clip, model=str(tiny.path), language="en", beam_size=2)
    assert deliver(clip, language="en", beam_size=2).reason is Reason.PROCESSED
    assert deliver(clip, language="en", beam_size=2).reason is Reason.DONE_BEFORE


def test_only_a_machine_that_is_fast_enough_is_remembered(tiny, offline, monkeypatch):
    def runs_fast(cost):
        monkeypatch.setattr(speed, "TURBO_COST", cost)
        return speed.runs_turbo_fast(load_settings(model="small"), lambda: tiny, print)

    assert [runs_fast(cost) for cost in (10**6, 0.001, 10**6)] == [False, True, True]


def test_doctor_checks_the_models_that_are_there_and_names_the_cure_for_none(offline, bare_models):
    assert "openai/whisper-small, sha256" in nightscribe("doctor").stdout
    (bare_models / "openai--whisper-small.q8_0.json").unlink()
    assert "Run `nightscribe models fetch auto`" in nightscribe("doctor").stdout
