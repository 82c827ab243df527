"""Keep what this version stores and offers in released/VERSION, for test_released.py. Run it before a release."""

import json
import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from support import SAMPLE, in_a_process, nightscribe, read, results
from test_released import surface

from nightscribe.schemas.base import Span
from nightscribe.schemas.settings import VOICE_MODEL
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import read_stored
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.store.files import sha256

target = Path(__file__).with_name("released") / version("nightscribe")
local_model = os.environ.pop("NIGHTSCRIBE_VOICE_MODEL", None)
models = load_settings().models_dir
with tempfile.TemporaryDirectory(prefix="meetings-") as temporary:
    os.environ.update(HOME=temporary, NIGHTSCRIBE_HOME=f"{temporary}/home", NIGHTSCRIBE_MODELS_DIR=str(models))
    home, inbox, output = (Path(temporary, name) for name in ("home", "inbox", "output"))
    in_a_process("init", "--inbox", inbox, "-o", output, "--model", "base", "--language", "en").check_returncode()
    settings = home / "settings.toml"
    settings.write_text(settings.read_text().replace("# report_audio = true", "report_audio = false"))
    shutil.copy(SAMPLE, inbox / "standup 2026-03-02.opus")
    (inbox / "broken.mp3").write_text("not sound " * 100)
    in_a_process("sweep")
    [folder] = results(output)
    # A local voice model is copied, so that the result does not name its place.
    voice_model = shutil.copy(local_model, temporary) if local_model else VOICE_MODEL
    os.environ["NIGHTSCRIBE_VOICE_MODEL"] = voice_model
    nightscribe("speakers", folder, "--count", "auto").check_returncode()
    shutil.copytree(next(home.glob("checkpoints/*")), target / "checkpoints")
    nightscribe("correct", folder, "coming", "joining", "--for-good").check_returncode()
    nightscribe("edit", folder, "1", "--text", "The site is late.", "--title", "Spring plans").check_returncode()
    nightscribe("edit", folder, "2", "--strike").check_returncode()
    nightscribe("correct", folder, "--at", "0:00-5:00", "--speaker", "Chair").check_returncode()
    nightscribe("correct", folder, "everyone", "all").check_returncode()
    nightscribe("speakers", folder, "Chair=Host", "--remember").check_returncode()

    shutil.copytree(output, target / "output", ignore=shutil.ignore_patterns("claims", "runs"))
    shutil.copytree(home / "voices", target / "voices")
    shutil.copy(settings, target)
    shutil.copy(models / "openai--whisper-base.q8_0.json", target / "model.json")
    pieces = [Span(**piece) for piece in read(folder, "run")["chunks"][0]["attempts"][0]["pieces"]]
    audio = read_stored(decode(SAMPLE, Path(temporary), max_hours=1).tracks[0].path, pieces)
    (target / "first-chunk-audio.sha256").write_text(f"{sha256(audio)}\n")
    (target / "surface.json").write_text(json.dumps(surface(), indent=2) + "\n")
