"""report.html and index.html in a real browser, opened from disk."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from browsing import MARKUP, select
from playwright.sync_api import expect
from results import result, timed
from scripts import TALK, TRADITIONAL
from support import deliver, read, results

from nightscribe.schemas.base import span
from nightscribe.schemas.summary import Item, Possible, Topic
from nightscribe.schemas.transcript import REASONS, Gap
from nightscribe.stages.export.pages.report import to_report
from nightscribe.stages.export.subtitles import cues_of, to_vtt
from nightscribe.stages.replay.reading import read_result

NOW = "document.querySelector('audio').currentTime * 1000"
PAUSED = "document.querySelector('audio').paused"


@pytest.fixture
def sample(page, first_run, tmp_path):
    """The sample's real result, moved to a folder with an awkward name."""
    folder = shutil.copytree(results(first_run[2])[0], tmp_path / "sent #1 100% 會")
    page.goto((folder / "report.html").as_uri())
    return folder


def test_a_line_of_the_minutes_shows_its_words_plays_them_and_stops(page, sample):
    segments, decision = read(sample, "transcript")["segments"], read(sample, "summary")["decisions"][1]
    first, last = (segments[sorted(decision["segment_ids"])[at]] for at in (0, -1))
    page.get_by_label("Speed").select_option("2")
    page.locator("h3:text('Decisions') + ul summary").nth(1).click()
    assert page.evaluate(NOW) == pytest.approx(first["start_ms"], abs=1000)
    expect(page.locator("details[open] blockquote")).to_contain_text(first["text"])
    expect(page.locator("details[open] .said .current")).to_be_visible()
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible(timeout=15_000)
    assert page.evaluate(NOW) == pytest.approx(last["end_ms"], abs=1200)


def test_a_click_seeks_to_its_word_the_text_follows_and_keys_work(page, sample):
    segment = next(each for each in read(sample, "transcript")["segments"] if "payment page" in each["text"])
    word = next(each for each in segment["words"] if "payment" in each["text"])
    page.keyboard.type("/payment\n")
    page.locator(f"#transcript [data-id='{segment['id']}'] mark").click()
    assert page.evaluate(NOW) == pytest.approx(word["start_ms"], abs=700)
    expect(page.locator(f"#transcript [data-id='{segment['id'] + 1}'] .current")).to_be_visible(timeout=15_000)
    page.keyboard.press("Space")
    paused_at = page.evaluate(NOW)
    for key in ("ArrowLeft", "]"):
        page.keyboard.press(key)
    assert page.evaluate(NOW) == pytest.approx(paused_at - 5000, abs=300)
    assert page.evaluate("[document.querySelector('audio').paused, document.querySelector('audio').playbackRate]") == [
        True,
        1.25,
    ]
    assert page.evaluate("document.querySelector('audio').duration * 1000") == pytest.approx(
        read(sample, "transcript")["duration_ms"], abs=150
    )


def test_it_fits_a_phone_and_prints_only_the_minutes(page, sample):
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.emulate_media(media="print")
    if page.context.browser.browser_type.name == "firefox":
        return  # It can't be told to pretend that.
    assert [page.locator(part).is_visible() for part in ("#minutes", "#transcript", "#bar")] == [True, False, False]


def test_search_finds_either_script_and_across_segments(page, output):
    page.goto((result(output, timed(*TRADITIONAL, language="zh")) / "report.html").as_uri())
    before, search = page.locator("main").inner_text(), page.get_by_role("searchbox")
    search.fill("谢谢")
    assert "".join(page.locator("#transcript mark").all_text_contents()) == "謝謝"
    search.fill("完成。沒問題")
    expect(page.locator("#found")).to_have_text("1 / 1")
    search.fill("礼堂")
    search.press("Shift+Enter")
    assert "陳經理" in page.locator(".said:has(mark.chosen)").inner_text()
    search.fill("")
    assert page.locator("mark").count() == 0 and "待辦事項" in before


