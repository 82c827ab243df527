"""After `forget`, no byte that we hold tells of the meeting."""

import json
import shutil
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import pytest
from results import result, timed
from scripts import TALK
from serving import Service
from support import SAMPLE, ffmpeg, in_a_process, nightscribe, query, read, results, wait_for

from nightscribe.stages.archive.digest import write_digest
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.inbox.queue import Inbox
from nightscribe.stages.store.ledger import Ledger

NAME = "Zanzibar_机密 review 2026-03-02"
SECRETS = ["Zanzibar", "机密", "website", "conference"]


def traces(*folders):
    spellings = {each for word in SECRETS for each in (word, word.lower(), quote(word), json.dumps(word)[1:-1])}
    needles = [each.encode() for each in spellings | {each.replace("\\", "\\\\") for each in spellings}]
    # The UI's own files are Prefect's, and hold such words as "website".
    paths = [path for folder in folders for path in folder.rglob("*") if "prefect/ui" not in str(path)]
    contents = {
        path: bytes(path.relative_to(folders[0].parent)) + (path.read_bytes() if path.is_file() else b"")
        for path in paths
    }
    return sorted((path.name, needle) for path, content in contents.items() for needle in needles if needle in content)


@pytest.fixture
def recording(inbox, output, home):
    shutil.rmtree(home / "prefect", ignore_errors=True)
    result(output, timed(*TALK), "harbour.wav")
    return ffmpeg("-i", SAMPLE, "-t", 27, inbox / f"{NAME}.flac")


