"""report.html and index.html in a real browser, opened from disk."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from results import result, timed
from scripts import TRADITIONAL
from support import deliver, read, results

from nightscribe.schemas.transcript import Gap
from nightscribe.stages.export.subtitles import cues, to_vtt

MARKUP = "</script><img src=x onerror=alert(1)> &amp; <!--"
NOW = "document.querySelector('audio').currentTime * 1000"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, tmp_path):
    """Every test also shows that no request leaves its folder, and that nothing goes wrong on the console."""
    page, trouble = browser.new_page(), []
    page.on("request", lambda sent: sent.url.startswith((tmp_path.as_uri(), "blob:")) or trouble.append(sent.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    yield page
    page.close()
    assert trouble == []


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
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.emulate_media(media="print")
    assert [page.locator(part).is_visible() for part in ("#minutes", "#transcript", "#bar")] == [True, False, False]


def test_search_finds_either_script_and_across_segments(page, output):
    page.goto((result(output, timed(*TRADITIONAL, language="zh")) / "report.html").as_uri())
    before, search = page.locator("main").inner_text(), page.get_by_role("searchbox")
    search.fill("谢谢")
    assert "".join(page.locator("#transcript mark").all_inner_texts()) == "謝謝"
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
    assert page.evaluate(load, to_vtt(transcript)) == [[cue.start_ms, cue.text] for cue in cues(transcript)]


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
