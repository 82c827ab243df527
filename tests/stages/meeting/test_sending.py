"""`edit`, `export` and removal for good, and how they reach the report, the search and the digest."""

import json
from datetime import UTC, datetime

import docx
import pytest
from results import result, timed
from scripts import TALK, TRADITIONAL
from support import change, deliver, nightscribe, read

from nightscribe.schemas.errors import UsageError
from nightscribe.schemas.state import Problem
from nightscribe.stages.archive.digest import write_digest
from nightscribe.stages.archive.scope import Scope
from nightscribe.stages.archive.search import Query, search
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.apply import read_minutes
from nightscribe.stages.meeting.changes.items import EditMinutes
from nightscribe.stages.meeting.changes.remaking import Rewrite
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.store.ledger import Ledger

NOW = datetime(2026, 3, 4, tzinfo=UTC)


@pytest.fixture
def folder(output):
    return result(output, timed(*TALK), "Harbour team 2026-03-03.m4a", "2026-03-03")


def edit(folder, words=None, day=None, **typed):
    """The item that holds these words."""
    number = words and next(item.id for item in read_minutes(folder).summary.items if words in item.text)
    change(folder, EditMinutes(item=number, date=day, **typed))


def correct(folder, old, new):
    change(folder, Correct(old=old, new=new))


def text_of(path):
    if path.suffix == ".docx":
        return "\n".join(paragraph.text for paragraph in docx.Document(path).paragraphs)
    return path.read_text()


def test_minutes_begin_with_title_date_length_and_who_spoke(folder):
    page = (folder / "summary.md").read_text()
    assert page.startswith("# Harbour team\n\nTuesday, March 3, 2026 · 1 minute\n\nWho spoke: Rosa, Amit, Lin\n")
    assert "**Lin:**" in page and "**Due: by Friday (Fri, Mar 6, 2026)**" in page


def test_edits_are_marked_survive_a_redo_and_reach_the_report_the_search_and_the_digest(folder, output, home):
    digest = write_digest(Ledger(output), [Problem(message="A problem.")], NOW, print)
    assert all(part in digest.read_text() for part in ("## Harbour team", "March 3, 2026", "down by a third"))
    edit(folder, "Saturday", strikes=True)
    edit(folder, "harbour master", text="Notify Mr Copyshop.", owner="Amit")
    edit(folder, section="actions", text="Buy <b>lifebuoys</b>.", due="2026-04-01")
    edit(folder, title="Spring kickoff", day="2026-03-10")
    correct(folder, "Copyshop", "Okafor")
    correct(folder, "Saturday it is", "Saturday, then")
    change(folder, Rewrite())
    summary = read(folder, "summary")
    assert [(each["text"][:6], each["owner"], each["due_date"], each["by_user"]) for each in summary["actions"]] == [
        ("Notify", "Amit", "2026-03-13", True),
        ("The je", "Marco", "2026-03-11", False),
        ("Buy <b", None, "2026-04-01", True),
    ]
    assert len(summary["decisions"]) == 1
    for path in (folder / "summary.md", folder / "report.html", digest):
        text = path.read_text()
        assert all(part in text for part in ("Spring kickoff", "Notify Mr Okafor.")), path
        assert ("edited by hand" in text) == (path != digest)
        assert "<b>life" not in text
    assert "A problem." in digest.read_text() and "Saturday" not in digest.read_text()
    assert "Spring kickoff" in (output / "index.html").read_text()
    for word, kind in (("lifebuoys", "actions"), ("kickoff", "title")):
        [hit], _ = search(Query([word], scope=Scope(since="2026-03-10")), output, home, print)
        assert hit.kind == kind


@pytest.mark.parametrize(("typed", "owners"), [({"owner": "Rosa"}, ["Marco", "Rosa"]), ({"strikes": True}, ["Marco"])])
def test_an_edited_item_that_a_new_run_does_not_find_stays_and_a_strike_hits_no_other(folder, output, typed, owners):
    edit(folder, "harbour master", **typed)
    heard_anew = timed(*TALK[:5], ("Lin", "Hm, well, who knows about him, or his Friday."), *TALK[6:])
    summary = summarize(heard_anew, load_settings())
    summary = summary.model_copy(update={"actions": summary.actions[-1:], "possible": []})
    result(output, heard_anew, "Harbour team 2026-03-03.m4a", summary=summary)
    assert sorted(each["owner"] for each in read(folder, "summary")["actions"]) == owners


