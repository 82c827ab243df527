"""`status`, `retry` and the digest say what is so, whatever happened to folders, disks and clocks."""

import json
import os
import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from results import result, timed
from support import deliver, in_a_process, nightscribe

from nightscribe.flows.nightly import last_nightly, remember_nightly
from nightscribe.stages.archive.digest import write_digest
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.inbox.status import overview, unfinished
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.system.awake import keep_awake

TALK = timed("We decided to drop the old office.")
NOW = datetime.now(UTC)


def standing():
    return [(row.status, row.folder) for row in overview(load_settings()).recordings]


def test_status_follows_a_result_that_is_renamed_moved_and_deleted(output):
    folder = result(output, TALK).rename(output / "Monday")
    assert standing() == [("complete", folder)]
    (output / "2026").mkdir()
    folder = folder.rename(output / "2026/Monday")
    assert standing() == [("complete", folder)]
    shutil.rmtree(folder)
    assert (standing(), unfinished(Ledger(output))) == ([("missing", None)], [])
    assert "0 delivered" in nightscribe("status").stdout


def test_a_half_deleted_result_is_partial_and_retry_mends_it_without_the_recording(output):
    folder = result(output, TALK).rename(output / "Monday")
    for name in ("summary.md", "transcript.srt"):
        (folder / name).unlink()
    assert "has no summary.md, transcript.srt" in nightscribe("status").stdout
    assert (standing(), nightscribe("retry").returncode) == ([("partial", folder)], 0)
    assert (standing(), "old office" in (folder / "transcript.srt").read_text()) == ([("complete", folder)], True)


def test_retry_lets_go_of_a_failed_file_whose_folder_is_gone(inbox, output):
    (inbox / "broken.wav").write_text("not sound " * 100)
    assert deliver(inbox / "broken.wav").status == "failed"
    shutil.rmtree(inbox)
    assert (nightscribe("retry").returncode, Ledger(output).entries()) == (0, [])


def digests_with(output, name):
    return sum(f" · {name}\n" in path.read_text() for path in output.glob("digest-*.md"))


@pytest.mark.parametrize(
    "times",
    [
        [NOW + timedelta(days=400), NOW, NOW + timedelta(days=1), NOW + timedelta(days=400)],
        [NOW.astimezone(ZoneInfo(zone)) for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] * 2],
    ],
    ids=["the clock was ahead", "the zone changes"],
)
def test_each_delivery_is_in_exactly_one_digest(output, times):
    for number, now in enumerate(times):
        result(output, TALK, f"m{number}.wav")
        write_digest(Ledger(output), [], now, print)
        write_digest(Ledger(output), [], now, print)
    assert [digests_with(output, f"m{number}.wav") for number in range(4)] == [1] * 4


def test_a_deleted_digest_is_not_told_again_but_a_redo_is(tiny, clip, output):
    deliver(clip, language="en")
    write_digest(Ledger(output), [], NOW, print).unlink()
    write_digest(Ledger(output), [], NOW + timedelta(days=1), print)
    assert digests_with(output, "clip.wav") == 0
    deliver(clip, language="en", force=True)
    write_digest(Ledger(output), [], NOW + timedelta(days=2), print)
    assert digests_with(output, "clip.wav") == 1


def test_what_release_0_1_0_missed_under_a_wrong_clock_is_caught_up(output):
    result(output, TALK, "told.wav")
    write_digest(Ledger(output), [], ahead := NOW + timedelta(days=400), print)
    old = {"format_version": 1, "covers_from": None, "written_at": ahead.isoformat()}
    (output / ".nightscribe/digest.json").write_text(json.dumps(old))
    result(output, TALK, "missed.wav")
    write_digest(Ledger(output), [], NOW, print)
    assert [digests_with(output, name) for name in ("told.wav", "missed.wav")] == [1, 1]


def test_a_night_in_the_future_does_not_stop_the_nightly_runs():
    remember_nightly(load_settings(), NOW + timedelta(days=400))
    assert last_nightly(load_settings()) < NOW


def test_a_full_home_disk_is_named(clip, home, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _, real=shutil.disk_usage: real("/")._replace(free=10**6))
    assert f"The disk of the home folder {home} is full (1 MB are left). Free some" in deliver(clip).message


@pytest.mark.parametrize(("refused", "held"), [("sleep", "--what=idle"), ("idle", "")])
def test_a_refused_inhibitor_is_asked_for_less_or_reported(tmp_path, monkeypatch, refused, held):
    (program := tmp_path / "systemd-inhibit").write_text(
        f"""#!/bin/sh
        case $3 in *{refused}*) echo "Failed to inhibit: Access denied" >&2; exit 1;; esac
        printf %s "$3" > "$0.held"; shift 3; exec "$@"
        """
    )
    program.chmod(0o755)
    (record := tmp_path / "systemd-inhibit.held").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    remarks = []
    with keep_awake(remarks.append):
        assert record.read_text() == held
    assert ["Access denied" in remark for remark in remarks] == ([] if held else [True])


@pytest.mark.slow
def test_run_and_retry_go_to_a_result_that_was_moved(tiny, clip, output, prefect_home):
    (output / "2026").mkdir(parents=True)
    folder = deliver(clip, language="en").folder.rename(output / "2026/Monday")
    again = deliver(clip, language="en")
    assert (again.skipped, again.folder) == (True, folder)
    (folder / "transcript.json").unlink()
    assert in_a_process("retry").returncode == 0
    assert (standing(), [*output.glob("clip-*")]) == ([("complete", folder)], [])
