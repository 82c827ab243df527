import os
import shutil
import threading
import time
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from support import SAMPLE, deliver, ffmpeg, in_a_process, results, wait_for

from nightscribe.flows.server.host import service_secret
from nightscribe.schemas.errors import UnavailableError, UsageError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.inbox import settle
from nightscribe.stages.inbox.queue import Inbox
from nightscribe.stages.inbox.scan import scan
from nightscribe.stages.inbox.timetable import next_nightly, why_not_now
from nightscribe.stages.store.files import short_key
from nightscribe.stages.store.identity import hash_file
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.store.locks import take_machine
from nightscribe.stages.store.prune import prune_daily


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def test_litter_and_our_own_output_are_not_recordings(inbox):
    touch(
        inbox,
        "a.MP3",
        "deep/er/b.m4a",
        "._a.mp3",
        ".DS_Store",
        "~$a.mp3",
        "c.mp3.part",
        "a.MP3.part",
        "d.wav.crdownload",
    )
    touch(inbox, "~syncthing~e.wav.tmp", ".stversions/a.mp3", "@eaDir/a.mp3", "results/x/audio.opus", "notes.pdf")
    touch(inbox, "moved/audio.opus", "moved/.written.json", "moved/transcript.json")
    (inbox / "c.mp3").touch()
    listing = scan(load_settings(output=inbox / "results"))
    assert sorted(listing.recordings) == [str(inbox / "a.MP3"), str(inbox / "deep/er/b.m4a")]
    assert listing.ignored == [str(inbox / "notes.pdf")]


def test_a_missing_inbox_is_an_error_not_nothing_new():
    process = in_a_process("sweep")
    assert (process.returncode, "inbox" in process.stderr, "Nothing new" in process.stderr) == (1, True, False)


def test_the_empty_folder_of_an_unmounted_share_is_an_error(inbox, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: True)
        assert scan(load_settings()).recordings == {}
    with pytest.raises(UnavailableError, match="no longer mounted"):
        scan(load_settings())


def test_an_unmounted_output_does_not_make_old_meetings_new(inbox, output, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path in (output, Path("/")))
        Inbox(load_settings()).look()
    with pytest.raises(UnavailableError, match="no longer mounted"):
        Inbox(load_settings()).look()


def test_a_copy_that_sets_its_size_first_waits_even_where_no_stamp_moves(inbox, home):
    path, settler = inbox / "a.wav", settle.Settler(home, 0.2)
    for filled in range(1, 6):
        path.write_bytes(b"x" * filled + bytes(5 - filled))
        assert settler.look({str(path): (5, 0, 0)}) == {}
        time.sleep(0.1)
    assert wait_for(lambda: settler.look({str(path): (5, 0, 0)})) == {str(path): hash_file(path).sha256}


def test_a_busy_file_is_tried_again_and_the_oldest_goes_first(inbox, monkeypatch):
    touch(inbox, "new.wav", "old.wav")
    shutil.copy(inbox / "new.wav", inbox / "same as new.wav")
    os.utime(inbox / "old.wav", (1, 1))
    folder = Inbox(load_settings(settle_seconds=0))
    with monkeypatch.context() as patch:
        patch.setattr(settle, "hash_file", lambda path: Path("/").open())  # noqa: SIM115 (it raises)
        assert "can't be read" in folder.look_once_settled().unsettled[inbox / "old.wav"]
    assert [path.name for path in folder.look_once_settled().ready.values()] == ["old.wav", "new.wav"]


@pytest.mark.parametrize("size_first", [False, True])
def test_a_fragment_is_replaced_by_the_whole_but_another_meeting_of_that_name_is_not(
    tiny, clip, inbox, output, size_first
):
    whole, path = ffmpeg("-i", clip, inbox.parent / "whole.mp3").read_bytes(), inbox / "meeting.mp3"
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole) * size_first, b"\0"))
    assert deliver(path, manual=False, language="en").status == "partial"
    path.write_bytes(whole)
    path = path if size_first else path.rename(inbox / "renamed.mp3")
    folder = deliver(path, manual=False, language="en").folder
    assert results(output) == [folder]
    ffmpeg("-ss", 30, "-i", SAMPLE, "-t", 9, "-ar", 16000, path)
    deliver(path, manual=False, language="en")
    assert len(results(output)) == 2


def test_a_waiting_meeting_is_not_lost_when_another_takes_its_name(tiny, clip, inbox, output, monkeypatch):
    path = shutil.copy(clip, inbox / "rec.wav")
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
        assert deliver(path, manual=False, language="en").status == "waiting"
    path.rename(inbox / "monday.wav")
    deliver(ffmpeg("-ss", 30, "-i", SAMPLE, "-t", 9, "-ar", 16000, path), manual=False, language="en")
    assert not Ledger(output).is_finished(hash_file(clip).sha256)


def test_retry_forgets_a_failed_file_that_was_deleted(inbox, output, tiny):
    touch(inbox, "broken.wav")
    assert deliver(inbox / "broken.wav").status == "failed"
    (inbox / "broken.wav").unlink()
    assert in_a_process("retry").returncode == 0
    assert Ledger(output).entries() == []


