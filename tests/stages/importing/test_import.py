"""Meetings from transcripts, and meetings in several files."""

import json
import re
import shutil
from pathlib import Path

import pytest
from scripts import TALK
from support import SAMPLE, deliver, ffmpeg, in_a_process, nightscribe, read, results, said

from nightscribe.schemas.errors import Reason
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.importing.meeting import import_transcript
from nightscribe.stages.importing.reading.read import read_file
from nightscribe.stages.inbox.queue import Inbox
from nightscribe.stages.inbox.scan import scan
from nightscribe.stages.store.companions import companions_of, without_companions
from nightscribe.stages.store.ledger import Ledger

TEXT = "\n".join(f"{speaker}: {text}" for speaker, text in TALK)
ZOOM = "2026-03-02 09.00.00 Weekly sync"


def touched(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def listed(inbox, **settings):
    return sorted(str(Path(path).relative_to(inbox)) for path in scan(load_settings(**settings)).recordings)


@pytest.mark.slow
def test_an_import_is_a_full_meeting_and_twice_gives_one(tmp_path, output):
    (source := tmp_path / "Harbour plans 2026-03-02.txt").write_text(TEXT)
    shutil.copy(source, tmp_path / "copy.txt")
    process = nightscribe("import", source, tmp_path / "absent.vtt", tmp_path / "copy.txt", "--json")
    assert [each["reason"] for each in json.loads(process.stdout)] == ["processed", "unavailable", "done_before"]
    [folder] = results(output)
    summary = read(folder, "summary")
    assert (summary["title"], summary["date"], summary["actions"][0]["due_date"]) == (
        "Harbour plans",
        "2026-03-02",
        "2026-03-06",
    )
    assert (
        "Harbour plans" in (output / "index.html").read_text()
        and 'audio.mp3"' not in (folder / "report.html").read_text()
    )
    assert nightscribe("correct", "Harbour", "leaflets", "flyers", "--segment", 8).returncode == 0
    assert [
        hit["segment_id"] for hit in json.loads(nightscribe("search", "flyers", "--section", "speech", "--json").stdout)
    ] == [8]
    assert nightscribe("check", output).returncode == 0


def test_run_on_a_transcript_names_import_and_leaves_no_failure(tmp_path, output):
    (tmp_path / "call.txt").write_text(TEXT)
    outcome = deliver(tmp_path / "call.txt")
    assert (outcome.status, "nightscribe import" in outcome.message, Ledger(output).entries()) == ("failed", True, [])


def test_the_inbox_takes_transcripts_if_asked_but_not_those_beside_a_recording(inbox):
    beside = ["talk.mp4", "talk.en.vtt", "talk.srt", "GMT1_Recording_1920x1080.mp4", "GMT1_Recording.transcript.vtt"]
    touched(inbox, *beside, "talk 2.vtt", "old/talk.docx", f"{ZOOM}/audio1234567890.m4a", f"{ZOOM}/chat.txt")
    assert set(listed(inbox, import_transcripts=True)) - set(listed(inbox)) == {"talk 2.vtt", "old/talk.docx"}


def test_a_transcript_in_the_inbox_is_taken_once_even_if_it_is_broken(inbox):
    (inbox / "good.txt").write_text(TEXT)
    (inbox / "bad.vtt").write_text("no cues")
    settings = {"import_transcripts": True, "settle_seconds": 0}
    outcomes = [deliver(inbox / name, manual=False, **settings) for name in ("good.txt", "bad.vtt")]
    assert [each.reason for each in outcomes] == [Reason.PROCESSED, Reason.BAD_RECORDING]
    assert Inbox(load_settings(**settings)).look_once_settled().ready == {}


def test_a_zoom_folder_is_listed_once_for_each_time_that_it_recorded(inbox):
    first = ["audio1234567890.m4a", "video1234567890.mp4", "Audio Record/audioAnnMcLeod11234567890.m4a"]
    touched(inbox / ZOOM, *first, "Audio Record/audio王明121234567890.m4a", "video2234567890.mp4")
    expected = [f"{ZOOM}/audio1234567890.m4a", f"{ZOOM}/video2234567890.mp4"]
    assert listed(inbox) == expected
    assert without_companions([inbox / ZOOM]) == [inbox / name for name in expected]
    assert next(iter(companions_of(inbox / expected[0]).people.values())) == "Ann McLeod"


@pytest.mark.parametrize(("people", "expected"), [(("AnnLee", "BobRay"), ["Ann Lee", "Bob Ray"]), (("AnnLee",), [])])
def test_a_zoom_folder_has_its_title_date_and_names_and_loses_nobody(tiny, inbox, people, expected):
    (inbox / ZOOM / "Audio Record").mkdir(parents=True)
    mix = ffmpeg("-i", SAMPLE, "-t", 27, inbox / ZOOM / "audio1234567890.m4a")
    for number, (name, silent) in enumerate(zip(people, ("gt(t,7.6)", "lt(t,7.6)"), strict=False), 1):
        own = inbox / ZOOM / f"Audio Record/audio{name}{number}1234567890.m4a"
        ffmpeg("-i", mix, "-af", f"volume=0:enable='{silent}'", own)
    folder = deliver(mix, language="en").folder
    assert (read(folder, "summary")["title"], read(folder, "run")["source"]["recorded_at"][:16]) == (
        "Weekly sync",
        "2026-03-02T09:00",
    )
    assert [speaker["name"] for speaker in read(folder, "transcript")["speakers"]] == expected
    assert said(folder).lower().count("morning") == 1 and "March" in said(folder)


@pytest.mark.slow
def test_joined_parts_are_one_meeting_on_one_clock(tiny, clip, tmp_path, prefect_home, output):
    rest = ffmpeg("-ss", 7.6, "-i", SAMPLE, "-t", 19.4, "-ar", 44100, tmp_path / "rest.flac")
    alone = deliver(clip, language="en").folder
    assert in_a_process("run", "--join", clip, rest, "--language", "en").returncode == 0
    [folder] = set(results(output)) - {alone}
    assert alone.exists() and abs(read(folder, "transcript")["duration_ms"] - 27_000) < 50
    assert said(folder).index("morning") < said(folder).index("March")
    assert "Already delivered" in nightscribe("run", "--join", clip, rest, "--language", "en").stdout


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("zoom-guest-van.vtt", ("trucks", "Sam van der Berg", "Monday")),
        ("zoom-guest-phone.vtt", ("trucks", "15550100123", "Monday")),
        ("teams-interrupted.vtt", ("lease", "Bob Ray", "Friday")),
        ("youtube-rolling.vtt", ("lease", None, "Friday")),
        ("feishu.txt", ("租约", "李华", "周五")),
        *((name, ("lease", "Bob Ray", "Friday")) for name in ("meet.md", "teams.docx", "teams-docx-as.txt")),
        ("whisper.json", ("lease", None, "Friday")),
    ],
)
def test_exports_of_other_programs(speech, name, wanted):
    folder = import_transcript(speech.parent / "cases/transcripts" / name, load_settings(), print).folder
    [action] = [each for each in read(folder, "summary")["actions"] if wanted[0] in each["text"]]
    assert action["owner"] == wanted[1] and wanted[2] in action["due"]
    assert len(read(folder, "summary")["decisions"]) == 1 and "transcription" not in said(folder)


