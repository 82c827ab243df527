"""The served index in a real browser: from a dropped file to its meeting, and all that follows meetings."""

import re
import shutil
import subprocess
import sys

import pytest
from browsing import MARKUP, SECRET, served
from playwright.sync_api import expect
from results import result, timed
from reviewing import found, save
from scripts import TRADITIONAL
from support import deliver, nightscribe, read, results

from nightscribe.schemas.summary import Item, Summary
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.review.upload import receive
from nightscribe.stages.run.headway import HeadwayFile
from nightscribe.stages.store.files import sha256
from nightscribe.stages.store.ledger import Ledger

SUBTITLES = "WEBVTT\n\n00:01.000 --> 00:04.000\n<v Ann>We decided to buy a zeppelin.\n"
A_RUN_MS = 120_000


def weekly(output, number, **lists):
    summary = Summary(backend="builtin", language="en", **lists)
    transcript = timed(("Ann", f"This is week {number}."))
    return result(output, transcript, f"Weekly {number}.wav", f"2026-03-{number:02}", summary=summary)


def test_it_searches_asks_sends_and_forgets_but_not_on_a_second_enter(page, reviewed, output):
    page.get_by_role("link", name="All meetings").click()
    page.get_by_label("Search all meetings").fill("leaflet Copyshop")
    page.keyboard.press("Enter")
    expect(page.locator("#found-in-all")).to_contain_text("or there's Copyshop")
    page.get_by_label("Search all meetings").fill("Who paints the jetty?")
    page.keyboard.press("Enter")
    source = page.locator("#found-in-all li", has_text="Marco will paint").first.get_by_role("link")
    expect(source).to_contain_text("2026-03-01", timeout=A_RUN_MS)  # Its models may have to be fetched.
    source.click()
    expect(page).to_have_url(re.compile(r"report.html#s\d+"))
    page.go_back()
    expect(page.locator("#found-in-all")).to_contain_text("Marco will paint")

    page.get_by_role("button", name="Send").click()
    expect(page.locator("#preview")).to_contain_text("paint the jetty")
    save(page, "Close")
    page.get_by_role("button", name="Forget").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert reviewed.exists()
    page.get_by_role("button", name="Forget").click()
    save(page, "Forget")
    expect(page.locator("main")).not_to_contain_text("jetty")
    assert results(output) == [] and not found("jetty")


def test_actions_are_by_person_and_can_be_ticked_and_unticked(page, url, output):
    lock_up = Item(text="Lock the garden gate.", owner="Ann", segment_ids=[0])
    first = weekly(output, 1, actions=[lock_up, Item(text="Buy tea.", owner="Bob", segment_ids=[0])])
    second = weekly(output, 8, actions=[lock_up])

    def ticks():
        return [read(folder, "summary")["actions"][0]["done"] for folder in (first, second)]

    page.goto(f"{url}/?secret={SECRET}")
    expect(page.locator("#actions summary")).to_have_text(["Ann 1", "Bob 1"])
    for is_done in (True, False, True):
        page.get_by_label("garden gate").set_checked(is_done)
        page.locator("#told-close").click()
        assert ticks() == [is_done] * 2
    page.reload()
    page.locator("#done summary").click()
    page.get_by_label("garden gate").last.uncheck()
    expect(page.locator("#told")).to_contain_text("Saved")
    assert ticks() == [False, True]


def test_a_series_has_its_brief_whose_lines_lead_to_their_meetings(page, url, output):
    weekly(output, 1)
    weekly(output, 8, decisions=[Item(text=f"We take {MARKUP}", segment_ids=[0])])
    page.goto(f"{url}/?secret={SECRET}")
    expect(page.locator("#series")).to_contain_text("2 meetings, the last on 2026-03-08")
    page.get_by_role("link", name="Brief: Weekly").click()
    page.locator("li", has_text=MARKUP).get_by_role("link").click()
    expect(page).to_have_title("Weekly 8")


