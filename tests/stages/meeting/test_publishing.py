"""A result folder is the whole old result or the whole new one, whatever stops its change."""

import errno
import itertools
import json
import os
import shutil
import subprocess
from functools import cache

import pytest
from interrupting import interrupt
from results import result, timed
from support import COMMAND, change, deliver, in_a_process, nightscribe, read, said

from nightscribe.flows import recording as flow
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.inbox.status import overview, unfinished
from nightscribe.stages.meeting.changes.remaking import Mend
from nightscribe.stages.meeting.changes.undo import Undo
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.models.vectors.encoder import Encoder
from nightscribe.stages.store import stand_in
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.store.results import COMMITTED, LOCK, ResultFolder
from nightscribe.stages.validate.stored import check_path

TALK = ["The server is down.", "I'll send the contract by Friday.", "We decided to drop the old office."]
FIX = Correct(old="contract", new="invoice")


def files(folder):
    """What the user sees."""
    shown = (path for path in folder.rglob("*") if "/." not in f"/{path.relative_to(folder)}")
    return {str(path.relative_to(folder)): path.read_bytes() for path in shown if path.is_file()}


def faults(folder):
    return [fault.message for verdict in check_path(folder) for fault in verdict.faults]


def leftovers(output):
    return [*output.rglob(".nightscribe-*")]


def cannot_swap(*_):
    raise OSError(errno.EINVAL, "Invalid argument")


@pytest.fixture
def folder(output):
    """A result that the user has worked in."""
    folder = result(output, timed(*TALK))
    (folder / "photos").mkdir()
    (folder / "photos/board.jpg").write_bytes(b"a photo")
    (folder / "my notes.txt").write_text("mine")
    return folder


@pytest.mark.parametrize(
    ("kind", "fault", "can_swap"),
    [
        pytest.param("correct", "kill -9", True, marks=pytest.mark.slow),
        pytest.param("correct", "full disk", True, marks=pytest.mark.slow),
        pytest.param("correct", "ctrl-c", True, marks=pytest.mark.release),
        ("undo", "kill -9", False),
        pytest.param("redo", "kill -9", True, marks=pytest.mark.release),
        pytest.param("undo", "kill -9", True, marks=pytest.mark.release),
        pytest.param("redo", "full disk", False, marks=pytest.mark.release),
    ],
)
def test_whatever_step_is_stopped_the_result_is_whole(folder, output, tmp_path, monkeypatch, kind, fault, can_swap):
    work = {
        "correct": lambda: change(folder, Mend() if "invoice" in said(folder) else FIX),
        "undo": lambda: change(folder, Undo() if "invoice" in said(folder) else Mend()),
        "redo": lambda: result(output, timed("We decided on something else.")),
    }[kind]
    monkeypatch.setattr(Encoder, "_run", cache(Encoder._run))  # Each step encodes the same sentences.
    if kind == "undo":
        change(folder, FIX)
    if not can_swap:
        monkeypatch.setattr(stand_in, "swap", cannot_swap)
    (folder / "summary.md").write_text("my own minutes")
    old, saved = files(folder), shutil.copytree(output, tmp_path / "saved")
    work()
    new, seen = files(folder), set()
    assert (new["summary.edited-1.md"], new["photos/board.jpg"]) == (b"my own minutes", b"a photo")

    for step in itertools.count():
        shutil.rmtree(output)
        shutil.copytree(saved, output)
        if not interrupt(work, step, fault):
            break
        if not can_swap and (folder / COMMITTED).exists():
            assert faults(folder) and unfinished(Ledger(output)), f"step {step} is not reported"
            ResultFolder(folder).finish()
        assert files(folder) in (old, new), f"step {step}"
        assert [path.parent for path in output.glob("*/run.json")] == [folder]
        seen.add(files(folder) == new)
        work()
        if fault == "full disk":  # It may have struck the removal of the index's empty lock, after the index was whole.
            (output / LOCK).unlink(missing_ok=True)
        assert (files(folder), leftovers(output), unfinished(Ledger(output))) == (new, [], []), f"after step {step}"
    assert seen == {False, True}


