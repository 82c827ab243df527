"""Exactly what was selected changes, and nothing that was removed stays in the minutes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from results import result, timed
from scripts import TALK
from support import change, read, said

from nightscribe.schemas.summary import Item, Summary
from nightscribe.stages.meeting.changes.items import EditMinutes
from nightscribe.stages.meeting.changes.selection import Selected, replacements_of
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.replay.corrections import corrected
from nightscribe.stages.text.dates.written import names_no_day

WORDS = st.sampled_from(["the", "The", "jetty", "jetty,", "Jetty.", "don't", "Don", "5", "5.5", "(yes)", "“no”", "é?"])
HAN = st.sampled_from(["会", "會", "议", "的", "，", "。", "OK", "5"])


def letters(text):
    return re.sub(r"\s", "", text)


@settings(max_examples=400)
@given(st.data(), st.sampled_from([(WORDS, " ", "en"), (HAN, "", "zh")]))
def test_a_selection_across_segments_becomes_the_new_words_and_the_rest_stays(data, script):
    words, gap, language = script
    texts = data.draw(st.lists(st.lists(words, min_size=1, max_size=6), min_size=1, max_size=3))
    new = gap.join(data.draw(st.lists(words, min_size=1, max_size=5)))
    first = data.draw(st.integers(0, len(texts[0]) - 1))
    last = data.draw(st.integers(first + 1 if len(texts) == 1 else 1, len(texts[-1])))
    transcript = timed(*map(gap.join, texts), language=language)
    starts = [len(gap.join([*texts[0][:first], ""])), *[0] * (len(texts) - 1)]
    stops = [*(len(gap.join(text)) for text in texts[:-1]), len(gap.join(texts[-1][:last]))]
    selection = [Selected(id=at, start=starts[at], stop=stops[at]) for at in range(len(texts))]
    after, _ = corrected(transcript, replacements_of(selection, new, transcript))
    wanted = gap.join([*texts[0][:first], new, *texts[-1][last:]])
    assert letters("".join(each.text for each in after.segments)) == letters(wanted)
    assert all(each.has_word_times for each in after.segments)


def test_words_stay_with_their_speakers():
    transcript = timed(("Ann", "Shall we pay fifty?"), ("Bob", "Yes, fifty."))
    selection = [Selected(id=0, start=9, stop=19), Selected(id=1, start=0, stop=11)]
    after, _ = corrected(transcript, replacements_of(selection, "pay fifteen? Yes, fifteen.", transcript))
    assert [each.text for each in after.segments] == ["Shall we pay fifteen?", "Yes, fifteen."]


def test_throughout_leaves_each_places_own_marks_and_capitals(output):
    folder = result(output, timed("We paint the jetty, then.", "Jetty first.", "The jetty is old."))
    change(folder, Correct(selection=[Selected(id=0, start=13, stop=19)], new="pier,", throughout=True))
    assert said(folder) == "We paint the pier, then. Pier first. The pier is old."


def test_removal_for_good_reaches_a_quotation_that_the_user_took(output):
    folder = result(output, timed(*TALK, ("Ann", "Call Zelda now."), ("Bob", "Zelda is fine.")))
    whole = [Selected(id=len(TALK), start=0, stop=15)]
    change(folder, EditMinutes(text="Call Zelda now.", section="questions", selection=whole))
    change(folder, Correct(old="Zelda", new="her", segments=[len(TALK)], for_good=True))
    assert read(folder, "summary")["questions"][-1]["text"] == "Call her now."
    assert "Zelda" not in (folder / "corrections.json").read_text()


@pytest.mark.parametrize("due", ["2026-02-30", "2026-13-01", "by April 31", "31 June", "2月30日", "30.02.2026"])
def test_a_day_that_no_calendar_has_is_known(due):
    assert names_no_day(due)


@pytest.mark.parametrize("due", ["Friday", "February 29", "2026-03-20", "in 45 days", "week 53", "下周三", "May 2027"])
def test_any_other_deadline_passes(due):
    assert not names_no_day(due)


def test_a_removed_sentence_leaves_no_mark_behind_in_a_quotation(output):
    quotation = Item(text="We were late. He will send the scripts.", segment_ids=[0, 1], is_quotation=True)
    summary = Summary(backend="builtin", language="en", overview=[quotation])
    folder = result(output, timed("We were late", "he will send the scripts."), summary=summary)
    change(folder, Correct(selection=[Selected(id=0, start=0, stop=12)], new=""))
    assert [each["text"] for each in read(folder, "summary")["overview"]] == ["He will send the scripts."]


def test_a_removal_for_good_garbles_no_other_word_and_leaves_no_struck_wording(output):
    folder = result(output, timed("明年招攬選手。", "他說，嗯，密碼是鳳梨酥。", language="zh"))
    change(folder, EditMinutes(text="延攬顧問。", section="actions"))
    added = change(folder, EditMinutes(text="密碼是鳳梨酥啊", section="actions")).edition.summary.last_item_id
    change(folder, EditMinutes(item=added, strikes=True))
    change(folder, Correct(selection=[Selected(id=0, start=2, stop=4)], new="招募"))
    change(folder, Correct(selection=[Selected(id=1, start=0, stop=12)], new=""))
    change(folder, Correct(for_good=True))
    assert read(folder, "summary")["actions"][-1]["text"] == "延攬顧問。"
    assert "鳳梨" not in (folder / "corrections.json").read_text()


def test_a_line_that_the_user_worded_is_to_be_checked_when_its_passage_is_corrected(output):
    summary = Summary(backend="builtin", language="en", overview=[Item(text="It costs fifty.", segment_ids=[0])])
    folder, told = result(output, timed("It costs fifty."), summary=summary), []
    change(folder, EditMinutes(item=1, text="The price is 50."))
    change(folder, Correct(selection=[Selected(id=0, start=9, stop=14)], new="fifteen"), told.append)
    assert told == ["Check item 1 against the change: The price is 50."]
