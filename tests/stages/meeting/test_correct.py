"""Corrections and speakers' names."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import result, timed
from support import change, deliver, in_a_process, nightscribe, read, said

from nightscribe.schemas.errors import UsageError
from nightscribe.schemas.log import Replacement
from nightscribe.stages.config.glossary import add_term
from nightscribe.stages.meeting.changes.speakers import Name
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.meeting.find import find
from nightscribe.stages.replay.corrections import corrected, corrected_text
from nightscribe.stages.validate.stored import check_path

TALK = ["Cooper Netties is down.", "I'll send the contract by Friday.", "We decided to drop cooper netties."]


def faults(folder):
    return [fault for verdict in check_path(folder) for fault in verdict.faults]


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("Ask ann, not Anna or Joann.", "Ann", "Anne", "Ask Anne, not Anna or Joann."),
        ("Ann's plan, and Ann Lee's.", "Ann", "Ann Lee", "Ann Lee's plan, and Ann Lee's."),
        ("It is c++ (v2.0)", "c++ (v2.0)", r"\1 $&", r"It is \1 $&"),
        ("Thanks for watching. Go on, um.", "thanks for watching.", "", "Go on, um."),
        ("Don, don't go.", "Don", "Dawn", "Dawn, don't go."),
        ("Um, we, um, go um.", "um", "", "we, go."),
        ("Tom and Jerry", "and", "&", "Tom & Jerry"),
        ("a go-go club", "go", "Go", "a Go-Go club"),
        ("請範經理用ok的方案。", "范经理", "樊總", "請樊總用ok的方案。"),
        ("请范经理用ok的方案。", "OK", "Okta", "请范经理用Okta的方案。"),
    ],
)
def test_whole_words_are_replaced_in_any_case_or_script(text, old, new, expected):
    transcript, counts = corrected(timed(text), [Replacement(old=old, new=new)])
    assert (transcript.segments[0].text, counts) == (expected, [1])


@given(
    *[st.lists(st.sampled_from(["a", "b", "a,", "a-b", "会", "议。", "%"]), min_size=n, max_size=9) for n in (1, 1, 0)]
)
def test_words_still_spell_their_segment_and_keep_their_order(words, old, new):
    [segment] = corrected(timed(" ".join(words)), [Replacement(old=" ".join(old[:2]), new=" ".join(new))])[0].segments
    times = [segment.start_ms, *(t for word in segment.words for t in (word.start_ms, word.end_ms)), segment.end_ms]
    assert "".join(word.text for word in segment.words).strip() == segment.text and times == sorted(times)


def test_a_correction_reaches_every_file_and_undoing_restores_them(output, tmp_path):
    folder, glossary = result(output, timed(*TALK)), tmp_path / "terms.txt"
    before = {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}
    fix = ["correct", "meeting", "cooper netties", "Kubernetes", "--add-to-glossary"]
    assert nightscribe(*fix).returncode == 2 and "Cooper" in said(folder)
    assert "2 segment(s)" in nightscribe(*fix, NIGHTSCRIBE_GLOSSARY=glossary).stdout
    assert nightscribe("correct", folder, "--segment", 1, "--speaker", "Ann").returncode == 0
    for name in ("transcript.txt", "transcript.srt", "summary.md", "report.html", "../index.html", glossary):
        assert "Kubernetes" in (folder / name).read_text(), name
    assert (folder / "transcript.original.json").read_bytes() == before["transcript.json"]
    assert read(folder, "summary")["actions"][0]["owner"] == "Ann"
    assert json.loads(nightscribe("search", "kubernetes", "--json").stdout) and faults(folder) == []
    assert [nightscribe("correct", folder, "--undo").returncode for _ in range(3)] == [0, 0, 2]
    assert {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")} == before
    assert faults(folder) == []


def test_speakers_are_swapped_in_a_folder_that_was_sent_on(output, tmp_path):
    folder = result(output, timed(("Speaker 1", TALK[0]), ("Speaker 2", TALK[1])))
    folder = shutil.move(folder, tmp_path / "mail")
    assert nightscribe("speakers", folder, "1=Ann", "speaker 2=Bob").stdout.startswith("Ann: speaks for 00:00:01")
    listed = json.loads(nightscribe("speakers", folder, "Ann=Bob", "Bob=Ann", "--json").stdout)
    assert [row["speaker"] for row in listed] == ["Bob", "Ann"]
    assert read(folder, "summary")["actions"][0]["owner"] == "Ann"
    assert not (tmp_path / "index.html").exists()


def test_corrections_survive_a_new_transcription_and_one_that_no_longer_fits_is_named(tiny, clip):
    folder = deliver(clip, language="en").folder
    assert nightscribe("correct", clip, "morning", "evening", "--at", "0:01", "--speaker", "Ann").returncode == 0
    stored = read(folder, "corrections")
    stored["corrections"].append({"kind": "replace", "old": "zebra", "new": "horse"})
    (folder / "corrections.json").write_text(json.dumps(stored))
    outcome = deliver(clip, language="en", force=True, chunk_seconds=6)
    assert "evening" in said(folder) and read(folder, "transcript")["segments"][0]["speaker"] == "Ann"
    assert "morning" in (folder / "transcript.original.json").read_text() and "“zebra”" in outcome.message


@pytest.mark.parametrize(
    ("typed", "changed"),
    [({"id_range": "2"}, [2]), ({"id_range": "0-1"}, [0]), ({"at": "0:01"}, [0, 2]), ({"at": "0:02-00:00:09"}, [2])],
)
def test_a_correction_keeps_to_its_passage(typed, changed):
    [correction] = Correct(old="netties", new="X", **typed).corrections(timed(*TALK))
    assert [each.id for each in corrected(timed(*TALK), [correction])[0].segments if "X" in each.text] == changed


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (("nett", "x", None, None, None), "would change nothing"),
        (("down", None, None, None, None), "then the right ones"),
        ((None, None, "Ann", None, None), "its passage"),
        ((None, None, "Ann", "7", None), "from 0 to 2"),
        ((None, None, "Ann", None, "9:00"), "Nothing is said"),
        ((None, None, "Ann", None, "noon"), "like 12:05"),
    ],
)
def test_what_cannot_be_done_is_explained(output, typed, message):
    wrong = Correct(**dict(zip(("old", "new", "speaker", "id_range", "at"), typed, strict=True)))
    with pytest.raises(UsageError, match=message):
        change(result(output, timed(*TALK)), wrong)


def test_unknown_speakers_ambiguous_meetings_and_a_full_glossary_are_refused(output, tmp_path):
    with pytest.raises(UsageError, match="There are: Ann"):
        Name(names={"Bob": "Rob"}).renaming(timed(("Ann", "Hi.")))
    folders = [result(output, timed("Hi."), name) for name in ("sync.wav", "sync 2.wav")]
    assert [find(output, typed).folder for typed in ("sync.m4a", "C 2")] == folders
    with pytest.raises(UsageError, match="fits 2 meetings"):
        find(output, "syn")
    (tmp_path / "full.txt").write_text("x" * 495)
    with pytest.raises(UsageError, match="bytes of terms"):
        add_term(tmp_path / "full.txt", "Kubernetes")


def test_a_meeting_is_found_by_its_title_and_in_a_subfolder(output):
    folder = result(output, timed(*TALK), "REC001.wav")
    assert nightscribe("edit", "rec001", "--title", "預算 review").returncode == 0
    (output / "2026").mkdir()
    folder = folder.rename(output / "2026" / folder.name)
    assert {find(output, typed).folder for typed in ("REC001", "预算 Review", "review")} == {folder}
    assert str(folder) in nightscribe("summarize", "rec001").stdout
    assert nightscribe("check", "rec001").stdout.endswith("no fault(s).\n")
    assert "is gone or has changed" in nightscribe("run", "rec001").stderr
    assert nightscribe("forget", "review", "--yes").returncode == 2 and folder.exists()


@pytest.mark.slow
def test_a_meeting_is_redone_by_its_name_in_another_language(tiny, clip, output, prefect_home):
    folder = deliver(clip, language="en").folder.rename(output / "kick-off")
    assert in_a_process("run", "kick", "--language", "de").returncode == 0
    assert read(folder, "run")["settings"]["language"] == "de" and [*output.glob("*/run.json")] == [folder / "run.json"]


def test_removing_words_from_a_segment_without_word_times_leaves_no_stray_space():
    assert corrected_text("Ask Ann today, and tell Ann.", [Replacement(old="Ann", new="")]) == "Ask today, and tell."


def test_undo_takes_out_only_the_term_that_the_correction_added(output, tmp_path, monkeypatch):
    (glossary := tmp_path / "terms.txt").write_text("# Ours\nGrafana\n")
    monkeypatch.setenv("NIGHTSCRIBE_GLOSSARY", str(glossary))
    folder = result(output, timed("We run cooper netties and graph Anna."))
    for old, new in (("cooper netties", "Kubernetes"), ("graph Anna", "Grafana")):
        assert nightscribe("correct", folder, old, new, "--add-to-glossary").returncode == 0
    for left in ("# Ours\nGrafana\nKubernetes\n", "# Ours\nGrafana\n"):
        assert nightscribe("correct", folder, "--undo").returncode == 0
        assert glossary.read_text() == left