def test_markup_stays_text_and_doubts_gaps_and_duplicates_are_shown(page, output):
    name = "<img src=y onerror=alert(2)>.wav"
    transcript = timed((MARKUP, f"We decided on {MARKUP}."), "Perhaps 😀 this.", "this.", status="partial")
    transcript.segments[1].flags.append("low_confidence")
    transcript.segments[2] = transcript.segments[2].model_copy(update={"duplicate_of": 1})
    transcript.gaps.append(Gap(start_ms=5000, end_ms=6000, reason=MARKUP))
    result(output, transcript, name, folder="javascript:a#b?c%41")
    page.goto((output / "index.html").as_uri())
    expect(page.locator(".meeting")).to_contain_text(MARKUP)
    page.get_by_role("searchbox").fill("zebra")
    expect(page.locator(".meeting")).to_be_hidden()
    page.get_by_role("searchbox").fill("decided")
    page.get_by_role("link", name=name.removesuffix(".wav")).click()
    expect(page).to_have_title(name.removesuffix(".wav"))
    page.get_by_role("button", name="To check: 2").click()
    for text in (f"We decided on {MARKUP}.", "may be misheard", "Not transcribed 0:05–0:06"):
        expect(page.locator("#transcript")).to_contain_text(text)
    page.locator("#blocks .doubtful").click()
    assert page.locator(".doubtful > span").all_inner_texts() == ["Perhaps", "😀", "this."]
    assert page.locator("img").count() == 0 and not page.locator(".twin").is_visible()
    page.get_by_label("Show duplicates").check()
    expect(page.locator(".twin")).to_be_visible()


def test_the_subtitles_load_in_the_browser(page):
    transcript = timed(("Ann", f"{MARKUP} --> a & b"), *TRADITIONAL)
    load = """async (text) => {
        const video = document.body.appendChild(document.createElement("video"));
        const element = video.appendChild(document.createElement("track"));
        element.src = URL.createObjectURL(new Blob([text], {type: "text/vtt"}));
        element.track.mode = "hidden";
        await new Promise((done) => element.addEventListener("load", done));
        return [...element.track.cues].map((cue) => [Math.round(cue.startTime * 1000), cue.getCueAsHTML().textContent]);
    }"""
    assert page.evaluate(load, to_vtt(cues_of(transcript))) == [[cue.start_ms, cue.text] for cue in cues_of(transcript)]


def test_the_audio_copy_can_be_turned_off(page, tiny, clip):
    folder = deliver(clip, language="en", report_audio=False).folder
    page.goto((folder / "report.html").as_uri())
    page.locator("#transcript .said").first.click()
    expect(page.get_by_role("searchbox")).to_be_visible()
    assert not page.locator("#play").is_visible() and not (folder / "audio.mp3").exists()


def test_a_link_from_a_question_opens_the_report_at_its_segment(page, sample):
    segment = read(sample, "transcript")["segments"][4]
    page.goto("about:blank")
    page.goto(f"{(sample / 'report.html').as_uri()}#s{segment['id']}")
    expect(page.locator("#transcript .said.current")).to_have_text(segment["text"])
    assert page.evaluate(NOW) == pytest.approx(segment["start_ms"], abs=1500)


def rewritten(page, folder, summary=(), **transcript):
    """The report again, with these fields changed."""
    meeting = read_result(folder)
    changed = (
        meeting.edition.transcript.model_copy(update=transcript),
        meeting.edition.summary.model_copy(update=dict(summary)),
    )
    (folder / "report.html").write_bytes(to_report(*changed, meeting.run, None, "audio.mp3"))
    page.reload()


def pasted(page):
    """The clipboard's HTML and text, as a mail program gets them."""
    page.evaluate("""() => {
        const mail = document.body.appendChild(document.createElement("textarea"));
        const kinds = ["text/html", "text/plain"];
        mail.onpaste = ({clipboardData}) => window.got = kinds.map((kind) => clipboardData.getData(kind));
        mail.focus();
    }""")
    page.keyboard.press("Control+v")
    return page.wait_for_function("() => window.got").json_value()