def test_nothing_is_left_without_a_service(tiny, recording, home, output, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_SETTLE_SECONDS", "0")
    assert in_a_process("sweep", "--language", "en").returncode == 0
    assert nightscribe("ask", "When is the launch?").returncode == 0
    assert {"prefect.db", "index.html", "transcript.txt"} <= {name for name, _ in traces(home, output)}

    assert nightscribe("forget", "zanzibar").returncode == 1 and len(results(output)) == 2
    process = nightscribe("forget", NAME, "--yes")
    assert process.returncode == 0 and f"{recording}, which is yours" in process.stdout, process.stderr
    assert Inbox(load_settings()).look_once_settled().ready == {}
    assert traces(home, output) == [] and recording.exists()
    assert (
        "Copyshop" in next(output.glob("digest-*.md")).read_text()
        and "Copyshop" in nightscribe("search", "copyshop").stdout
    )
    assert query(home, "SELECT count(*) FROM flow_run") == [(1,)]  # The sweep's.


@pytest.mark.slow
def test_nothing_is_left_beside_a_running_service(tiny, recording, home, output, inbox, clip):
    with Service(home) as service:
        wait_for(lambda: service.states("Zanzibar") == ["Completed"], every=0.5)
        assert nightscribe("forget", NAME, "--yes").returncode == 0
        assert traces(home, output) == []
        ffmpeg("-i", clip, "-t", 1.2, inbox / "next.wav")
        wait_for(lambda: service.states("next") == ["Completed"], every=0.5)
        assert service.states("Zanzibar") == []
    assert traces(home, output) == []


@pytest.mark.slow
def test_a_recording_that_failed_can_be_forgotten_too(inbox, home, output, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_SETTLE_SECONDS", "0")
    (inbox / f"{NAME}.wav").write_text("not sound")
    (inbox / f"other {NAME[9:]}.wav".replace("机密", "")).write_text("no sound either")
    in_a_process("sweep")
    assert traces(home, output)
    assert nightscribe("forget", NAME, "--yes").returncode == 0
    assert traces(home, output) == [] and "other" in next(output.glob("digest-*.md")).read_text()


def test_a_folder_that_is_no_result_is_never_removed(tmp_path, output):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/transcript.json").write_text("{}")
    process = nightscribe("forget", tmp_path / "mine", "--yes")
    assert (process.returncode, (tmp_path / "mine/transcript.json").exists()) == (2, True)


def test_without_a_question_only_an_exact_name_id_or_path_is_forgotten(output, tmp_path):
    call, recall = (result(output, timed(*TALK), name) for name in ("call.wav", "Product recall.wav"))
    assert nightscribe("forget", "call", "--yes").returncode == 0 and results(output) == [recall]
    (recall / ".DS_Store").write_text("Finder was here.")
    meeting_id = read(recall, "run")["source"]["sha256"]
    (tmp_path / "Product recall.mp3").write_text("another recording")
    for typed in (
        "call",
        call,
        "",
        "Product",
        meeting_id[:4],
        tmp_path / "gone/Product recall.wav",
        tmp_path / "Product recall.mp3",
    ):
        assert (nightscribe("forget", typed, "--yes").returncode, results(output)) == (2, [recall]), typed
    assert "Product recall-1a2b3c4d" in nightscribe("forget", "call", "--yes").stderr
    assert "Product recall" in nightscribe("forget", "call", typing="n\n").stderr and results(output) == [recall]
    assert nightscribe("forget", meeting_id[:8], "--yes").returncode == 0 and not recall.exists()


def test_only_our_files_go_and_the_message_says_what_stays(output):
    folder, other = (result(output, timed(*TALK), name) for name in ("call.wav", "other.wav"))
    nightscribe("export", folder)
    other = other.rename(folder / other.name)
    for name in ("my notes.txt", "minutes.md"):
        (folder / name).write_text("mine")
    told = nightscribe("forget", "call", "--yes").stdout.partition("Not removed:")[2]
    assert sorted(path.name for path in folder.iterdir()) == ["minutes.md", "my notes.txt", other.name]
    assert all(path.name in told for path in folder.iterdir())
    assert {hit["folder"] for hit in json.loads(nightscribe("search", "jetty", "--json").stdout)} == {str(other)}
    assert nightscribe("forget", "call", "--yes").returncode == 2


def test_conflict_copies_old_caches_and_digests_go_with_the_meeting(output, home, tmp_path):
    result(output, timed(*TALK), "harbour.wav")
    folder = result(output, timed("I will update the website by Tuesday."), f"{NAME}.wav")
    write_digest(Ledger(output), [], datetime(2026, 3, 2).astimezone(), print)
    write_digest(Ledger(output), [], datetime(2026, 3, 3).astimezone(), print)  # It lists the action as due.
    shutil.copytree(folder, folder.with_name(f"{folder.name} (conflicted copy)"))
    for entry in Ledger(output).files():
        shutil.copy(entry, entry.with_stem(f"{entry.stem} (conflicted copy)"))
    moved = output.rename(tmp_path / "moved")
    assert nightscribe("forget", NAME, "--yes", "-o", moved).returncode == 0
    assert traces(home, moved) == [] and "Copyshop" in (moved / "digest-2026-03-02.md").read_text()


def imported(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return Path(json.loads(nightscribe("import", path, "--json").stdout)[0]["folder"])


def test_a_repeated_call_never_reaches_another_meeting_of_that_name(output, tmp_path):
    first, second = (imported(tmp_path / f"{name}/call.txt", f"We chose {name}.") for name in ("tea", "rum"))
    assert "fits 2 meetings" in nightscribe("forget", "call.txt", "--yes", cwd=tmp_path / "tea").stderr
    assert "fits 2 meetings" in nightscribe("forget", first.rename(output / "call").name, "--yes").stderr
    codes = [
        nightscribe("forget", typed, "--yes", cwd=tmp_path / "tea").returncode
        for typed in ("./call.txt", "./call.txt", "call.txt")
    ]
    assert (codes, results(output)) == ([0, 2, 2], [second])


def test_a_file_in_another_meetings_folder_means_its_own_meeting_and_the_last_leaves_the_index(output, tmp_path):
    host = imported(tmp_path / "call.txt", "We decided on the website.")
    imported(host / "other.txt", "We chose tea.")
    assert nightscribe("forget", host / "other.txt", "--yes").returncode == 0 and results(output) == [host]
    (output / "latest").symlink_to(host)
    assert nightscribe("forget", host / "summary.md", "--yes").returncode == 0
    assert "website" not in (output / "index.html").read_text()


def test_a_backup_an_edited_file_and_a_result_that_is_not_found_stay_and_are_named(output, tmp_path):
    folder, lost = (result(output, timed(*TALK), name) for name in ("call.wav", "lost.wav"))
    backup = shutil.copytree(folder, output / "backup/call")
    (folder / "summary.md").write_text("my own minutes")
    told = nightscribe("forget", "call", "--yes").stdout.partition("Not removed:")[2]
    assert ([path.name for path in folder.iterdir()], (backup / "run.json").exists()) == (["summary.md"], True)
    assert "summary.md" in told and str(backup) in told
    lost.rename(tmp_path / "elsewhere")
    assert "moved from lost-" in nightscribe("forget", "lost", "--yes").stdout.partition("Not removed:")[2]
