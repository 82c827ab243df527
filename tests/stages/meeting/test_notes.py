"""The user's own words: notes, agendas and calendars."""

import json

import pytest
from results import result, timed
from scripts import TALK
from support import SAMPLE, deliver, ffmpeg, nightscribe, read, results

from nightscribe.schemas.summary import Summary, Topic
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.inbox.queue import Inbox

IDEA = "We could rent the boathouse to the rowing club."


def printed(*command):
    return json.loads(nightscribe(*command, "--json").stdout)


def holding(word, *folders):
    return [
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and word.encode() in path.read_bytes()
    ]


@pytest.mark.parametrize("where", [[], ["--meeting", "harbour"]])
def test_a_note_is_found_as_a_note_changed_and_forgotten(output, home, where):
    result(output, timed(*TALK), "harbour.wav", "2026-03-02")
    [note] = printed("note", IDEA, *where)
    [hit], source = printed("search", "boathouse"), printed("ask", "Who might rent the boathouse?")["sources"][0]
    assert (hit["kind"], source["kind"], source["text"], source["recorded_at"][:10]) == (
        "note",
        "note",
        IDEA,
        note["date"],
    )
    assert "(your note)" in nightscribe("ask", "Who might rent the boathouse?").stdout
    assert (
        printed("search", "boathouse", "--section", "speech")
        == []
        != printed("search", "boathouse", "--section", "notes")
    )
    nightscribe("note", "--change", note["id"], "Sell the boathouse.")
    assert printed("note") == [note | {"text": "Sell the boathouse."}] and printed("search", "rowing") == []
    assert nightscribe("note", "--forget", note["id"]).returncode == 0
    assert (printed("note"), holding("boathouse", output, home)) == ([], [])
    assert nightscribe("note", "--forget", note["id"]).returncode == 2


def test_notes_show_with_the_minutes_as_the_users_and_are_not_sent(output):
    result(output, timed(*TALK), "harbour.wav", "2026-03-02")
    nightscribe("note", IDEA, "--meeting", "harbour")
    nightscribe("edit", "harbour", "--rewrite")
    nightscribe("export", "harbour", "--format", "md")
    [folder] = results(output)
    assert f"## Your notes\n\n- {IDEA}\n" in (folder / "summary.md").read_text()
    assert {path.name for path in holding("boathouse", folder)} == {
        "summary.md",
        "summary.json",
        "report.html",
        "corrections.json",
    }


def test_an_agenda_names_the_topics_that_it_fits(output):
    said = ["The hotel costs more than last year.", "The hotel rooms are small.", "The website needs a payment page."]
    topics = [Topic(text="First", segment_ids=[0]), Topic(text="Second", segment_ids=[2])]
    result(output, timed(*said), summary=Summary(backend="builtin", topics=topics))
    nightscribe(
        "note",
        "--meeting",
        "meeting",
        "# Agenda\n1. Website (Ann, 10 min)\n2. Hotel costs\n3. Parking\nMy thoughts\n- Hotel rooms: bluff",
    )
    assert [each["text"] for each in read(results(output)[0], "summary")["topics"]] == ["Hotel costs", "Website"]
    nightscribe("note", "--forget", printed("note")[2]["id"])
    assert holding("Hotel costs", output) == []


def calendar(*events):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number, own in enumerate(events):
        lines += ["BEGIN:VEVENT", f"UID:{number}", *own, "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


WEEKLY = [
    "SUMMARY:Harbour board\\, weekly",
    "DTSTART;TZID=Asia/Taipei:20260105T100000",
    "DTEND;TZID=Asia/Taipei:20260105T110000",
    "RRULE:FREQ=WEEKLY",
    "EXDATE;TZID=Asia/Taipei:20260309T100000",
    'ORGANIZER;CN="Lee, Ann":mailto:ann@example.com',
    "ATTENDEE;CN=Bob Ray:mailto:bob@example.com",
    "ATTENDEE;CN=Cy;PARTSTAT=DECLINED:mailto:cy@example.com",
    "ATTENDEE;CN=Room 4;CUTYPE=ROOM:mailto:room@example.com",
]
HOLIDAY = ["SUMMARY:Rome", "DTSTART:20260301T000000Z", "DTEND:20260311T000000Z"]
LUNCH = ["SUMMARY:Lunch", "DTSTART:20260302T040000Z", "DTEND:20260302T050000Z"]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("2026-03-02 1005", "Harbour board, weekly"),
        ("2026-03-02 1210", "Lunch"),
        ("2026-03-09 1005", None),
        ("2026-03-02", None),
    ],
)
def test_the_users_calendar_names_the_meeting_at_that_time(tmp_path, output, name, title):
    (tmp_path / "work.ics").write_text(calendar(WEEKLY, LUNCH, HOLIDAY))
    (file := tmp_path / f"{name}.txt").write_text("\n".join(f"{who}: {text}" for who, text in TALK))
    nightscribe("import", file, NIGHTSCRIBE_CALENDAR=tmp_path / "work.ics", NIGHTSCRIBE_TIMEZONE="Asia/Taipei")
    summary, is_weekly = read(results(output)[0], "summary"), title == "Harbour board, weekly"
    assert (summary["title"] if summary["title_by_user"] else None, summary["series"]) == (
        title,
        title if is_weekly else None,
    )
    assert summary["attendees"] == (["Lee, Ann", "Bob Ray"] if is_weekly else [])


@pytest.mark.parametrize("are_late", [False, True])
def test_notes_and_an_event_beside_a_recording(tiny, inbox, output, are_late):
    def sweep():
        settings = {"settle_seconds": 0, "language": "en", "import_transcripts": True}
        return [
            deliver(path, manual=False, **settings)
            for path in Inbox(load_settings(**settings)).look_once_settled().ready.values()
        ]

    ffmpeg("-i", SAMPLE, "-t", 8, inbox / "talk.mp3")
    assert not are_late or sweep()
    (inbox / "talk notes.md").write_text(f"- {IDEA}\n")
    (inbox / "talk.ics").write_text(calendar([*LUNCH, WEEKLY[-3]]))
    assert {each.status for each in sweep()} == {"complete"} and sweep() == []
    [folder] = results(output)
    summary = read(folder, "summary")
    assert (summary["title"], summary["date"], [each["text"] for each in summary["user_notes"]]) == (
        "Lunch",
        "2026-03-02",
        [IDEA],
    )
    assert "also names: Bob Ray" in nightscribe("speakers", folder).stdout


def test_a_broken_calendar_costs_only_itself(tmp_path, output):
    (tmp_path / "call.ics").write_text("BEGIN:VCALENDAR\nnonsense")
    (file := tmp_path / "call.txt").write_text("Ann: Hello.\nBob: Hi.")
    process = nightscribe("import", file)
    assert (process.returncode, "call.ics was not used" in process.stdout, len(results(output))) == (0, True, 1)


def test_notes_that_are_imported_along_with_their_transcript_are_no_meeting(tmp_path, output):
    (tmp_path / "call.txt").write_text("Ann: Hello.\nBob: Hi.")
    (tmp_path / "call notes.txt").write_text(IDEA)
    assert nightscribe("import", tmp_path / "call notes.txt", tmp_path / "call.txt").returncode == 0
    assert (len(results(output)), [each["text"] for each in printed("note")]) == (1, [IDEA])
