"""Reviewing the minutes as a document, in a real browser: in place, by keyboard, and on to sending."""

import email
import email.policy
import zipfile

import docx
import pytest
from browsing import SECRET, select
from playwright.sync_api import expect
from results import result, timed
from reviewing import correct, item, minutes, press, save, sentence
from support import change, read, said, wait_for

from nightscribe.schemas.base import span
from nightscribe.schemas.summary import Item, Possible, Summary, Topic
from nightscribe.schemas.transcript import Cause, Gap, Speaker
from nightscribe.stages.meeting.changes.remaking import Rewrite

SAID = [
    ("Ann", "The hall is free in May."),
    ("Ann", "We take the hall, then."),
    ("Bob", "We skip the band."),
    ("Bob", "We keep the buffet."),
    ("Ann", "Now the posters."),
    ("Bob", "I will print them on blue paper."),
    ("Ann", "They cost forty euros."),
]


def quoted(*numbers):
    return [Item(text=SAID[number][1], segment_ids=[number], is_quotation=True) for number in numbers]


def summary(**more):
    topics = [
        Topic(text="Venue", segment_ids=[0], notes=quoted(0)),
        Topic(text="Printing", segment_ids=[4], notes=quoted(6)),
    ]
    return Summary(backend="builtin", language="en", title="Party", decisions=quoted(1, 2, 3), topics=topics, **more)


@pytest.fixture
def show(page, url, output):
    def show(transcript=None, **more):
        folder = result(output, transcript or timed(*SAID), summary=summary(**more))
        page.goto(f"{url}/{folder.name}/report.html?secret={SECRET}")
        return folder

    return show


@pytest.fixture
def double_clicks(browser):
    if browser.browser_type.name == "firefox":
        pytest.skip("Firefox's driver sends a double click as two single ones")


def decisions(page):
    return page.locator("h3:text('Decisions') + ul .line")


def lines(*numbers):
    return [f"“{SAID[number][1]}”" for number in numbers]


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def test_a_line_is_edited_where_it_stands_with_its_words_in_view(page, show, double_clicks):
    folder = show()
    item(page, "skip the band").locator(".line").dblclick()
    line = page.locator("li:has(> #editor)")
    expect(line.get_by_label("Text")).to_be_focused()
    expect(line.locator("blockquote")).to_be_visible()
    expect(line.locator("blockquote")).to_contain_text("We skip the band.")
    line.get_by_label("Text").fill("No band.")
    press(page, "keep the buffet", "Edit")  # That saves the other line.
    expect(page.locator("#editor").get_by_label("Text")).to_have_value("We keep the buffet.")
    page.keyboard.type(" Not this")
    keys(page, "Escape")
    expect(item(page, "keep the buffet").locator("summary")).to_be_focused()
    expect(item(page, "No band.")).to_be_visible()
    assert [each["text"] for each in read(folder, "summary")["decisions"]][1:] == ["No band.", "We keep the buffet."]


def test_the_keyboard_edits_adds_moves_strikes_and_undoes_and_the_focus_stays(page, show):
    folder = show()
    keys(page, "j", "j", "e")
    expect(page.locator("#editor").get_by_label("Text")).to_be_focused()
    page.keyboard.type(" Sadly.")
    keys(page, "Enter")
    expect(item(page, "Sadly").locator("summary")).to_be_focused()
    keys(page, "Alt+ArrowUp")
    expect(decisions(page)).to_have_text(["We skip the band. Sadly.", *lines(1, 3)])
    expect(item(page, "Sadly").locator("summary")).to_be_focused()
    keys(page, "a")
    expect(page.locator("#editor").get_by_label("Text")).to_be_focused()
    page.keyboard.type("A DJ instead.")
    keys(page, "Enter")
    expect(item(page, "A DJ").locator("summary")).to_be_focused()
    keys(page, "ArrowDown", "Delete")
    expect(decisions(page)).to_have_text(["We skip the band. Sadly.", "A DJ instead.", *lines(3)])
    expect(item(page, "buffet").locator("summary")).to_be_focused()
    keys(page, *["Control+z"] * 5)
    expect(decisions(page)).to_have_text(lines(1, 2, 3))
    assert not (folder / "corrections.json").exists()


