"""Which model is taken for which language, and what happens where one can't be had."""

import errno
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support import deliver, nightscribe, read

from nightscribe.schemas.errors import Reason, StoppedError, UnavailableError, UsageError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines.auto import check_choice, transcribers
from nightscribe.stages.transcribe.choosing import chooser, roster, speed
from nightscribe.stages.transcribe.choosing.chooser import Chooser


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


def test_a_meeting_of_the_old_default_is_not_redone_but_one_of_a_named_model_is(offline, clip, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("nightscribe.stages.run.record.version", lambda _: "0.2.0")
        deliver(clip, model="small", language="en")
    assert deliver(clip, language="en").reason is Reason.DONE_BEFORE
    assert offline == []
    deliver(clip, model="small", language="en", beam_size=2)
    assert deliver(clip, language="en", beam_size=2).reason is Reason.PROCESSED
    assert deliver(clip, language="en", beam_size=2).reason is Reason.DONE_BEFORE


def test_only_a_machine_that_is_fast_enough_is_remembered(tiny, offline, monkeypatch):
    def runs_fast(cost):
        monkeypatch.setattr(speed, "TURBO_COST", cost)
        return speed.runs_turbo_fast(load_settings(model="small"), lambda: tiny, print)

    assert [runs_fast(cost) for cost in (10**6, 0.001, 10**6)] == [False, True, True]


def test_doctor_checks_the_models_that_are_there_and_names_the_cure_for_none(offline, bare_models):
    assert re.search("whisper-small, sha256.*may have to download parakeet and base", nightscribe("doctor").stdout)
    assert "v3 is not on this machine yet" in nightscribe("doctor", "--model", "parakeet").stdout
    (bare_models / "openai--whisper-small.q8_0.json").unlink()
    assert "Run `nightscribe models fetch auto`" in nightscribe("doctor").stdout


def test_a_model_that_does_not_fit_in_memory_or_a_read_only_folder_leaves_the_work_to_the_next(
    offline, tiny, clip, monkeypatch
):
    fetch, start = chooser.checked_model, roster.start_engine
    large = replace(tiny, name="nvidia/parakeet-tdt-0.6b-v3")

    def checked_model(settings, say):
        if settings.model == "base":
            raise PermissionError(errno.EACCES, "Permission denied", "base.lock")
        return large if settings.model == "parakeet" else fetch(settings, say)

    monkeypatch.setattr(chooser, "checked_model", checked_model)
    monkeypatch.setattr(
        roster,
        "start_engine",
        lambda settings, model, say: start(settings, replace(model, size=10**13) if model is large else model, say),
    )
    outcome = deliver(clip)
    assert (outcome.status, read(outcome.folder, "run")["engine"]["model"]) == ("complete", "openai/whisper-small")
    assert "Permission denied" in outcome.message and "v3 was not used: This model needs about" in outcome.message


def test_a_chunk_that_waits_for_a_download_ends_when_the_run_is_stopped(offline, monkeypatch):
    started, over = threading.Event(), threading.Event()

    def endless(*_):
        started.set()
        over.wait(60)
        raise UnavailableError("It took too long.")

    monkeypatch.setattr("nightscribe.stages.models.speech.download_speech_model", endless)
    running = roster.Roster(Chooser(load_settings(), print), print)
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(running.detector_for_chunk)
        started.wait(60)
        running.close()
        assert isinstance(waiting.exception(30), StoppedError)
    over.set()


def test_turbo_stands_in_for_english_where_it_is_all_that_is_stored(offline, bare_models):
    for path in bare_models.glob("openai--whisper-small.*"):
        path.rename(path.with_name(path.name.replace("small", "large-v3-turbo")))
    assert Chooser(load_settings(language="en"), print).first().name == "openai/whisper-large-v3-turbo"