def test_the_folder_stays_the_one_that_a_shell_is_in(folder, monkeypatch):
    monkeypatch.chdir(folder)
    change(folder, FIX)
    assert (os.getcwd(), "invoice" in said(folder)) == (str(folder), True)  # noqa: PTH109


def test_a_file_saved_while_the_twin_stands_in_is_kept(folder, monkeypatch):
    def swap_and_save(*places, real=stand_in.swap):
        real(*places)
        if not list(folder.parent.rglob("late.txt")):
            (folder / "late.txt").write_text("just saved")

    monkeypatch.setattr(stand_in, "swap", swap_and_save)
    change(folder, FIX)
    assert (folder / "late.txt").read_text() == "just saved"


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")], ids=repr)
def test_a_redo_that_is_stopped_after_transcribing_leaves_the_delivered_result(tiny, clip, output, monkeypatch, error):
    def stop(*_):
        raise error

    folder = deliver(clip, language="en").folder
    before = files(folder)
    monkeypatch.setattr(flow, "make_minutes", stop)
    try:
        assert "Free some space" in deliver(clip, language="en", force=True, chunk_seconds=6).message
    except KeyboardInterrupt:
        assert isinstance(error, KeyboardInterrupt)
    assert (files(folder), [row.status for row in overview(load_settings()).recordings]) == (before, ["complete"])


def test_a_first_run_has_its_transcript_on_the_disk_before_the_minutes(tiny, clip, output, monkeypatch):
    def look(*given, real=flow.make_minutes):
        found.extend(path.name for path in output.glob("clip-*/[!.]*"))
        return real(*given)

    found = []
    monkeypatch.setattr(flow, "make_minutes", look)
    deliver(clip, language="en")
    assert sorted(found) == ["transcript.json", "transcript.srt", "transcript.txt", "transcript.vtt"]


def test_a_result_that_release_0_1_0_left_half_replaced_is_listed_and_mended(tiny, clip, prefect_home):
    folder = deliver(clip, language="en").folder
    for name in ("run.json", "summary.json", "summary.md", "report.html"):
        (folder / name).unlink()
    assert "`nightscribe retry` finishes it" in nightscribe("status").stdout
    assert in_a_process("retry").returncode == 0
    assert ((folder / "summary.md").exists(), faults(folder)) == (True, [])


def test_undo_without_the_original_is_refused(folder):
    change(folder, FIX)
    (folder / "transcript.original.json").unlink()
    before, undone = files(folder), nightscribe("correct", folder, "--undo")
    assert (undone.returncode, "transcript.original.json is missing" in undone.stderr) == (1, True)
    assert files(folder) == before


@pytest.mark.slow
def test_four_corrections_at_once_on_a_renamed_folder_all_hold(folder):
    folder = folder.rename(folder.with_name("Monday"))
    pairs = [("server", "printer"), ("contract", "invoice"), ("Friday", "Monday"), ("office", "shop")]
    calls = [subprocess.Popen([*COMMAND, "correct", folder, *pair], stdout=subprocess.DEVNULL) for pair in pairs]
    assert [call.wait() for call in calls] == [0] * 4
    assert all(new in said(folder) for _, new in pairs)
    assert (len(read(folder, "corrections")["corrections"]), faults(folder)) == (4, [])
    assert [*folder.glob("*.edited-*"), *leftovers(folder.parent)] == []


@pytest.mark.parametrize(
    "arguments", [["correct", "contract", "invoice"], ["summarize"], ["speakers", "Ann=Bob", "--json"]], ids=min
)
def test_each_command_tells_of_an_edited_file(output, arguments):
    folder = result(output, timed(*[("Ann", text) for text in TALK]))
    (folder / "summary.md").write_text("my own minutes")
    process = nightscribe(arguments[0], folder, *arguments[1:])
    assert "You had edited summary.md; your version is kept as summary.edited-1.md." in process.stderr
    assert (folder / "summary.edited-1.md").read_text() == "my own minutes"
    assert "--json" not in arguments or json.loads(process.stdout)