@pytest.mark.parametrize(
    ("number", "strikes", "day", "typed", "message"),
    [
        (99, True, None, {}, "no item 99"),
        (1, False, None, {}, "give --strike"),
        (None, False, None, {"owner": "Ann"}, "item's number"),
        (None, False, None, {"text": "x", "section": "risks"}, "no section 'risks'"),
        (None, False, "2026-02-30", {}, "like 2026-03-15"),
        (1, False, None, {"text": " "}, "needs some words"),
    ],
)
def test_a_wrong_edit_is_refused_with_its_cure(folder, number, strikes, day, typed, message):
    with pytest.raises(UsageError, match=message):
        change(folder, EditMinutes(item=number, strikes=strikes, date=day, **typed))


def test_the_command_lists_changes_and_takes_back(folder):
    before = read(folder, "summary")
    listing = nightscribe("edit", "harbour", "1", "--text", "Bookings are down.").stdout
    assert "   1  Bookings are down." in listing
    assert nightscribe("edit", "harbour", "--undo").returncode == 0
    assert (read(folder, "summary"), (folder / "corrections.json").exists()) == (before, False)


@pytest.mark.parametrize("kind", ["docx", "html", "md"])
def test_an_export_holds_no_corrected_words_and_no_raw_values_and_goes_when_it_is_outdated(output, kind):
    folder = result(output, timed(*TALK, ("<i>Eve", "<script>x</script> \x0b fine")), "Marco leaves.wav")
    correct(folder, "Marco", "Pat")
    process = nightscribe("export", folder, "--format", kind, "--transcript")
    text = text_of(path := folder / f"minutes.{kind}")
    assert process.stdout.strip() == str(path)
    assert all(part in text for part in ("Pat leaves", "Saturday it is", "Mar 6, 2026", "I fell asleep"))
    assert "Marco" not in text and " ms" not in text and (kind == "docx" or "<script" not in text.replace("\\<", ""))
    edit(folder, title="New")
    assert not path.exists()


def test_words_removed_for_good_are_in_no_file(folder, output, home):
    write_digest(Ledger(output), [], NOW, print)
    edit(folder, "jetty", text="Marco paints the jetty.")
    change(folder, Correct(old="marco", new="the painter", for_good=True))
    files = [path for top in (output, home) for path in top.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"marco" in path.read_bytes().lower()] == []
    assert "The painter paints the jetty." in (folder / "summary.md").read_text()
    assert "for good" in nightscribe("correct", folder, "--undo").stderr


@pytest.mark.slow
def test_a_removal_for_good_and_an_edit_outlast_a_new_transcription(tiny, clip, home):
    folder = deliver(clip, language="en").folder
    assert "--for-good removes them" in nightscribe("correct", folder, "website", "shop").stdout
    assert "can still be heard" in nightscribe("correct", folder, "--for-good").stderr
    edit(folder, section="decisions", text="We go on.")
    deliver(clip, force=True, language="en")
    assert not any(b"website" in path.read_bytes() for path in folder.glob("[!.]*"))
    assert not list(home.glob("checkpoints/*/*"))
    assert "shop" in (folder / "transcript.txt").read_text() and "We go on." in (folder / "summary.md").read_text()
    assert json.loads((folder / "corrections.json").read_text())["corrections"][0]["kind"] == "erase"


def test_traditional_minutes_and_their_digest_stay_so_after_a_correction_in_simplified(output):
    folder = result(output, timed(*TRADITIONAL, language="zh"))
    digest = write_digest(Ledger(output), [], NOW, print)
    correct(folder, "圖書館", "线上和面对面")
    edit(folder, section="actions", text="联络厂商")
    for path in (folder / "summary.md", digest):
        assert all(part in path.read_text() for part in ("線上和面對面", "聯絡廠商", "待辦")), path
    assert digest.read_text().startswith("# 每日摘要")
