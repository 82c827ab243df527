"""From pieces of sound to names: clustering, dividing segments, ids, matches and what readers see."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import WORD_MS, result, timed
from support import nightscribe, read

from nightscribe.schemas.base import span
from nightscribe.schemas.errors import UsageError
from nightscribe.schemas.log import Attribution, Place, Renaming
from nightscribe.schemas.run import VoicesReport
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.importing.reading.read import read_file
from nightscribe.stages.meeting.changes.speakers import Name
from nightscribe.stages.replay.corrections import corrected
from nightscribe.stages.speakers.cluster import Pieces, find_labels
from nightscribe.stages.speakers.count import with_count
from nightscribe.stages.speakers.introductions import introduced_as
from nightscribe.stages.speakers.label import with_speakers
from nightscribe.stages.speakers.listen import Hearing, Piece
from nightscribe.stages.speakers.networks import unit
from nightscribe.stages.speakers.remembered import Sample, recognise, remember
from nightscribe.stages.speakers.voices import Match, Turn, Voices
from nightscribe.stages.store.home import voiceprints

TALK = timed("We should ship it this week.", "I will send the contract by Friday.", "That is fine with me too.")


def pieces_of(order, seed=0):
    """Made-up vectors that scatter as real ones of two seconds do."""
    dice = np.random.default_rng(seed)
    people = unit(dice.standard_normal((max(order) + 1, 192)) + 0.5 * dice.standard_normal(192))
    vectors = unit(people[order] + 0.06 * dice.standard_normal((len(order), 192))).astype(np.float32)
    pieces = [Piece([], index // 4, 0, vector, 2000) for index, vector in enumerate(vectors)]
    return Pieces.of(Hearing(pieces, [], np.ones(2)))


def heard(*owners, transcript=TALK, crosstalk=(), matches=None, unsure=(), **earlier):
    """With one voice for each segment."""
    turns = [
        Turn(start_ms=each.start_ms, end_ms=each.end_ms, voice=voice, is_sure=each.id not in unsure)
        for each, voice in zip(transcript.segments, owners, strict=True)
    ]
    voices = Voices(VoicesReport(model=""), {0: turns}, {0: list(crosstalk)}, matches or {})
    return with_speakers(transcript, voices, {0: None}, **earlier)


def new_renaming(transcript, pairs):
    return Name.from_pairs(pairs).renaming(transcript)


def names(transcript, *corrections):
    return [segment.speaker for segment in corrected(transcript, corrections)[0].segments]


@given(st.lists(st.integers(0, 5), min_size=1, max_size=60), st.integers(0, 99))
def test_each_person_who_speaks_for_eight_seconds_is_one_voice(order, seed):
    order += [person for person in sorted(set(order)) for _ in range(4 - order.count(person))]
    labels = find_labels(pieces_of(order, seed)).tolist()
    assert len(set(zip(order, labels, strict=True))) == len(set(order)) == len(set(labels))


def test_one_sentence_makes_a_voice_if_the_segmenter_hears_it_apart():
    assert len(set(find_labels(pieces_of([0] * 8 + [1] * 8 + [2])).tolist())) == 3


def test_a_person_stays_one_across_blocks_and_a_latecomer_is_found():
    order = [0, 1] * 1100 + [2] * 12 + [0] * 20
    assert len(set(zip(order, labels := find_labels(pieces_of(order)).tolist(), strict=True))) == len(set(labels)) == 3


@pytest.mark.parametrize(("count", "expected"), [(1, 2), (3, 3), (6, 6), (50, 18)])
def test_a_given_count_is_met_as_far_as_tracks_and_pieces_allow(count, expected):
    tracks = {track: (pieces := pieces_of([0, 1, 1] * 3, track), find_labels(pieces)) for track in (0, 1)}
    assert sum(len(set(labels)) for _, labels in with_count(tracks, count).values()) == expected


@given(st.lists(st.tuples(st.integers(1, 3000), st.integers(0, 2), st.booleans()), max_size=12))
def test_dividing_keeps_every_word_and_every_duplicate_its_original(shape):
    twin = TALK.segments[1].model_copy(update={"id": 3, "duplicate_of": 1})
    ends = np.cumsum([0, *(length for length, _, _ in shape)]).tolist()
    turns = [
        Turn(start_ms=at, end_ms=at + ms, voice=v, is_sure=sure) for at, (ms, v, sure) in zip(ends, shape, strict=False)
    ]
    given_ = TALK.model_copy(update={"segments": [*TALK.segments, twin]})
    found = with_speakers(given_, Voices(VoicesReport(model=""), {0: turns}), {0: None})
    assert " ".join(each.text for each in found.spoken) == " ".join(each.text for each in TALK.segments)
    assert [each.id for each in found.segments] == list(range(len(found.segments)))
    assert all(each.has_word_times and each.speaker for each in found.segments)
    [copy] = [each for each in found.segments if each.duplicate_of is not None]
    assert found.segments[copy.duplicate_of].text in twin.text


@pytest.mark.parametrize(
    ("text", "first"),
    [("we ship today no we do not", "we ship today no"), ("We ship today. No we do not.", "We ship today.")],
)
def test_a_segment_breaks_at_the_change_or_at_a_sentences_end_one_word_from_it(text, first):
    turns = [Turn(start_ms=n * 4 * WORD_MS, end_ms=(n + 1) * 4 * WORD_MS, voice=n, is_sure=True) for n in (0, 1)]
    segments = with_speakers(timed(text), Voices(VoicesReport(model=""), {0: turns}), {0: None}).segments
    assert (segments[0].text, [each.speaker for each in segments]) == (first, ["Speaker 1", "Speaker 2"])


@pytest.mark.parametrize("saved", [{}, {"\n": "\r"}, {" ": "\xa0"}])
def test_crosstalk_and_an_unsure_turn_are_marked_for_the_reader_and_read_back_as_text(output, saved):
    folder = result(
        output, heard(0, 1, 2, crosstalk=[span(500, 1500)], unsure=[1], matches={(0, 2): Match("Cy", True)})
    )
    text = (folder / "transcript.txt").read_text()
    assert "Speaker 1: We should ship it this week. [crosstalk]" in text and "Speaker 2 (?): I will" in text
    assert "[crosstalk]" in (folder / "transcript.vtt").read_text()
    assert all(mark in (folder / "report.html").read_text() for mark in ("people speak at once", "may be someone else"))
    assert [(each["owner"], each["doubtful"]) for each in read(folder, "summary")["actions"]][-1] == ("Speaker 2", True)
    (folder / "saved.txt").write_text(text.translate(str.maketrans(saved)))
    again = read_file(folder / "saved.txt", "en", print).transcript.segments
    assert [each.speaker for each in again] == ["Speaker 1", "Speaker 2", "Cy"]
    assert [each.text for each in again] == [each.text for each in TALK.segments]


def test_ids_follow_the_voices_and_are_never_given_to_another():
    first, bob = heard(0, 1, 2), Renaming(names={"Speaker 3": "Bob"})
    assert names(heard(2, 0, 1, earlier=first), bob) == ["Speaker 1", "Speaker 2", "Bob"]
    merged = heard(0, 0, 0, earlier=first)
    assert names(merged, bob) == ["Speaker 2"] * 3
    off = with_speakers(TALK, Voices(), {0: None}, merged)
    assert names(off) == [None] * 3
    assert names(heard(1, 2, 0, earlier=merged), bob) == ["Speaker 1", "Speaker 2", "Bob"]
    assert names(heard(1, 2, 0, earlier=off), bob) == ["Speaker 1", "Speaker 2", "Bob"]


def test_a_label_that_the_user_typed_for_a_passage_goes_to_no_voice():
    last = Place(track=0, start_ms=TALK.segments[2].start_ms, end_ms=TALK.duration_ms)
    given_ = [Attribution(speaker="Speaker 1", places=[last]), Renaming(names={"Speaker 1": "Cat"})]
    assert names(heard(0, 1, 1, earlier=TALK, corrections=given_), *given_) == ["Speaker 2", "Speaker 3", "Cat"]


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([], ["Ann", "Speaker 2", "Speaker 3"]),
        (["Ann=Anna"], ["Anna", "Speaker 2", "Speaker 3"]),
        (["1=Speaker 1"], ["Speaker 1", "Speaker 2", "Speaker 3"]),
        (["2=Ann"], ["Ann", "Ann", "Speaker 3"]),
        (["3=2"], ["Ann", "Speaker 2", "Speaker 2"]),
        (["3=1"], ["Ann", "Speaker 2", "Ann"]),
        (["2=Bob", "3=2"], ["Ann", "Bob", "Bob"]),
        (["3=2", "2=1"], ["Ann", "Ann", "Ann"]),
    ],
)
def test_the_user_overrules_a_match_and_merges_by_number(pairs, expected):
    transcript = heard(0, 1, 2, matches={(0, 0): Match("Ann", True), (0, 1): Match("Bea", False)})
    shown = corrected(transcript, [])[0]
    assert (shown.speakers[0].named_by, shown.speakers[1].suggested) == ("voice", "Bea")
    assert names(shown, *([new_renaming(shown, pairs)] if pairs else [])) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([["1=Ann", "2=Ann"], ["2=Bob"]], ["Ann", "Bob", "Speaker 3"]),
        ([["3=1"], ["1=Ann"], ["1=Anna"]], ["Anna", "Speaker 2", "Anna"]),
        ([["1=Ann", "2=Room 1"], ["1=Anna"]], ["Anna", "Room 1", "Speaker 3"]),
    ],
)
def test_a_number_means_that_speaker_with_all_who_were_merged_into_them(steps, expected):
    given_ = []
    for pairs in steps:
        given_.append(new_renaming(corrected(heard(0, 1, 2), given_)[0], pairs))
    assert names(heard(0, 1, 2), *given_) == expected


@pytest.mark.parametrize(("pairs", "problem"), [(["3=9"], "no speaker '9'"), (["1=2", "2=1"], "circle")])
def test_a_merge_that_leads_nowhere_is_refused(pairs, problem):
    with pytest.raises(UsageError, match=problem):
        new_renaming(heard(0, 1, 2), pairs)


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), max_size=4))
def test_names_return_to_their_voices_after_any_recounts(groupings):
    owners = [0] * 40 + [1] * 30 + [2] * 25
    talk = timed(*["We go on and on."] * len(owners))
    transcript = heard(*owners, transcript=talk)
    for grouping in [*groupings, [2, 0, 1]]:
        transcript = heard(*(grouping[owner] for owner in owners), transcript=talk, earlier=transcript)
    assert [segment.speaker_id for segment in transcript.segments] == [owner + 1 for owner in owners]


def test_a_redo_whose_model_fails_keeps_the_speakers():
    first = heard(0, 1, 0, matches={(0, 1): Match("Bob", True)})
    again = with_speakers(TALK, Voices(VoicesReport(model="", error="gone")), {0: None}, first)
    assert names(again) == ["Speaker 1", "Bob", "Speaker 1"]


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        (["speakers 2=Cat"], "Bob"),
        (["speakers 2=Bob 1=2"], "Bob"),
        (["speakers 1=Ann 2=Bob"], "Ann"),
        (["speakers 1=Robert", "correct --undo"], "Bob"),
        (["speakers 2=Cat 1=2"], "Cat"),
        (["speakers 2=Cat 1=2", "correct --undo"], "Bob"),
        (["correct --undo"], None),
    ],
)
def test_a_remembered_voice_follows_its_speakers_name(output, home, changes, name):
    folder = result(output, heard(0, 1, 0))
    meeting = read(folder, "run")["source"]["sha256"]
    assert nightscribe("speakers", folder, "1=Bob").returncode == 0
    for source in (meeting, "another"):
        remember("Bob", Sample(np.ones(4), 9000, False), "", (source, 1), home)
    for command, *rest in map(str.split, changes):
        assert nightscribe(command, folder, *rest).returncode == 0
    kept = {each.source_sha256: each.name for each in voiceprints(home).values()}
    assert (kept.get(meeting), kept["another"]) == (name, "Bob")


def test_only_a_clear_match_is_named(home):
    def like(*shares):
        return unit(np.array([*shares, np.sqrt(1 - sum(share**2 for share in shares))]))

    for number, (name, model) in enumerate([("Ann", "ours"), ("Bob", "ours"), ("Cat", "another")]):
        remember(name, Sample(np.eye(4)[number], 20_000, True), model, ("meeting", number), home)

    def match(*shares, heard_ms=20_000, is_phone=False):
        return recognise({(0, 0): Sample(like(*shares), heard_ms, is_phone)}, "ours", home).get((0, 0))

    assert match(0.8, 0.2, 0) == Match("Ann", True)
    weaker = [match(0.65, 0, 0), match(0.8, 0, 0, heard_ms=3000), match(0.8, 0, 0, is_phone=True)]
    assert weaker == [Match("Ann", False)] * 3
    assert match(0.4, 0.4, 0) is None and match(0, 0, 0.99) is None
    twins = {(0, voice): Sample(like(share, 0, 0), 20_000, False) for voice, share in enumerate((0.8, 0.9))}
    assert recognise(twins, "ours", home) == {(0, 0): Match("Ann", False), (0, 1): Match("Ann", True)}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *[("Hi, I'm Betty, the designer.", "Betty"), ("My name is Ann Lee and I run sales.", "Ann Lee")],
        *[
            ("Hallo, ich heiße Jörg.", "Jörg"),
            ("大家好我是怡君今天討論預算", "怡君"),
            ("我是市場部的陳志豪。", "陳志豪"),
        ],
        *[("我叫李娜", "李娜"), ("我是家豪。", "家豪")],
        *((text, None) for text in ("I'm going home.", "I'm Chinese.", "I am Tom's manager.", "I'm OK.")),
        *(
            (text, None)
            for text in (
                "我是觉得不行",
                "我是老师。",
                "我是台湾人",
                "我叫他去",
                "我叫小王去做",
                "我是华为的",
                "我是这样想的",
            )
        ),
    ],
)
def test_introductions(text, name):
    assert introduced_as(text) == name


def test_an_introduction_is_suggested_with_a_line_to_know_the_voice_by_and_not_applied(output):
    talk = timed("Hello.", "I'm Betty.", "Our plan for the spring is to open two more shops.")
    folder = result(output, heard(0, 1, 1, transcript=talk))
    assert "Betty:" not in (folder / "transcript.txt").read_text()
    printed = nightscribe("speakers", folder).stdout
    assert "Perhaps Betty" in printed and "00:00:02  Our plan" in printed


@pytest.mark.parametrize("wrong", ["0", "-2", "many", "2.5", "51"])
def test_a_wrong_count_is_refused_with_the_right_ones(wrong):
    with pytest.raises(UsageError, match="auto, off, or a number from 1 to 50"):
        load_settings(speakers=wrong)