def test_notes_are_kept_changed_and_forgotten(page, url):
    page.goto(f"{url}/?secret={SECRET}")
    page.get_by_role("button", name="Keep").click()
    expect(page.locator("#new-note .by-field")).to_contain_text("A note needs")
    page.get_by_label("New note").fill(f"A zeppelin {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.locator("#notes .note")).to_have_text(f"A zeppelin {MARKUP}")
    page.locator("#notes").get_by_role("button", name="Edit").click()
    page.get_by_label("Text").fill("A balloon.")
    save(page)
    assert [hit.text for hit in found("balloon")] == ["A balloon."]
    page.locator("#notes").get_by_role("button", name="Forget").click()
    save(page, "Forget")
    expect(page.locator("#notes li")).to_have_count(0)
    assert not found("balloon")


def test_back_and_the_link_return_to_the_same_place(page, url, output):
    for day in range(1, 25):
        weekly(output, day)
    page.goto(f"{url}/?secret={SECRET}")
    link = page.get_by_role("link", name="Weekly 7", exact=True)
    for way_back in (page.go_back, page.get_by_role("link", name="All meetings").click):
        link.scroll_into_view_if_needed()
        link.hover()
        top = link.bounding_box()["y"]
        link.click()
        expect(page).to_have_title("Weekly 7")
        way_back()
        page.wait_for_function(
            "([link, top]) => Math.abs(link.getBoundingClientRect().top - top) < 4", arg=[link.element_handle(), top]
        )
        assert page.evaluate("scrollY") > 1000


def test_the_language_stays_as_meetings_come_until_the_user_chooses(page, reviewed, output):
    for name in ("二.wav", "三.wav"):
        result(output, timed(*TRADITIONAL, language="zh"), name, "2026-04-01")
    page.get_by_role("link", name="All meetings").click()
    expect(page).to_have_title("Meetings")
    assert '<html lang="en">' in (output / "index.html").read_text()
    page.get_by_label("Language of the pages").select_option("zh-Hans")
    expect(page).to_have_title("会议")
    assert '<html lang="zh-Hans">' in (output / "index.html").read_text()
    page.locator(f".meeting a[href*='{reviewed.name}']").click()
    page.get_by_role("button", name="标题和日期").click()
    for title, shown in (("", "标题不能为空。"), ("Regatta", "已保存。")):
        page.get_by_label("标题", exact=True).fill(title)
        page.keyboard.press("Enter")
        expect(page.get_by_text(shown)).to_be_visible()
    expect(page.get_by_role("button", name="发送")).to_be_visible()


def test_a_file_dropped_with_no_service_is_transcribed_and_then_known(page, prefect_home, url, clip, tmp_path, output):
    page.goto(f"{url}/?secret={SECRET}")
    (tmp_path / "call 2026-02-03.vtt").write_text(SUBTITLES)
    page.locator("#files").set_input_files([clip, tmp_path / "call 2026-02-03.vtt"])
    expect(page.locator("#queue")).to_contain_text("Running clip.wav", timeout=A_RUN_MS)
    expect(page.locator(".meeting")).to_have_count(2, timeout=A_RUN_MS)
    expect(page.locator("#queue")).to_be_hidden()
    page.locator("#files").set_input_files(shutil.copy(clip, tmp_path / "again.wav"))
    expect(page.locator("#told")).to_contain_text("again.wav: this recording already has its meeting.")
    page.get_by_role("link", name="Open the meeting").click()
    expect(page.locator("header")).to_contain_text("clip.wav")
    assert sorted(path.name for path in (tmp_path / "inbox").iterdir()) == ["call 2026-02-03.vtt", "clip.wav"]


@pytest.mark.slow
def test_a_failed_recording_is_retried_or_removed(page, prefect_home, url, clip, inbox, output):
    sound = shutil.copy(clip, inbox / "sound.wav")
    facts = {"source_uri": sound.as_uri(), "size": sound.stat().st_size, "status": "failed", "reason": MARKUP}
    Ledger(output).update(sha256(sound.read_bytes()), **facts)
    page.goto(f"{url}/?secret={SECRET}")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["junk"], "junk.mp3"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }""")
    junk = page.locator("#queue li", has_text="junk.mp3")
    expect(junk).to_contain_text("This is not audio or video", timeout=A_RUN_MS)
    junk.get_by_role("button", name="Remove").click()
    save(page, "Remove")
    page.locator("#queue li", has_text=MARKUP).get_by_role("button", name="Retry").click()
    expect(page.locator(".meeting")).to_have_count(1, timeout=A_RUN_MS)
    expect(page.locator("#queue")).to_be_hidden()
    assert list(inbox.iterdir()) == [sound]


@pytest.mark.slow
def test_a_dropped_file_goes_on_after_a_restart_also_if_it_was_once_forgotten(page, prefect_home, url, clip, output):
    Ledger(output).update(sha256(clip.read_bytes()), source_uri="", status="superseded")
    receive("talk.wav", clip.stat().st_size, None, [clip.read_bytes()], load_settings())
    page.goto(f"{url}/?secret={SECRET}")
    expect(page.locator("#queue .busy")).to_contain_text("talk.wav")
    expect(page.locator(".meeting")).to_have_count(1, timeout=A_RUN_MS)


def test_a_run_shows_its_time_left_and_is_not_running_once_it_or_the_server_has_died(page, output):
    ledger, meeting_id = Ledger(output), "0" * 64
    ledger.update(meeting_id, source_uri="file:///long.m4a", unfinished_tries=1)
    headway = HeadwayFile(ledger.headway_place(meeting_id))
    headway.stage("transcribe")
    headway.advance(0.4)
    holding = f"import filelock; lock = filelock.FileLock({str(ledger.claim(meeting_id).lock_file)!r}); lock.acquire()"
    command = [sys.executable, "-c", f"{holding}; print(flush=True); input()"]
    with served() as url, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        page.goto(f"{url}/?secret={SECRET}")
        expect(page.locator("#queue")).to_contain_text("Running long.m4a Transcribing, 40% done, under a minute left.")
        assert "40% done" in nightscribe("status").stdout
        run.kill()
        expect(page.locator("#queue")).to_contain_text("Waiting long.m4a Its run was cut short.")
        with ledger.claim(meeting_id):
            page.reload()
            expect(page.locator("#queue")).to_contain_text("Running")
            page.route("**/.queue", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("nightscribe does not answer")
    expect(page.locator("#queue")).not_to_contain_text("Running")


def test_a_stored_failure_is_worded_in_the_readers_language(page, url, inbox):
    (inbox / "empty.mp3").touch()
    assert deliver(inbox / "empty.mp3").message.startswith("The file is empty.")
    page.goto(f"{url}/?secret={SECRET}")
    page.get_by_label("Language of the pages").select_option("zh-Hant")
    expect(page.locator("#queue")).to_contain_text("檔案是空的。")
