import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from support import SAMPLE, ffmpeg, in_a_process

from nightscribe.schemas.errors import NightscribeError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.speakers.networks import load_networks
from nightscribe.stages.transcribe.start import checked_model

pytest_plugins = ["browsing", "reviewing"]
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

SPEECH = Path(__file__).parents[2] / "shared" / "speech"
VOICE_MODEL = SPEECH.with_name("voices") / "campplus.onnx"
# What makes a run quick, and the same on every machine. The whole runs go without these: see `real_defaults`.
QUICK = {
    "NIGHTSCRIBE_MODEL": "tiny",
    "NIGHTSCRIBE_ENGINE": "whisper.cpp",
    "NIGHTSCRIBE_SPEAKERS": "off",
    "NIGHTSCRIBE_SUMMARIZER": "builtin",
    "NIGHTSCRIBE_WORKERS": "2",
    "NIGHTSCRIBE_THREADS": "1",
}


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """The models folder is shared with the user, to spare downloads. Nothing else is."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NIGHTSCRIBE_")]:
            if name != "NIGHTSCRIBE_MODELS_DIR":
                patch.delenv(name)
        patch.setenv("NIGHTSCRIBE_HOME", str(tmp_path_factory.mktemp("home")))
        for name, value in QUICK.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("home", "output", "inbox"):
        monkeypatch.setenv(f"NIGHTSCRIBE_{name.upper()}", str(tmp_path / name))
    return tmp_path / "home"


@pytest.fixture
def real_defaults(monkeypatch):
    for name in QUICK:
        monkeypatch.delenv(name)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "output"


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture(scope="session")
def tiny(own_environment):
    return checked_model(load_settings(), print)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """The sample's first two sentences."""
    return ffmpeg("-i", SAMPLE, "-t", 7.6, "-ar", 16000, tmp_path_factory.mktemp("clip") / "clip.wav")


@pytest.fixture(scope="session")
def first_run(tiny, tmp_path_factory):
    """The sample, run once by the command on a new home: (process, home, output)."""
    folder = tmp_path_factory.mktemp("first")
    process = in_a_process("run", SAMPLE, "-o", folder / "output", "--model", "base", NIGHTSCRIBE_HOME=folder / "home")
    assert process.returncode == 0, process.stderr
    return process, folder / "home", folder / "output"


@pytest.fixture
def prefect_home(first_run, home):
    """A home whose database exists, which spares each test the migrations."""
    shutil.copytree(first_run[1] / "prefect", home / "prefect")
    return home


@pytest.fixture
def bare_models(tmp_path):
    """A models folder with only the helpers, which each delivery would otherwise download and convert again."""
    (helpers := load_settings().models_dir / "helpers").mkdir(parents=True, exist_ok=True)
    (tmp_path / "models").mkdir()
    (tmp_path / "models/helpers").symlink_to(helpers)
    return tmp_path / "models"


@pytest.fixture
def speech():
    if not SPEECH.is_dir():
        pytest.skip(f"needs the real recordings in {SPEECH}")
    return SPEECH


@pytest.fixture
def voices(monkeypatch):
    """Turns them on, with a local copy of the voice model if there is one."""
    monkeypatch.delenv("NIGHTSCRIBE_SPEAKERS")
    if VOICE_MODEL.is_file():
        monkeypatch.setenv("NIGHTSCRIBE_VOICE_MODEL", str(VOICE_MODEL))
    try:
        load_networks(load_settings(), print, "now")
    except NightscribeError as error:
        pytest.skip(f"needs the models for voices: {error}")