def test_two_lines_of_the_minutes_are_copied_without_the_transcript(page, sample):
    first, second = (each["text"] for each in read(sample, "summary")["decisions"][:2])
    lines = page.locator("h3:text('Decisions') + ul .line")
    select(page, lines.nth(0), first, lines.nth(1), second[:20])
    page.keyboard.press("Control+c")
    html, text = pasted(page)
    assert html.count("<li") == 2 and first in html and "Thanks" not in html and len(html) < 700
    assert text.splitlines() == [f"- {first}”", f"- “{second[:20]}"]


def test_copy_and_print_give_the_minutes_alone(page, sample):
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    summary, segments = read(sample, "summary"), read(sample, "transcript")["segments"]
    for content in pasted(page):
        assert all(each["text"].split("'")[0] in content for each in summary["decisions"] + summary["actions"])
        assert segments[-1]["text"] not in content and "style" not in content and "Strike" not in content
    page.evaluate("() => { window.print = () => (document.title = 'printed'); }")
    page.get_by_role("button", name="Print").click()
    expect(page).to_have_title("printed")


def test_print_leaves_out_times_marks_and_unsure_items(page, browser, sample):
    if browser.browser_type.name == "firefox":
        pytest.skip("Firefox's driver can't show a page as printed")
    note = Item(text="It is in June.", segment_ids=[14], by_user=True)
    possible = [Possible(text="Sell the piano.", segment_ids=[14], section="decisions")]
    topics = [Topic(text="The party", segment_ids=[14], start_ms=20_000, notes=[note])]
    rewritten(page, sample, {"topics": topics, "possible": possible})
    marks = ("0:20", "edited by hand", "Sell the piano.", "Possibly")
    assert all(mark in page.locator("#minutes").inner_text() for mark in marks)
    page.emulate_media(media="print")
    printed = page.locator("#minutes").inner_text()
    assert "The party\nIt is in June." in printed and not any(mark in printed for mark in marks)


def test_selecting_text_starts_no_sound(page, browser, sample):
    for element in (page.locator(".line").first, page.locator("#blocks .said").nth(1)):
        element.scroll_into_view_if_needed()
        x, y = element.evaluate("(each) => [each.getClientRects()[0].x, each.getClientRects()[0].y]")
        page.mouse.move(x + 2, y + 8)
        page.mouse.down()
        page.mouse.move(x + 60, y + 8, steps=3)
        page.mouse.up()
        if browser.browser_type.name == "chromium":  # For Firefox the driver sends two single clicks.
            page.mouse.dblclick(x + 100, y + 8)
        page.wait_for_timeout(500)
        assert page.evaluate(PAUSED)


def test_a_server_without_ranges_still_plays_from_the_word(page, sample):
    segment = read(sample, "transcript")["segments"][-3]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=sample)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/report.html")
        page.locator(f"#blocks [data-id='{segment['id']}']").click()
        expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()
        assert segment["start_ms"] - 200 < page.evaluate(NOW) < segment["end_ms"] + 3000
        server.shutdown()


def test_doubts_are_stepped_through_both_ways_on_a_phone(page, sample):
    doubts = [Gap(start_ms=at, end_ms=at + 4000, reason="a distant voice") for at in (10_000, 30_000, 50_000)]
    rewritten(page, sample, doubts=doubts)
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_role("button", name="To check: 3").click()
    for button, number, clock in (("next", 2, "0:30"), ("next", 3, "0:50"), ("previous", 2, "0:30")):
        expect(page.locator(f"#{button}-doubt")).to_be_in_viewport()
        page.locator(f"#{button}-doubt").click()
        assert doubts[number - 1].start_ms - 2000 < page.evaluate(NOW) < doubts[number - 1].start_ms
        expect(page.locator("#doubt-count")).to_have_text(f"{number} / 3")
        expect(page.locator(".visited")).to_contain_text(clock)
        expect(page.locator(".visited")).to_be_in_viewport()


def test_space_plays_from_a_match_and_escape_clears_its_marks(page, sample):
    word = [
        word for each in read(sample, "transcript")["segments"] for word in each["words"] if "library" in word["text"]
    ][-1]
    page.keyboard.type("/library")
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    assert page.evaluate(NOW) == pytest.approx(word["start_ms"], abs=1500)
    page.keyboard.press("Escape")
    assert (page.locator("mark").count(), page.input_value("#search"), page.inner_text("#found")) == (0, "", "")