def test_keys_that_come_while_a_line_is_saved_are_not_lost(page, show):
    show()
    page.evaluate("""() => {
        const real = fetch;
        fetch = (...given) => new Promise((go) => setTimeout(go, 400)).then(() => real(...given));
    }""")
    page.keyboard.type("jaFirst new\naSecond new\ne Twice.\n")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#preview li")).to_contain_text(["We take the hall, then. Twice.", "First new", "Second new"])


def test_a_moved_line_is_still_a_quotation_and_a_note_changes_its_topic(page, show):
    folder = show()
    press(page, "take the hall", "Move down")
    expect(decisions(page)).to_have_text(lines(2, 1, 3))
    press(page, "forty euros", "Move up")
    expect(page.locator("h3:text('Topics') + ul .line")).to_have_text(["Venue", *lines(0, 6), "Printing"])
    assert "edited by hand" not in minutes(folder)
    assert [len(each["notes"]) for each in read(folder, "summary")["topics"]] == [2, 0]


def test_a_double_click_strikes_one_item(page, show, double_clicks):
    folder = show()
    item(page, "take the hall").locator("summary").hover()
    box = item(page, "take the hall").get_by_role("button", name="Strike").bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + box["height"] - 3)
    for count in (1, 2):  # The second comes when the next line has moved under the pointer.
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(decisions(page)).to_have_text(lines(2, 3))
        page.mouse.move(box["x"] + 10, box["y"] + box["height"] + 8)
        page.mouse.move(box["x"] + 10, box["y"] + box["height"] - 3)
    page.get_by_role("button", name="Send").click()  # It waits for all that is being saved.
    expect(page.locator("#preview")).to_contain_text("skip the band")
    assert len(read(folder, "corrections")["corrections"]) == 1


def test_a_selection_becomes_an_item_that_cites_it_and_follows_corrections(page, show):
    folder = show()
    select(page, sentence(page, "blue paper"), "I will print them on blue paper")
    page.locator("#tools").get_by_role("button", name="Action").click()
    expect(page.locator("#blocks #editor").get_by_label("Owner")).to_have_value("Bob")
    page.get_by_label("Due, such as").fill("Friday")
    save(page)
    expect(sentence(page, "blue paper")).to_be_focused()
    correct(page, "blue paper", "blue", "green")
    save(page)
    change(folder, Rewrite())
    [action] = [each for each in read(folder, "summary")["actions"] if each["by_user"]]
    assert (action["text"], action["segment_ids"]) == ("I will print them on green paper", [5])
    assert (action["owner"], action["due_date"], action["is_quotation"]) == ("Bob", "2026-03-06", True)


def test_the_keyboard_selects_sentences_and_makes_a_decision_of_them(page, show):
    folder = show()
    keys(page, "j", "t", "j", "Shift+J", "d")
    expect(page.locator("#editor").get_by_label("Text")).to_have_value("We skip the band. We keep the buffet.")
    keys(page, "Enter")
    expect(sentence(page, "buffet")).to_be_focused()
    expect(decisions(page)).to_have_count(4)
    keys(page, "m")
    expect(item(page, "take the hall").locator("summary")).to_be_focused()
    assert [2, 3] in [each["segment_ids"] for each in read(folder, "summary")["decisions"]]


