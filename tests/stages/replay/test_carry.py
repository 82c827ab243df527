"""Minutes follow a correction with no summarizer."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import timed

from nightscribe.schemas.log import Attribution, Renaming, Replacement
from nightscribe.schemas.summary import Item, Summary
from nightscribe.stages.meeting.changes.passages import places_of
from nightscribe.stages.replay.carry import carried
from nightscribe.stages.replay.corrections import corrected


def there_and_back(transcript, correction, **fields):
    summary, after = Summary(backend="test", actions=[Item(**fields)]), corrected(transcript, [correction])[0]
    changed, notes = carried(summary, transcript, after)
    return changed.actions[0], notes, carried(changed, after, transcript)[0] == summary


@pytest.mark.parametrize(
    ("old", "new", "segment", "expected"),
    [
        ("fifty", "fifteen", 0, "We need fifty chairs by Friday."),
        ("fifty", "fifteen", 1, "We need fifteen chairs by Friday."),
        ("need", "don't need", 1, "We don't need fifty chairs by Friday."),
        ("fifty", "", 1, "We need chairs by Friday."),
        ("um", "", 1, "We need fifty chairs by Friday."),
        ("um", "uh", 1, "We need fifty chairs by Friday."),
        ("Friday", "Friday week", 1, "We need fifty chairs by Friday week."),
    ],
)
def test_a_quotation_changes_with_its_own_place(old, new, segment, expected):
    transcript = timed("There are fifty guests.", "Um, we need, um, fifty chairs by Friday.")
    change = Replacement(old=old, new=new, places=places_of([transcript.segments[segment]], transcript))
    quoted = {"text": "We need fifty chairs by Friday.", "segment_ids": [1, 0], "is_quotation": True}
    item, notes, is_undone = there_and_back(transcript, change, **quoted)
    assert (item.text, notes, is_undone) == (expected, [], True)


@pytest.mark.parametrize(
    ("said", "worded", "old", "new", "expected"),
    [
        ("Let's move to cooper netties.", "Cooper netties is chosen.", "cooper netties", "k8s", "K8s is chosen."),
        ("Order fifty chairs.", "Fifty chairs are ordered.", "fifty", "fifteen", "Fifteen chairs are ordered."),
        ("請範經理訂禮堂。", "由範經理預訂範例禮堂。", "範經理", "樊經理", "由樊經理預訂範例禮堂。"),
        ("Order fifty chairs.", "We order 50 seats.", "fifty", "fifteen", None),
        ("Order 15 chairs.", "15 chairs at 15.99 by 3:15.", "15", "50", "50 chairs at 15.99 by 3:15."),
        ("Buy to tents.", "Ann is to get tents.", "to", "two", None),
    ],
)
def test_a_models_line_takes_the_new_words_and_the_user_is_told(said, worded, old, new, expected):
    item, notes, _ = there_and_back(timed(said), Replacement(old=old, new=new), text=worded, segment_ids=[0])
    assert (item.text, len(notes)) == (expected or worded, 1)


def test_a_word_that_was_taken_for_a_filler_joins_the_quotation():
    line = {"text": "We should ship it.", "segment_ids": [0], "is_quotation": True}
    item, _, is_undone = there_and_back(timed("We should uh ship it."), Replacement(old="uh", new="not"), **line)
    assert item.text == "We should not ship it." and not is_undone  # It then has the filler, as it was said.


def test_an_owner_follows_the_voice_unless_the_passage_names_them():
    transcript = timed(("Ann", "I'll book it."), ("Ann", "Ann will pay."), ("Bob", "Good."), (None, "I'll sing."))

    def owner_after(correction, segment, owner):
        item, _, is_undone = there_and_back(transcript, correction, text="Do it.", segment_ids=[segment], owner=owner)
        assert is_undone
        return item.owner

    for segment, before, after in ((0, "Ann", "Cy"), (1, "Ann", "Ann"), (3, None, "Cy")):
        given_away = Attribution(speaker="Cy", places=places_of([transcript.segments[segment]], transcript))
        assert owner_after(given_away, segment, before) == after
    assert owner_after(Renaming(names={"Ann": "Bob", "Bob": "Ann"}), 0, "Bob") == "Ann"
    assert owner_after(Renaming(names={"Ann": "Bob"}), 0, "Ann") == "Bob"


@given(*[st.lists(st.sampled_from(["ab", "cd", "ef,", "会", "议。", "%"]), min_size=n, max_size=9) for n in (1, 1, 0)])
def test_a_whole_segment_that_is_quoted_stays_that_segment(words, old, new):
    transcript, change = timed(" ".join(words)), Replacement(old=" ".join(old[:2]), new=" ".join(new))
    item, _, _ = there_and_back(transcript, change, text=" ".join(words), segment_ids=[0], is_quotation=True)
    expected = corrected(transcript, [change])[0].segments[0].text
    expected = expected if re.search(r"\w", expected) else ""
    assert "".join(item.text.split()) == "".join(expected.split())


def test_a_line_is_not_changed_by_words_elsewhere_nor_by_a_name_that_is_also_a_word():
    transcript = timed(("May", "Room 15 is free."), ("May", "The launch in May costs fifteen."))
    line = {"text": "The launch in May costs 15.", "segment_ids": [1]}
    assert there_and_back(transcript, Replacement(old="15", new="50"), **line)[0].text == line["text"]
    item, notes, _ = there_and_back(transcript, Renaming(names={"May": "Mei"}), **line)
    assert (item.text, len(notes)) == (line["text"], 1)


@pytest.mark.parametrize(("new", "due", "told"), [("Monday", "by Monday", 0), ("Friday week", "by Friday", 1)])
def test_a_due_date_follows_its_words_but_takes_in_no_more(new, due, told):
    line = {"text": "Send it by Friday.", "segment_ids": [0], "due": "by Friday", "is_quotation": True}
    item, notes, _ = there_and_back(timed(line["text"]), Replacement(old="Friday", new=new), **line)
    assert (item.due, len(notes)) == (due, told)


@pytest.mark.parametrize("old", ["well", "done", "printer", "thanks"])
def test_words_beside_a_quotation_or_a_due_date_stay_out_of_it(old):
    line = {"text": "fix the printer by Friday", "segment_ids": [0], "due": "by Friday", "is_quotation": True}
    transcript = timed("well done fix the printer by Friday thanks")
    item, notes, _ = there_and_back(transcript, Replacement(old=old, new="oven"), **line)
    assert (item.text, item.due, notes) == (line["text"].replace(old, "oven"), "by Friday", [])
