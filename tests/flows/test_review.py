"""Editing in a real browser. Each change must outlast a reload and a redo, and reach every file and the search."""

import json
import re
import shutil

import pytest
from browsing import MARKUP, SECRET, select, served
from playwright.sync_api import expect
from results import result, timed
from reviewing import correct, found, item, minutes, press, save, sentence
from scripts import TALK, TRADITIONAL
from support import RELEASED, SAMPLE, change, deliver, read, results, said

from nightscribe.schemas.summary import Possible, Summary
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.inbox.queue import Inbox
from nightscribe.stages.meeting.changes.remaking import Rewrite
from nightscribe.stages.run.workbench import Workbench
from nightscribe.stages.store.home import voiceprints


def moments(page, folder):
    """At once, after a reload, and after the minutes were written again."""
    yield "at once"
    page.reload()
    yield "reloaded"
    change(folder, Rewrite())
    page.reload()
    yield "redone"


def test_a_word_is_corrected_here_and_nowhere_else(page, reviewed):
    correct(page, "needs painting", "jetty", "pier")
    save(page)
    for _ in moments(page, reviewed):
        expect(sentence(page, "Marco")).to_contain_text(
            "The jetty needs painting, and Marco isn't here, but Marco will"
        )
        expect(item(page, "paint the pier tomorrow")).to_be_visible()
        assert "paint the pier" in said(reviewed) and "paint the pier" in minutes(reviewed)
        assert {hit.kind for hit in found("pier")} == {"speech", "actions"}


def test_a_word_is_corrected_throughout_and_joins_the_glossary(page, reviewed):
    correct(page, "go to Copyshop", "Copyshop", MARKUP, "Throughout")
    page.get_by_label("Add to the glossary").check()
    save(page)
    for _ in moments(page, reviewed):
        expect(sentence(page, MARKUP)).to_have_count(2)
        expect(item(page, MARKUP.removesuffix("--")).first).to_be_visible()
        assert "Copyshop" not in said(reviewed) + minutes(reviewed) and found("onerror") and not found("Copyshop")
    assert page.locator("img").count() == 0
    assert Workbench(load_settings()).prompt == f" {MARKUP}."


def test_speakers_are_named_and_merged_and_own_their_promises(page, reviewed):
    page.get_by_role("button", name="Name speakers").click()
    page.get_by_role("group", name="Speaker 3").get_by_label("Name", exact=True).fill("Lin = 林")
    page.get_by_role("group", name="Speaker 2").get_by_label("same person").select_option("Speaker 1")
    save(page)
    for _ in moments(page, reviewed):
        expect(page.locator("#people")).to_have_text("Who spoke: Speaker 1, Lin = 林")
        expect(item(page, "write to him").locator(".lead")).to_have_text("Lin = 林:")
        assert "Lin = 林: I can take that" in (reviewed / "transcript.txt").read_text()
        assert [hit.kind for hit in found("Friday", speaker="Lin")] == ["actions", "speech"]


def test_a_passage_goes_to_another_speaker_with_its_promise(page, reviewed):
    select(page, sentence(page, "I can take that"), "take")
    page.locator("#tools").get_by_role("button", name="Who says this?").click()
    page.get_by_label("Someone else").fill("Marta")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.locator("#blocks .block", has_text="I fell asleep").locator(".speaker").click()
    save(page, "Marta")
    for _ in moments(page, reviewed):
        expect(page.locator("#blocks .speaker", has_text="Marta")).to_have_count(2)
        assert "**Marta:**" in minutes(reviewed) and "Speaker 3:" not in minutes(reviewed)
        assert found("asleep", speaker="Marta")


def test_items_are_reworded_added_and_struck_and_the_title_and_date_set(page, reviewed):
    press(page, "write to him", "Edit")
    page.locator("#editor").get_by_label("Text").fill("Tell the harbour master.")
    page.get_by_label("Owner").fill("Lin")
    save(page)
    page.get_by_role("button", name="Add an item").click()
    page.locator("#editor").get_by_label("Text").fill("Order the bunting.")
    page.get_by_label("Due, such as").fill("next Monday")
    save(page)
    press(page, "paint the jetty", "Strike")
    expect(item(page, "paint the jetty")).to_have_count(0)
    page.get_by_role("button", name="Title and date").click()
    page.get_by_label("Title", exact=True).fill("Regatta")
    page.get_by_label("Date, from").fill("2026-06-03")
    save(page)
    for _ in moments(page, reviewed):
        expect(page).to_have_title("Regatta")
        expect(item(page, "Tell the harbour master.")).to_contain_text("Fri, Jun 5, 2026")
        expect(item(page, "Order the bunting.")).to_contain_text("Mon, Jun 8, 2026")
        actions = [(each["owner"], each["text"]) for each in read(reviewed, "summary")["actions"]]
        assert actions == [("Lin", "Tell the harbour master."), (None, "Order the bunting.")]
        assert found("bunting")[0].recorded_at == "2026-06-03" and found("Regatta")
        assert not found("jetty", section="actions")