CALL = "WEBVTT\n\n00:01.000 --> 00:04.000\n<v Ann>We buy the kettle.\n\n00:05.000 --> 00:08.000\n<v Bob>好的。\n"


@pytest.mark.parametrize(
    "saved_again",
    [CALL.encode(), CALL.replace("\n", "\r\n").encode("utf-8-sig"), CALL.strip().encode("utf-16")],
    ids=["unchanged", "bom and crlf", "utf-16"],
)
def test_a_transcript_that_is_imported_again_is_one_meeting_and_takes_the_flags(inbox, output, saved_again):
    (file := inbox / "call.vtt").write_text(CALL)
    nightscribe("import", file)
    [folder] = results(output)
    nightscribe("edit", folder, "--title", "Kettles")
    file.write_bytes(saved_again)
    assert "Already imported" in nightscribe("import", file).stdout
    for flags in (["--date", "2026-02-03"], ["--language", "de"]):
        assert json.loads(nightscribe("import", file, *flags, "--json").stdout)[0]["skipped"] is False
    assert "Already imported" in nightscribe("import", file, "--date", "2026-02-03", "--language", "de").stdout
    summary = read(folder, "summary")
    assert (results(output), summary["date"], summary["language"], summary["title"]) == (
        [folder],
        "2026-02-03",
        "de",
        "Kettles",
    )
    assert not Inbox(load_settings(import_transcripts=True, settle_seconds=0)).look_once_settled().ready