def test_a_file_that_crashes_every_time_is_given_up_until_a_manual_run(tiny, clip, output):
    Ledger(output).update(hash_file(clip).sha256, source_uri=clip.as_uri(), unfinished_tries=3)
    assert "Given up after 3" in deliver(clip, manual=False).message
    assert deliver(clip, manual=False).skipped
    assert deliver(clip, language="en").status == "complete"


def test_sweep_delivers_once_and_writes_a_digest(prefect_home, inbox):
    shutil.copy(SAMPLE, inbox / "plan [draft].opus")
    touch(inbox, "broken.wav")
    flags = ["sweep", "--inbox", inbox, "-o", inbox / "results", "--language", "en"]
    assert in_a_process(*flags, NIGHTSCRIBE_SETTLE_SECONDS=1).returncode == 1
    again = in_a_process(*flags, "--model", "base", NIGHTSCRIBE_SETTLE_SECONDS=1)
    assert (again.returncode, "Nothing new" in again.stderr) == (0, True)
    [folder], digest = results(inbox / "results"), next(inbox.glob("results/digest-*.md")).read_text()
    assert f"(plan%20%5Bdraft%5D-{folder.name[-8:]}/summary.md)" in digest
    assert all(
        phrase in digest for phrase in ("launch the website", "call the library", "broken.wav: This is not audio")
    )


def test_a_manual_run_goes_next(home):
    order, waiting, busy = [], set(), take_machine(home, False, lambda: None)

    def queue(name):
        lock = take_machine(home, name == "manual", lambda: waiting.add(name))
        order.append(name)
        lock.release()

    threads = [threading.Thread(target=queue, args=[name]) for name in ("first", "second", "manual")]
    for thread in threads:
        thread.start()
    wait_for(lambda: len(waiting) == 3)
    time.sleep(0.3)
    busy.release()
    for thread in threads:
        thread.join()
    assert order[0] == "manual"


@pytest.mark.parametrize(
    ("hours", "utc", "allowed"),
    [
        ("22:00-07:00", "14:00", True),
        ("22:00-07:00", "23:00", False),
        ("9:00-17:00", "01:00", True),
        ("0:00-24:00", "15:59", True),
    ],
)
def test_work_hours_count_in_the_configured_zone(hours, utc, allowed):
    settings = load_settings(work_hours=hours, timezone="Asia/Taipei")
    assert (why_not_now(settings, datetime.fromisoformat(f"2026-03-01T{utc}Z")) is None) == allowed


def test_the_next_night_counts_in_the_configured_zone():
    night = next_nightly(load_settings(timezone="Asia/Taipei"), datetime.fromisoformat("2026-03-01T12:00Z"))
    assert night == datetime.fromisoformat("2026-03-01T18:00Z")


def test_only_on_mains(monkeypatch):
    monkeypatch.setattr(psutil, "sensors_battery", lambda: SimpleNamespace(power_plugged=False))
    assert why_not_now(load_settings()) is None
    assert "mains" in why_not_now(load_settings(only_on_mains=True))


def test_old_checkpoints_go_but_those_of_a_partial_result_stay(home):
    old, gappy, recent = (digit * 64 for digit in "abc")
    touch(home / "checkpoints", f"{old}/a.json", f"{recent}/a.json", f"{gappy}/partial")
    for name in (old, gappy):
        os.utime(home / "checkpoints" / name, (time.time() - 40 * 86_400,) * 2)
    prune_daily(home, keep_days=30)
    assert sorted(path.name for path in (home / "checkpoints").iterdir()) == [gappy, recent]


def test_the_users_own_files_in_home_are_never_deleted(prefect_home, home, tiny, clip):
    theirs = ("audio/20260301/notes.txt", "checkpoints/epoch-3/weights", "replies/ann.json", "fingerprints/left.json")
    ours = ("audio/decoded-0123abcd/track", f"replies/{short_key(1)}.json", f"fingerprints/{short_key(2)}.json")
    touch(home, *theirs, *ours)
    shutil.copy(clip, home / "audio/meeting.wav")
    for name in (*theirs, *ours, "checkpoints/epoch-3"):
        os.utime(home / name, (time.time() - 40 * 86_400,) * 2)
    assert deliver(home / "audio/meeting.wav", language="en").status == "complete"
    assert (home / "audio/meeting.wav").read_bytes() == clip.read_bytes()
    assert tuple(name for name in (*theirs, *ours) if (home / name).exists()) == theirs


@pytest.mark.parametrize("content", [b"my diary\n", b"\xff\xfe:", b"Note: two\nlines"])
def test_a_secret_file_that_is_not_ours_is_refused_and_kept(home, content):
    touch(home, "secret")
    (home / "secret").write_bytes(content)
    with pytest.raises(UsageError, match=r"user:password|not UTF-8"):
        service_secret(load_settings())
    assert (home / "secret").read_bytes() == content


def test_retry_takes_the_good_copy_of_a_broken_file(prefect_home, inbox, output, tiny, clip):
    (inbox / "cut.wav").write_bytes(bytes(range(256)) * 400)
    assert deliver(inbox / "cut.wav", language="en").status == "failed"
    shutil.copy(clip, inbox / "cut.wav")
    assert in_a_process("retry").returncode == 0
    assert [entry.status for entry in Ledger(output).entries()] == ["complete"]