def test_an_unsure_item_is_confirmed(page, reviewed):
    unsure = Possible(text="I fell asleep.", segment_ids=[12], section="decisions", is_quotation=True)
    result(reviewed.parent, timed(*TALK), summary=Summary(backend="builtin", language="en", possible=[unsure]))
    page.reload()
    item(page, "fell asleep").get_by_role("button", name="Confirm").click()
    for _ in moments(page, reviewed):
        expect(page.locator("h3:text('Decisions') + ul")).to_contain_text("I fell asleep.")
        assert found("asleep", section="decisions")


def test_undo_goes_back_through_the_log_to_the_very_files(page, reviewed):
    def files():
        return {path.name: path.read_bytes() for path in reviewed.iterdir() if not path.name.startswith(".")}

    states = [files()]
    correct(page, "write to him", "Friday", "Monday")
    save(page)
    states.append(files())
    assert "Due: by Monday" in minutes(reviewed)
    press(page, "paint the jetty", "Strike")
    expect(item(page, "paint the jetty")).to_have_count(0)
    states.append(files())
    correct(page, "go to Copyshop", "the leaflets", "", "Throughout")
    save(page)
    undo = page.locator("nav").get_by_role("button", name="Undo")
    for expected, left in zip(reversed(states), ("paint the jetty", "Friday", None), strict=True):
        undo.click()
        expect(undo).to_have_attribute("title", re.compile(left)) if left else expect(undo).to_be_hidden()
        assert files() == expected


def test_a_second_tab_is_told_and_keeps_what_was_typed(page, reviewed):
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "paint the jetty", "Strike")
    expect(item(other, "paint the jetty")).to_have_count(0)
    page.bring_to_front()
    press(page, "paint the jetty", "Edit")
    page.locator("#editor").get_by_label("Text").fill("Paint it blue.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    expect(page.locator("#editor").get_by_label("Text")).to_have_value("Paint it blue.")
    assert item(page, "paint the jetty").count() == 0 and len(read(reviewed, "corrections")["corrections"]) == 1
    save(page)
    expect(item(page, "Paint it blue.")).to_be_visible()


def test_no_language_model_is_asked_and_a_stopped_server_is_named(page, output):
    folder = result(output, timed(*TRADITIONAL, language="zh"))
    with served(summarizer="gguf", summarizer_model="/absent.gguf") as url:
        page.goto(f"{url}/{folder.name}/report.html?secret={SECRET}")
        select(page, sentence(page, "小王"), "小王")
        page.keyboard.press("e")
        page.get_by_label("應為").fill("小汪")
        save(page, "儲存")
        expect(item(page, "測試支付頁面").locator(".lead")).to_have_text("小汪：")
        assert read(folder, "summary")["fallback_reason"] is None
    page.locator("nav").get_by_role("button", name="復原").click()
    expect(page.locator("#told")).to_contain_text("nightscribe 沒有回應")


def test_what_release_0_1_0_stored_is_edited_asked_and_forgotten(page, tmp_path, output, inbox):
    shutil.copytree(RELEASED / "0.1.0", tmp_path, dirs_exist_ok=True)
    shutil.copy(SAMPLE, inbox)
    [folder], config = results(output), tmp_path / "settings.toml"
    with served(config=config) as url:
        page.goto(f"{url}/?secret={SECRET}")
        expect(page.locator("#queue li")).to_have_text([re.compile("Failed broken.mp3")])
        page.get_by_label("Search all meetings").fill("Where is the spring conference?")
        page.keyboard.press("Enter")
        page.locator("#found-in-all li", has_text="library").first.get_by_role("link").click()
        correct(page, "payment page", "payment page", "checkout", "Throughout")
        save(page)
        assert all(word in minutes(folder) for word in ("checkout", "Host")) and not list(folder.glob("*.edited-*"))
        page.get_by_role("link", name="All meetings").click()
        page.get_by_role("button", name="Forget").click()
        save(page, "Forget")
    assert not folder.exists() and not Inbox(load_settings(config, settle_seconds=0)).look_once_settled().ready


@pytest.mark.slow
def test_real_voices_are_heard_named_and_remembered_and_outlast_a_new_transcription(page, voices, url, home):
    folder = deliver(SAMPLE, model="base", language="en").folder
    page.goto(f"{url}/{folder.name}/report.html?secret={SECRET}")
    page.get_by_role("button", name="Name speakers").click()
    second = page.get_by_role("group", name="Speaker 2")
    second.get_by_role("button", name="Hear").click()
    [line] = [each for each in read(folder, "transcript")["segments"] if each["text"] in second.inner_text()]
    assert line["speaker"] == "Speaker 2"
    assert page.evaluate("document.querySelector('audio').currentTime * 1000") == pytest.approx(
        line["start_ms"], abs=1500
    )
    second.get_by_label("Name", exact=True).fill("Bea")
    second.get_by_label("Remember").check()
    save(page)
    expect(page.locator("#told")).to_contain_text("Bea's voice is remembered", timeout=60_000)
    assert [each.name for each in voiceprints(home).values()] == ["Bea"]
    correct(page, "payment page", "payment page", "checkout", "Throughout")
    save(page)
    deliver(SAMPLE, force=True, model="base", language="en")
    page.reload()
    expect(page.locator("#people")).to_contain_text("Bea")
    assert "checkout" in json.dumps(read(folder, "summary")["actions"])