@pytest.mark.parametrize(
    ("first", "last", "new", "wanted"),
    [
        ("in May.", "We take", "in June. They take", "The hall is free in June. They take the hall, then."),
        ("hall, then.", "hall, then.", "barn!", "The hall is free in May. We take the barn!"),
        ("The hall", "The hall", "the barn", "the barn is free in May. We take the hall, then."),
        ("in May.", "We take", "", "The hall is free the hall, then."),
    ],
)
def test_exactly_the_selection_changes_and_one_undo_takes_it_back(page, show, first, last, new, wanted):
    folder = show()
    select(page, sentence(page, first).first, first, sentence(page, last).first, last)
    keys(page, "e")
    page.get_by_label("What was said").fill(new)
    save(page)
    assert said(folder).startswith(f"{wanted} We skip")
    page.locator("#undo").click()
    expect(page.locator("#undo")).to_be_hidden()


def test_a_sentence_that_is_removed_is_no_longer_quoted(page, show):
    folder = show(overview=[Item(text=f"{SAID[2][1]} {SAID[3][1]}", segment_ids=[2, 3], is_quotation=True)])
    select(page, sentence(page, "take the hall"), "We take", sentence(page, "the band"), "band.")
    keys(page, "e")
    page.get_by_label("What was said").fill("")
    save(page)
    expect(page.locator("#minutes .line").first).to_have_text("“We keep the buffet.”")
    assert not any(words in minutes(folder) + said(folder) for words in ("band", "take the hall"))


def test_doubts_are_checked_one_after_the_other_and_a_gap_is_not(page, show):
    transcript = timed(*SAID)
    transcript.segments[2] = transcript.segments[2].model_copy(update={"flags": ["low_confidence"]})
    transcript.doubts.append(Gap.of(span(9000, 14_000), Cause.SPEECH_WITHOUT_TEXT))
    transcript.gaps.append(Gap.of(span(19_000, 19_500), Cause.DAMAGED))
    folder = show(transcript)
    expect(item(page, "skip the band")).to_contain_text("check the recording")
    page.get_by_role("button", name="To check: 3").click()
    page.locator("#stepper").get_by_role("button", name="Checked").click()
    expect(page.locator("#doubt-count")).to_have_text("1 / 2")
    expect(item(page, "skip the band")).not_to_contain_text("check the recording")
    keys(page, "c")
    expect(page.locator("#doubt-count")).to_have_text("1 / 1")
    expect(page.locator("#check-doubt")).to_be_hidden()
    assert "(?)" not in (folder / "transcript.txt").read_text() and not read(folder, "transcript")["doubts"]
    keys(page, "Control+z", "Control+z")
    expect(page.get_by_role("button", name="To check: 3")).to_be_visible()
    keys(page, "n", "n", "m", "j", "c")  # The line, and not the doubt that was heard before.
    expect(item(page, "skip the band")).not_to_contain_text("check the recording")
    assert read(folder, "transcript")["doubts"]


def test_a_name_from_a_voice_is_confirmed_or_rejected(page, show):
    ids, transcript = {"Ann": 1, "Bob": 2}, timed(*SAID)
    transcript.speakers.extend(
        Speaker(id=number, label=f"Speaker {number}", name=name, named_by="voice", matched=name)
        for name, number in ids.items()
    )
    transcript.segments[:] = [each.model_copy(update={"speaker_id": ids[each.speaker]}) for each in transcript.segments]
    folder = show(transcript, actions=[quoted(5)[0].model_copy(update={"owner": "Bob"})])
    page.locator(".guess", has_text="Is this Ann?").get_by_role("button", name="Confirm").click()
    page.locator(".guess", has_text="Is this Bob?").get_by_role("button", name="Reject").click()
    expect(page.locator("#people")).to_have_text("Who spoke: Ann, Speaker 2")
    expect(page.locator(".guess")).to_have_count(0)
    assert "Bob" not in minutes(folder) and "recognised" not in minutes(folder)


def test_a_suggested_name_that_is_rejected_is_not_suggested_again(page, show):
    transcript = timed(*(("Speaker 1" if name == "Ann" else name, text) for name, text in SAID))
    transcript.speakers.append(Speaker(id=1, label="Speaker 1", name="Speaker 1", suggested="Ann"))
    show(transcript)
    page.locator(".guess", has_text="Is Speaker 1 Ann?").get_by_role("button", name="Reject").click()
    expect(page.locator("#people")).to_have_text("Who spoke: Speaker 1, Bob")


