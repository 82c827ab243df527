"""A transcript and its recording are one meeting."""

import json
import os
import shutil

import pytest
from scripts import meeting
from support import SAMPLE, deliver, ffmpeg, nightscribe, read, results, said

from nightscribe.schemas.log import Attribution, Renaming
from nightscribe.schemas.transcript import Speaker
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.importing.naming import naming
from nightscribe.stages.inbox.queue import Inbox
from nightscribe.stages.replay.corrections import corrected

LINES = [line.rpartition(": ")[2] for line in SAMPLE.with_suffix(".txt").read_text().splitlines() if line]
# Its clock is not the recording's, and it has a word that was never said.
THEIRS = "".join(
    f"[10:00:{10 + 5 * n}] {'Ann Lee' if n == 0 else 'Bob Ray'}: {text} Zebra.\n" for n, text in enumerate(LINES[:4])
)
SETTINGS = {"settle_seconds": 0, "language": "en", "import_transcripts": True}


def sweep():
    ready = Inbox(load_settings(**SETTINGS)).look_once_settled().ready.values()
    return [deliver(path, manual=False, **SETTINGS) for path in ready]


@pytest.mark.parametrize("arrivals", [["mp3 txt"], ["mp3", "txt"], ["txt", "mp3"]])
def test_in_the_inbox_they_give_our_words_with_its_names_whichever_comes_first(tiny, inbox, output, arrivals):
    for arrival in arrivals:
        if "mp3" in arrival:
            ffmpeg("-i", SAMPLE, "-t", 20, inbox / "talk.mp3")
        if "txt" in arrival:
            (inbox / "talk.txt").write_text(THEIRS)
        assert [each.status for each in sweep()] == ["complete"]
    [folder] = results(output)
    speakers = [each["speaker"] for each in read(folder, "transcript")["segments"]]
    assert (speakers[0], speakers[-1], "Zebra" in said(folder), sweep()) == ("Ann Lee", "Bob Ray", False, [])
    assert nightscribe("import", inbox / "talk.txt").returncode == 0
    assert len(results(output)) == 2 and "Zebra" not in said(folder)


def voiced(texts, voices):
    transcript = meeting(*texts)
    segments = [
        each.model_copy(
            update={
                "speaker": voice if isinstance(voice, str) else f"Speaker {voice}",
                "speaker_id": None if isinstance(voice, str) else voice,
            }
        )
        for each, voice in zip(transcript.segments, voices, strict=True)
    ]
    known = [Speaker(id=n, label=f"Speaker {n}", name=f"Speaker {n}") for n in set(voices) if isinstance(n, int)]
    return transcript.model_copy(update={"segments": segments, "speakers": known})


TEXTS = [
    "The oldest van broke down twice last month on the ring road near the depot.",
    "Yes.",
    "We lease two electric vans from the dealer in town, starting with the first of May.",
    "The lift is out of order until April.",
    "I will call the removal firm.",
]


@pytest.mark.parametrize(
    ("ours", "theirs", "wanted", "kinds"),
    [
        ([1, 2, 2, 1, 1], "A B B A A", "A B B A A", [Renaming]),
        ([1, 1, 1, 2, 1], "A A A B C", "A A A B C", [Renaming, Attribution]),
        ([1, 1, 1, 2, 3], "Room Room Room Room C", "Room Room Room 2 C", [Renaming]),
        (["Eve", 2, 2, "Eve", "Eve"], "A B B A A", "Eve B B Eve Eve", [Renaming]),
    ],
    ids=["each voice", "two people as one voice", "a shared device", "the user's names stay"],
)
def test_names_go_on_the_voices(ours, theirs, wanted, kinds):
    steps = naming(voiced(TEXTS, ours), voiced(TEXTS, theirs.split()))
    named = corrected(voiced(TEXTS, ours), steps)[0]
    assert (" ".join(each.speaker.removeprefix("Speaker ") for each in named.segments), list(map(type, steps))) == (
        wanted,
        kinds,
    )


def test_another_meetings_transcript_names_nobody():
    assert naming(voiced(TEXTS[:3], [1, 2, 2]), voiced(TEXTS[3:], ["A", "B"])) is None


def test_import_with_audio_keeps_the_words_and_adds_the_player(inbox, output, tmp_path):
    (file := tmp_path / "call.txt").write_text(THEIRS)
    recording = shutil.copy(SAMPLE, inbox / "2026-03-02 call.opus")
    os.chmod(recording, 0o600)  # noqa: PTH101
    told = nightscribe("import", file, "--audio", recording).stdout
    [folder] = results(output)
    assert "2 turns in English by Ann Lee, Bob Ray. It is dated 2026-03-02, from its recording." in " ".join(
        told.split()
    )
    assert "Zebra" in said(folder) and 'audio.mp3"' in (folder / "report.html").read_text()
    assert (folder.stat().st_mode & 0o077, sweep(), nightscribe("check", output).returncode) == (0, [], 0)


def test_a_recording_that_is_too_short_is_refused_before_anything_is_made(clip, output, tmp_path):
    (file := tmp_path / "call.txt").write_text("[00:00:01] Ann: Hello.\n[00:09:00] Bob: Bye.\n")
    [outcome] = json.loads(nightscribe("import", file, "--audio", clip, "--json").stdout)
    assert (outcome["status"], "goes on to 9:00" in outcome["message"], results(output)) == ("failed", True, [])


def test_a_recording_leaves_another_meeting_of_its_name_alone_and_takes_its_own_transcripts_day(tiny, inbox, output):
    (inbox / "talk.txt").write_text(
        "Cy: We must hire two engineers.\nDee: I will post the advert.\nCy: Good.\nDee: Bye."
    )
    (inbox / "talk.md").write_text(f"March 15, 2026\n\n{THEIRS}")
    sweep()
    ffmpeg("-i", SAMPLE, "-t", 20, inbox / "talk.mp3")
    [outcome] = sweep()
    assert (len(results(output)), read(outcome.folder, "summary")["date"], sweep()) == (2, "2026-03-15", [])
    assert nightscribe("forget", outcome.folder, "--yes").returncode == 0
    assert ["engineers" in said(folder) for folder in results(output)] == [True]


def test_a_late_transcript_whose_meeting_is_gone_is_taken_only_once(tiny, inbox, output):
    ffmpeg("-i", SAMPLE, "-t", 5, inbox / "talk.mp3")
    shutil.rmtree(sweep()[0].folder)
    (inbox / "talk.txt").write_text(THEIRS)
    assert ([each.status for each in sweep()], sweep()) == (["failed"], [])
