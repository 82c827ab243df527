"""Getting the helper models, and noticing that one is damaged."""

import errno

import pytest

from nightscribe.schemas.errors import NightscribeError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.doctor import Doctor
from nightscribe.stages.models import helpers
from nightscribe.stages.models.helpers import get_helper
from nightscribe.stages.store import identity

NAME = "owner/name/voice.onnx"


def make(folder, _):
    folder.mkdir(parents=True)
    (folder / "made").write_bytes(b"weights")
    return folder / "made"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    for module in (identity, helpers):
        monkeypatch.setattr(module, "STAMP_RESOLUTION_NS", 0)
    return get_helper(NAME, tmp_path, print, "now", make=make)


@pytest.fixture
def rotten(stored, tmp_path, monkeypatch):
    """A failing disk has changed the content, and left the stamps."""
    get_helper(NAME, tmp_path, print, "never")
    stamps = identity.signature(stored)
    stored.write_bytes(b"weighty")
    for module in (identity, helpers):
        monkeypatch.setattr(
            module, "signature", lambda path, real=module.signature: stamps if path == stored else real(path)
        )
    return stored


def test_a_refused_download_is_not_tried_again_for_each_recording(tmp_path, monkeypatch):
    asked = []

    def refuse(*arguments):
        asked.append(arguments[:2])
        raise NightscribeError("refused")

    monkeypatch.setattr("nightscribe.stages.models.helpers.download_file", refuse)
    for fetching in ("never", "daily", "daily", "now"):
        with pytest.raises(NightscribeError):
            get_helper("owner/name/onnx/voice.onnx", tmp_path, print, fetching)
    assert asked == [("owner/name", "onnx/voice.onnx")] * 2


def test_an_unchanged_file_is_read_once_and_a_changed_one_is_refused(stored, tmp_path, monkeypatch):
    read = []
    monkeypatch.setattr(helpers, "hash_file", lambda path: read.append(path) or identity.hash_file(path))
    for _ in range(3):
        helpers._known_hash.cache_clear()  # As in a new process.
        assert get_helper(NAME, tmp_path, print, "never") == stored
    assert read == [stored]
    stored.write_bytes(b"cut")
    with pytest.raises(NightscribeError, match="damaged"):
        get_helper(NAME, tmp_path, print, "never")


def test_a_read_only_models_folder_works(stored, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(identity, "write_atomic", refuse)
    assert get_helper(NAME, tmp_path, print, "never") == stored


def test_fetching_reads_every_byte(rotten, tmp_path):
    assert get_helper(NAME, tmp_path, print, "now", make=make).read_bytes() == b"weights"


def test_doctor_reads_every_byte(rotten, tmp_path):
    doctor = Doctor(load_settings(models_dir=tmp_path, speakers="auto", voice_model=NAME))
    with pytest.raises(NightscribeError, match="not on this machine yet"):
        doctor.model()
    with pytest.raises(NightscribeError, match="owner/name is not on this machine, or is damaged"):
        doctor.voices()