def test_a_refused_name_shows_by_its_field(page, show):
    show(timed(*((f"Speaker {number + 1}", text) for number, (_, text) in enumerate(SAID))))
    page.get_by_role("button", name="Name speakers").click()
    group = page.get_by_role("group", name="Speaker 4")
    for name, why in (("?", "A name needs at least one letter."), ("a" * 101, "Shorten it to 100 at most.")):
        group.get_by_label("Name", exact=True).fill(name)
        page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(group.get_by_role("alert")).to_contain_text(why)
        expect(group.get_by_role("alert")).to_be_in_viewport(ratio=1)
        expect(group.get_by_label("Name", exact=True)).to_be_focused()


def test_an_impossible_date_and_an_empty_or_overlong_field_get_a_plain_sentence(page, show):
    folder = show(actions=quoted(5))
    wrong = [
        ("Due, such as", "2026-02-30", "There is no such day as “2026-02-30”. Check the month and the day."),
        ("Text", " ", "An item needs some words. To take it out, strike it."),
        ("Text", "a" * 2001, "That has 2001 characters. Shorten it to 2000 at most."),
        ("Title", "", "A title needs some words."),
        ("Date, from which due dates count", "", "The meeting needs a date that exists. Give its day, month and year."),
        ("Date, from which due dates count", "0026-03-01", "“0026-03-01” is no day from 1980 to 2099."),
    ]
    for label, typed, why in wrong:
        if label.startswith(("Title", "Date")):
            page.get_by_role("button", name="Title and date").click()
        else:
            press(page, "blue paper", "Edit")
        form = page.locator("dialog[open], #editor:visible")
        form.get_by_role("textbox", name=label, exact=label == "Title").fill(typed)
        form.get_by_role("button", name="Save").click()
        expect(form.locator("[aria-invalid]")).to_be_focused()
        expect(form.locator(".by-field")).to_contain_text(why)
        save(page, "Cancel")
    assert not (folder / "corrections.json").exists()


def test_send_shows_what_goes_out_and_hands_it_on_in_each_way(page, show, downloads):
    def downloaded(button, is_whole):
        earlier = set(downloads.iterdir())
        page.get_by_role("button", name=button).click()
        new = wait_for(lambda: [path for path in set(downloads.iterdir()) - earlier if is_whole(path)], 20)
        return new[0]

    def is_finished(path):
        return path.suffix not in (".part", ".crdownload") and path.stat().st_size

    show(possible=[Possible(**dict(quoted(4)[0]), section="decisions")])
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#preview li")).to_have_text(lines(1, 2, 3, 0, 6))
    expect(page.locator("#send-notes")).to_contain_text("1 item(s) under Possibly are left out")
    page.evaluate("DataTransfer.prototype.setData = (kind, text) => { (window.copied ??= {})[kind] = text }")
    page.get_by_role("button", name="Copy").click()
    assert "- “We skip the band.”" in page.evaluate("copied['text/plain']")
    word = downloaded("Word", lambda path: is_finished(path) and zipfile.is_zipfile(path))
    assert lines(2)[0] in [each.text for each in docx.Document(str(word)).paragraphs]
    page.get_by_label("With the transcript").check()
    expect(page.locator("#preview")).to_contain_text("Now the posters.")
    mail = email.message_from_bytes(downloaded("Mail draft", is_finished).read_bytes(), policy=email.policy.default)
    assert mail["Subject"] == "Party" and "Now the posters." in mail.get_body("plain").get_content()
    if page.context.browser.browser_type.name == "chromium":  # Firefox's driver can't show a page as printed.
        page.emulate_media(media="print")
        assert page.locator("body").inner_text() == page.locator("#to-print").inner_text()
        assert "Now the posters." in page.locator("body").inner_text()
