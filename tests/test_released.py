"""What a release stored must open, and what it offered must stay. Nothing in released/ is ever rewritten."""

import inspect
import json
import re
import runpy
import shlex
import shutil
from pathlib import Path
from unittest.mock import ANY

import jsonschema
import pytest
import typer
from support import SAMPLE, change, deliver, nightscribe, read, results

from nightscribe import flows
from nightscribe.cli.main import app
from nightscribe.schemas.chunk import Chunk
from nightscribe.schemas.errors import NewerFormatError
from nightscribe.schemas.log import Log
from nightscribe.schemas.model import Identity, ModelRecord
from nightscribe.schemas.older import OlderEdits
from nightscribe.schemas.run import Run
from nightscribe.schemas.settings import Settings
from nightscribe.schemas.state import DigestState, Entry, Written
from nightscribe.schemas.summary import OriginalSummary, Summary
from nightscribe.schemas.transcript import Transcript
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.config.shaping import settings_key
from nightscribe.stages.export.wording import page_locale, translator
from nightscribe.stages.inbox.queue import Inbox
from nightscribe.stages.meeting.changes.undo import Undo
from nightscribe.stages.replay.reading import read_result
from nightscribe.stages.store.checkpoints import checkpoint_stem, read_checkpoint
from nightscribe.stages.store.home import voiceprints
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.store.reader import chosen_language
from nightscribe.stages.store.records import read_record
from nightscribe.stages.validate.check import check_attempt