def test_a_transcript_that_release_0_2_0_imported_is_known_when_it_is_saved_again(tmp_path, output):
    (file := tmp_path / "call.vtt").write_bytes(CALL.replace("\n", "\r\n").encode())
    nightscribe("import", file)
    for entry in Ledger(output).entries():
        if entry.replaced_by:  # That release kept only the hash of the bytes.
            Ledger(output).forget(entry.sha256)
    file.write_bytes(CALL.encode("utf-8-sig"))
    assert "Already imported" in nightscribe("import", file).stdout and len(results(output)) == 1


def test_an_estimated_time_is_marked_wherever_it_is_shown(tmp_path, output):
    (file := tmp_path / "Fleet call.txt").write_text(
        "Ann: Hello.\nBob: I will book the gym by Friday.\nAnn: Good.\nBob: Bye."
    )
    nightscribe("import", file)
    [folder] = results(output)
    shown = [(folder / name).read_text() for name in ("summary.md", "transcript.txt")]
    shown += [nightscribe(*command).stdout for command in (["search", "gym"], ["brief", "call"], ["ask", "the gym"])]
    shown.append(
        " ".join(re.findall(r'(?<!id="clock" )class="time"[^>]*>([^<]*)', (folder / "report.html").read_text()))
    )
    for text in shown:
        assert set(re.findall(r"(~?)\d+(?::\d\d)+", text)) == {"~"}, text
    assert (folder / "transcript.srt").read_text().count("(~)") == 4
    for name in ("transcript.txt", "transcript.srt"):
        again = read_file(folder / name, None, print).transcript
        assert (again.has_real_times, again.segments[0].speaker, again.segments[0].text) == (False, "Ann", "Hello.")


DUE = {"due-corrected": ["03-05"], "due-counted": ["03-18"], "due-week": ["03-18"], "two-promises": ["03-04", "03-06"]}
DAYS = {"03-15": ("150326", "15.03", "date-dotted"), "03-03": ("GMT",)}
DAYS["03-02"] = ("2026-03-02", "2026年", "date-chinese", "minguo", "clova", "plaud", "gemini", "spanish", "deepgram")


@pytest.mark.slow
def test_every_shared_export_gives_its_task_its_owner_and_its_day(speech):
    for path in sorted((speech.parent / "cases/exports").iterdir()):
        folder = import_transcript(path, load_settings(timezone="Asia/Taipei"), print).folder
        summary, segments = (
            read(folder, "summary"),
            {each["id"]: each for each in read(folder, "transcript")["segments"]},
        )
        day = next((day for day, names in DAYS.items() if any(name in path.name for name in names)), None)
        assert summary["date"] == f"2026-{day}" if day else summary["date_from"] == "modification time", path.name
        assert summary["actions"] and summary["decisions"], path.name
        task = segments[summary["actions"][0]["segment_ids"][0]]
        assert summary["actions"][0]["owner"] == task["speaker"], path.name
        assert task["flags"] == ["estimated_time"] or task["start_ms"] == 65_000, path.name
        if day == "03-02":
            wanted = next((days for name, days in DUE.items() if name in path.name), ["03-06"])
            assert [each["due_date"] for each in summary["actions"]] == [f"2026-{each}" for each in wanted], path.name


def test_a_turn_of_several_lines_counts_once_and_has_its_time(tmp_path, output):
    (path := tmp_path / "teams.txt").write_text(
        "Okafor, Maya   0:03\nGood morning.\nLet's start with the move.\n\n"
        "Raman, Priya   0:11\nThe shelving arrives on Tuesday.\nThe dock is closed.\n\n"
        "Okafor, Maya   0:24\nThen we use the side entrance.\n"
    )
    told = nightscribe("import", path).stdout
    assert "3 turns in English by Okafor, Maya; Raman, Priya." in told and "gives no time" not in told
