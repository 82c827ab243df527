"""Nobody can read a meeting's text who could not play its recording."""

import os
import shutil
import stat

import pytest
from support import deliver, ffmpeg, in_a_process, nightscribe

from nightscribe.flows.server.launch import process
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.run.workbench import Workbench
from nightscribe.stages.store.access import EVERYONE, GROUP, OWNER, access_like
from nightscribe.stages.store.home import make_private


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def recording(clip, folder, mode):
    folder.mkdir(exist_ok=True)
    path = shutil.copy(clip, folder / "private.wav")
    path.chmod(mode)
    return path


def test_a_private_recording_gives_private_files_also_after_a_correction(prefect_home, clip, inbox, output):
    recording(clip, inbox, 0o600)
    assert in_a_process("sweep", "--language", "en", NIGHTSCRIBE_SETTLE_SECONDS=0).returncode == 0
    [folder] = output.glob("private-*")
    assert nightscribe("correct", folder, "website", "shop").returncode == 0
    quoting = [*folder.glob("[!.]*"), output / "index.html", *output.glob("digest-*")]
    assert ({mode(path) for path in quoting}, mode(folder), mode(prefect_home)) == ({0o600}, 0o700, 0o700)


@pytest.mark.parametrize(("given", "shared"), [(0o644, False), (0o600, True)])
def test_an_open_recording_or_the_setting_gives_open_files(tiny, clip, inbox, output, given, shared):
    folder = deliver(recording(clip, inbox, given), language="en", shared_results=shared).folder
    assert (mode(folder), mode(folder / "summary.md"), mode(output / "index.html")) == (0o755, 0o644, 0o644)


@pytest.mark.parametrize(
    ("file", "folder", "access"),
    [(0o644, 0o755, EVERYONE), (0o640, 0o755, GROUP), (0o604, 0o755, OWNER), (0o644, 0o700, OWNER)],
)
def test_the_recordings_folder_counts_too(clip, inbox, tmp_path, file, folder, access):
    source = recording(clip, inbox, file)
    inbox.chmod(folder)
    assert access_like(source, tmp_path) == access


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
def test_another_group_does_not_get_the_recordings_groups_right(clip, inbox, tmp_path):
    os.chown(source := recording(clip, inbox, 0o640), -1, os.getegid() + 1)
    assert access_like(source, tmp_path) == OWNER


def test_minutes_of_a_private_transcript_are_private(tmp_path):
    (transcript := tmp_path / "talk.txt").write_text("We decided to close the old office.")
    transcript.chmod(0o600)
    assert nightscribe("summarize", transcript, "--language", "en").returncode == 0
    assert mode(tmp_path / "talk-minutes/summary.md") == 0o600


def test_a_home_that_holds_other_things_stays_open_and_our_folders_are_closed(home):
    (home / "shared inbox").mkdir(parents=True)
    make_private(home)
    assert [mode(home / name) for name in (".", "shared inbox", "checkpoints", "replies")] == [
        0o755,
        0o755,
        OWNER,
        OWNER,
    ]


@pytest.mark.parametrize("private", [0, 1])
def test_joined_parts_give_a_result_as_private_as_the_most_private(tiny, clip, tmp_path, private):
    parts = [ffmpeg("-i", clip, "-t", seconds, tmp_path / f"part{seconds}.wav") for seconds in (2, 3)]
    parts[private].chmod(0o600)
    with Workbench(load_settings(language="en")) as workbench:
        folder = process(workbench, parts[0], lambda: False, joined=parts[1:]).folder
    assert (mode(folder), mode(folder / "transcript.txt")) == (0o700, 0o600)