def test_the_page_finds_what_the_search_command_finds(page, output):
    cases = [
        ("Zoë", "Le café est décidé.", {"cafe": ["café"], "zoe": ["Zoë"], "zoe decide": ["décidé"]}),
        ("Bob", "We were planning the companies' launch.", {"plans company": ["planning", "companies"]}),
        ("Bob", "這個账户有１２３元，週邊的房價已經決定。", {"帳戶": ["账户"], "123": ["１２３"], "周边": ["週邊"]}),
        ("Bob", "房租已经上涨了。", {"房租上漲": ["房租", "上涨"]}),
        ("Bob", "قَرَّرَ أحمد 회의를", {"احمد": ["أحمد"], "قرر": ["قَرَّرَ"], "회의": ["회의"]}),
    ]
    transcript = timed(*((speaker, text) for speaker, text, _ in cases))
    page.goto((result(output, transcript) / "report.html").as_uri())
    for typed, expected in (pair for *_, pairs in cases for pair in pairs.items()):
        page.fill("#search", typed)
        assert "".join(page.locator("#transcript mark").all_text_contents()) == "".join(expected), typed


def test_after_back_the_controls_show_what_is_in_effect(page, sample):
    result(sample.parent, timed(*TALK), "harbour.wav")
    page.get_by_label("Speed").select_option("2")
    page.get_by_label("Show duplicates").check()
    page.get_by_role("link", name="All meetings").click()
    page.get_by_role("searchbox").fill("zebra")
    expect(page.get_by_text("No meeting fits")).to_be_visible()
    page.get_by_role("searchbox").fill("amit")
    expect(page.locator(".meeting:visible")).to_contain_text("Who spoke: Rosa, Amit, Lin")
    page.locator(".meeting:visible a").click()
    page.go_back()
    page.wait_for_timeout(300)
    expect(page.locator(".meeting:visible")).to_have_count(1 if page.input_value("#filter") else 2)
    page.go_back()
    page.wait_for_timeout(300)
    assert page.evaluate("document.querySelector('audio').playbackRate") == float(page.input_value("#speed"))
    assert page.locator(".values").first.is_visible() == page.is_checked("#show-raw")


def test_a_topic_plays_from_the_time_that_it_shows_and_the_length_is_in_words(page, sample):
    rewritten(page, sample, {"topics": [Topic(text="The party.", segment_ids=[14], start_ms=20_000)]})
    page.locator("summary", has_text="0:20").filter(has_text="The party.").click()
    assert page.evaluate(NOW) == pytest.approx(20_000, abs=1000)
    expect(page.locator(".facts")).to_contain_text("1 min")
    assert page.locator(".edit:visible").count() == 0


def test_long_names_are_whole_and_touch_targets_large(browser, output):
    names = [f"Conference Room North Building {floor}" for floor in ("First Floor", "Second Floor")]
    folder = result(output, timed(*zip(names, ["We decided to go.", "I'll book it by Friday."], strict=True)))
    with browser.new_context(has_touch=True, viewport={"width": 360, "height": 640}) as phone:
        (page := phone.new_page()).goto((folder / "report.html").as_uri())
        assert page.locator(".lanes > span").evaluate_all("(all) => all.every((e) => e.scrollWidth <= e.clientWidth)")
        if page.evaluate("matchMedia('(pointer: coarse)').matches") or browser.browser_type.name == "chromium":
            targets = page.locator(":is(button, a, summary, input[type=search]):visible").all()
            assert min(each.bounding_box()["height"] for each in targets) >= 43


def test_a_chinese_report_gives_its_reasons_in_chinese(page, output):
    doubts = [Gap.of(span(5000 * at, 5000 * at + 4000), cause) for at, cause in enumerate(REASONS)]
    folder = result(output, timed(*TRADITIONAL, language="zh", doubts=doubts))
    page.goto((folder / "report.html").as_uri())
    shown = "".join(page.locator(".notice").all_inner_texts()) + (folder / "summary.md").read_text()
    assert "遠處的聲音聽不清" in shown and not any(why in shown for why in REASONS.values())