ROOT = Path(__file__).parents[1]
RELEASES = sorted(path for path in (ROOT / "tests/released").iterdir() if path.is_dir())
RECORDS = {
    "output/*/transcript*.json": Transcript,
    "output/*/summary.json": Summary,
    "output/*/summary.original.json": OriginalSummary,
    "output/*/edits.json": OlderEdits,
    "output/*/run.json": Run,
    "output/*/corrections.json": Log,
    "output/*/.written.json": Written,
    "output/.nightscribe/ledger/*.json": Entry,
    "output/.nightscribe/digest.json": DigestState,
    "model.json": ModelRecord,
}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    """A copy, whose output folder is the tests' usual one."""
    return shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def holds(new, old):
    """Whether all that old has is in new."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def commands(command=None, name="nightscribe"):
    command = command or typer.main.get_command(app)
    yield name, command
    for child_name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {child_name}")


def surface():
    def takes(command):
        arguments = [each.name for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each.param_type_name == "option"]
        return {
            "arguments": " ".join(arguments),
            "flags": {flag: "switch" if each.is_flag else "value" for each in options for flag in each.opts},
        }

    parameters = inspect.signature(flows.process_recording).parameters.values()
    return {
        "commands": {name: takes(command) for name, command in commands()},
        "settings": {name: f"NIGHTSCRIBE_{name.upper()}" for name in Settings.model_fields},
        "python": {name: "class" if inspect.isclass(getattr(flows, name)) else "function" for name in flows.__all__},
        "process_recording": {
            str(each.replace(annotation=each.empty)): place if each.kind is each.POSITIONAL_OR_KEYWORD else "by name"
            for place, each in enumerate(parameters)
        },
    }


def make_newer(path):
    text, count = re.subn(r'(format_version"? ?[:=] ?)\d+', r"\g<1>99", path.read_text(), count=1)
    assert count
    path.write_text(text)


def test_the_public_surface_is_still_there(release):
    assert holds(surface(), read(release, "surface"))


def test_all_that_is_public_is_pinned_and_in_the_manual():
    assert surface() == read(RELEASES[-1], "surface"), "Pin additions for the next release; see CONTRIBUTING.md."
    page = (ROOT / "docs/compatibility.md").read_text()
    for name, takes in surface()["commands"].items():
        [row] = re.findall(rf"^\| `{name.removeprefix('nightscribe ')}(?: [A-Z\[][^`]*)?` \|.*", page, re.MULTILINE)
        assert set(re.findall(r"`(--?[\w-]+)`", row)) == set(takes["flags"]) - {"--config", "--output"}, name
    assert all(f"`{name}" in page for name in flows.__all__)


def test_an_outcome_and_the_json_for_scripts_keep_their_keys(release):
    keys = {"source", "status", "message", "folder", "skipped"}
    outcome = flows.process_recording("absent.wav")
    assert (outcome.exit_code, all(hasattr(outcome, key) for key in keys)) == (1, True)
    assert json.loads(nightscribe("run", "absent.wav", "--json").stdout)[0].keys() >= keys
    hit = json.loads(nightscribe("search", "library", "--json").stdout)[0]
    assert hit.keys() >= {"meeting", "folder", "recorded_at", "start_ms", "segment_id", "kind", "speaker", "text"}
    [speaker] = json.loads(nightscribe("speakers", "standup", "--json").stdout)
    assert speaker.keys() >= {"speaker", "speaking_ms", "start_ms", "first_words"}
    status = json.loads(nightscribe("status", "--json").stdout)
    assert status.keys() >= {"service", "next_nightly", "counts", "recordings", "ignored", "problems"}
    assert status["recordings"][0].keys() >= {"source", "status", "reason", "folder", "updated_at"}
    assert (status["counts"]["complete"], status["counts"]["failed"]) == (1, 1)


def test_every_command_has_help_with_an_example_that_parses():
    for name, command in commands():
        examples = re.findall(r"(?:Example: |&& )(nightscribe[^&\n]*)", command.help)
        assert examples and all(example.startswith(name) for example in examples), name
        if not hasattr(command, "commands"):
            for example in examples:
                command.make_context(name, shlex.split(example.removeprefix(name)))


@pytest.mark.parametrize(("pattern", "model"), RECORDS.items())
def test_each_record_opens_whole(pattern, model):
    paths = [path for release in RELEASES for path in release.glob(pattern)]
    assert paths
    for path in paths:
        assert holds(read_record(path, model).model_dump(mode="json"), json.loads(path.read_bytes())), path


def test_a_remembered_voice_is_read():
    assert [each.name for each in voiceprints(RELEASES[-1]).values()] == ["Host"]


def test_the_result_is_sound_and_can_be_corrected_further(release, output):
    [folder] = results(output)
    assert nightscribe("check", output, release / "checkpoints").stdout.endswith("no fault(s).\n")
    assert nightscribe("correct", folder, "payment page", "checkout").returncode == 0
    assert all(part in (folder / "summary.md").read_text() for part in ("checkout", "Host"))
    assert not list(folder.glob("*.edited-*"))


def test_the_settings_file_loads_and_its_meeting_is_not_done_again(release, inbox, output, monkeypatch):
    monkeypatch.delenv("NIGHTSCRIBE_MODEL")
    monkeypatch.delenv("NIGHTSCRIBE_SPEAKERS")
    monkeypatch.delenv("NIGHTSCRIBE_ENGINE")
    settings = load_settings(release / "settings.toml", settle_seconds=0)
    assert (settings.model, settings.language, settings.report_audio) == ("base", "en", False)
    shutil.copy(SAMPLE, inbox / "renamed.opus")
    (inbox / "new.wav").write_bytes(b"new")
    assert list(Inbox(settings).look_once_settled().ready.values()) == [inbox / "new.wav"]
    run = read_record(results(output)[0] / "run.json", Run)
    assert Ledger(output).get(run.source.sha256).settings_key == settings_key(settings, run.engine.model_sha256, "")

    (release / "all.toml").write_text(re.sub(r"(?m)^# (?=\w+ = )", "", (release / "settings.toml").read_text()))
    assert load_settings(release / "all.toml").model_fields_set == read(release, "surface")["settings"].keys()


def test_the_checkpoint_is_found_and_read(release, output):
    run = read_record(results(output)[0] / "run.json", Run)
    [attempt] = run.chunks[0].attempts
    chunk = Chunk(index=0, track=0, language="en", pieces=attempt.pieces, speech=[])
    audio_sha256 = (release / "first-chunk-audio.sha256").read_text().strip()
    stored = json.loads(next(release.glob("checkpoints/chunk-0000-*")).read_bytes())
    engine = Identity(**stored["engine"]) if stored["format_version"] > 1 else None
    stem = checkpoint_stem(chunk, attempt.decoding, run.engine.model_sha256, audio_sha256, False, engine)
    checked = check_attempt(read_checkpoint(release / "checkpoints", stem))
    first = read(results(output)[0], "transcript.original")["segments"][0]
    assert "".join(word.text for word in checked.words).strip().startswith(first["text"])

    make_newer(next(release.glob("checkpoints/chunk-0000-*")))
    with pytest.raises(NewerFormatError):
        read_checkpoint(release / "checkpoints", stem)


@pytest.mark.parametrize(
    ("pattern", "arguments"),
    [
        ("output/*/transcript.json", ["summarize", "RESULT"]),
        ("output/*/transcript.json", ["check", "RESULT"]),
        ("output/*/transcript.json", ["run", SAMPLE, "--force"]),
        ("output/*/summary.json", ["correct", "RESULT", "library", "hall"]),
        ("output/*/run.json", ["speakers", "RESULT"]),
        ("output/*/corrections.json", ["correct", "RESULT"]),
        ("output/.nightscribe/ledger/*.json", ["status"]),
        ("output/.nightscribe/ledger/*.json", ["run", SAMPLE]),
        ("checkpoints/*.json", ["check", "checkpoints"]),
        ("settings.toml", ["doctor", "--config", "settings.toml"]),
    ],
)
def test_a_newer_format_is_refused_and_the_result_is_left_alone(release, output, pattern, arguments):
    [folder] = results(output)
    for path in release.glob(pattern):
        make_newer(path)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    process = nightscribe(*(folder if each == "RESULT" else each for each in arguments), cwd=release)
    assert process.returncode in (1, 2)
    assert "format version 99, from a newer nightscribe. Upgrade" in process.stdout + process.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_newer_entry_of_another_recording_does_not_fail_a_delivery(release, tiny, clip):
    make_newer(next(release.glob("output/.nightscribe/ledger/*.json")))
    assert deliver(clip, language="en").status == "complete"


def test_the_json_schemas_are_current_and_fit_old_and_new_results(release, output, first_run):
    writer = runpy.run_path(str(ROOT / "docs/schemas/write.py"))
    for name, model in writer["MODELS"].items():
        text = (ROOT / f"docs/schemas/{name}.schema.json").read_text()
        assert text == writer["schema_text"](model), "Run `make schemas`."
        folders = results(output) + (results(first_run[2]) if name != "corrections" else [])
        for folder in folders:
            jsonschema.validate(read(folder, name), json.loads(text))
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"format_version": 1}, json.loads(text))


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/released/*/reviewed")), ids=lambda path: path.parent.name)
def test_what_the_pages_stored_replays_to_the_same_and_is_undone_whole(stored, output):
    [folder] = results(shutil.copytree(stored, output))
    edition = read_result(folder).edition
    assert holds(edition.transcript.model_dump(mode="json"), read(folder, "transcript"))
    assert holds(edition.summary.model_dump(mode="json"), read(folder, "summary") | {"transcript_sha256": ANY})
    assert [item.text for item in edition.summary.decisions] == ["The hall is free in June."]
    assert "June" not in str(change(folder, Undo()).edition) and "They" not in str(read_result(folder).edition)
    [failed] = [entry for entry in Ledger(output).entries() if entry.reason]
    assert translator(page_locale(chosen_language(output)))(failed.reason).startswith("文件是空的")
    assert "second key" in nightscribe("note").stdout
