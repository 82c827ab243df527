"""After `correct --for-good`, no file that we hold has the words."""

import json
import shutil
from datetime import datetime

import pytest
from results import result, timed
from scripts import TALK
from support import nightscribe, read, results

from nightscribe.schemas.summary import Item, Summary, Unverified
from nightscribe.stages.archive.digest import write_digest
from nightscribe.stages.store.ledger import Ledger

SENTENCE = "I will send the zeppelin contract by Friday."


def holding(words, *tops):
    files = [path for top in tops for path in top.rglob("*") if path.is_file() and "prefect/ui" not in str(path)]
    return sorted(path.name for path in files if words.lower().encode() in path.read_bytes().lower())


def remove(meeting, words, *flags, new=""):
    process = nightscribe("correct", meeting, words, new, "--for-good", *flags)
    assert process.returncode == 0, process.stderr
    return process


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_ticked_actions_sentence_goes_from_every_file(output, home, tmp_path, is_moved):
    folder = result(output, timed(*TALK, ("Lin", SENTENCE)), day="2026-03-03")
    write_digest(Ledger(output), [], datetime(2026, 3, 4).astimezone(), print)
    [action] = [each for each in json.loads(nightscribe("actions", "--json").stdout) if "zeppelin" in each["text"]]
    nightscribe("actions", "--done", action["id"])
    nightscribe("export", folder, "--format", "md")
    shutil.copytree(folder, folder.with_name("meeting (conflict)"))
    assert {"minutes.md", "report.html", "digest-2026-03-04.md"} <= set(holding("zeppelin", output))
    output = output.rename(tmp_path / "moved") if is_moved else output
    remove("meeting", SENTENCE, "-o", output)
    assert holding("zeppelin", output, home) == []
    assert nightscribe("edit", "meeting", "--undo", "-o", output).returncode == 0
    assert "jetty" in nightscribe("edit", "meeting", "--rewrite", "-o", output).stdout
    assert holding("zeppelin", output, home) == [] and nightscribe("check", output).returncode == 0


@pytest.mark.parametrize("is_named_later", [False, True])
def test_a_speakers_name_goes_and_they_stay_a_speaker_of_their_own(output, home, tmp_path, is_named_later):
    name = "Speaker 2" if is_named_later else "Zora Quill"
    (file := tmp_path / "call.txt").write_text(
        f"[00:01] Ann: Who can?\n[00:05] {name}: {SENTENCE}\n[00:09] Ann: Good.\n[00:12] {name}: Bye.\n"
    )
    nightscribe("import", file, "--language", "en")
    [folder] = results(output)
    if is_named_later:
        nightscribe("speakers", folder, "2=Zora Quill")
    nightscribe("edit", folder, "--section", "actions", "--text", "Thank Zora Quill.", "--owner", "Zora Quill")
    told = remove(folder, "zora quill")
    label = "Speaker 2" if is_named_later else "Speaker 1"
    for language in ("de", "en"):
        assert holding("quill", output, home) == []
        assert [each["speaker"] for each in read(folder, "transcript")["segments"]] == ["Ann", label] * 2
        assert {each["owner"] for each in read(folder, "summary")["actions"]} == {label}
        assert "4 turns" in nightscribe("import", file, "--language", language).stdout
    assert (str(file) in told.stderr) != is_named_later and f"is now {label}" in told.stdout


def test_words_go_from_what_a_model_wrote_and_from_the_title_also_after_a_new_run(output, home):
    refused = Unverified(text="Sell the zeppelin.", segment_ids=[0], section="actions", fault="wording", reason="No.")
    elsewhere = Item(text="The zeppelin is bought.", original="Der Zeppelin ist gekauft.", segment_ids=[0])
    summary = Summary(backend="model", language="en", decisions=[elsewhere], unverified=[refused])
    folder = result(output, timed("Agreed.", SENTENCE), summary=summary.model_copy(update={"title": "Zeppelin talks"}))
    remove(folder, "zeppelin", new="airship")
    assert holding("zeppelin", output, home) == [] and read(folder, "summary")["title"] == "Airship talks"
    result(output, timed("Agreed.", SENTENCE), summary=summary)
    assert holding("zeppelin", output, home) == []


def test_a_quotation_that_differs_from_its_speech_is_refused_since_the_speech_would_stay(output):
    folder = result(output, timed("I will, um, send the zeppelin contract by Friday."))
    [action] = read(folder, "summary")["actions"]
    assert "Nothing matches" in nightscribe("correct", folder, action["text"], "", "--for-good").stderr


def test_the_users_own_copy_is_named_and_left(output):
    folder = result(output, timed(SENTENCE))
    (folder / "notes.txt").write_text("A zeppelin!")
    assert "notes.txt may still hold" in remove(folder, "zeppelin").stderr
    assert holding("zeppelin", output) == ["notes.txt"]


def test_the_words_go_from_prefects_history_and_the_checkpoints(first_run, home, output):
    shutil.copytree(first_run[1], home, dirs_exist_ok=True)
    shutil.copytree(first_run[2], output)
    assert {"prefect.db", "summary.md"} <= {name.removesuffix("-wal") for name in holding("payment", home, output)}
    remove("meeting", "payment")
    assert holding("payment", home, output) == []


@pytest.mark.parametrize(
    ("words", "flags", "gone"),
    [
        ("Quentin", ["--segment", "2"], ["quentin"]),
        ("Quentin will send the zeppelin contract by Friday.", [], ["quentin", "zeppelin"]),
    ],
)
def test_an_owner_and_a_title_that_rest_on_the_words_go_too(output, home, words, flags, gone):
    said = "Quentin will send the zeppelin contract by Friday."
    transcript = timed("Good morning.", "Who does it?", said)
    transcript.segments[2] = transcript.segments[2].model_copy(update={"words": []})
    action = Item(text=said, owner="Quentin", segment_ids=[2], is_quotation=True)
    result(output, transcript, summary=Summary(backend="builtin", title="The zeppelin contract", actions=[action]))
    remove("meeting", words, *flags)
    assert [holding(word, output, home) for word in gone] == [[]] * len(gone)


def test_a_copy_is_refused_since_the_meeting_would_keep_the_words(output):
    copy = shutil.copytree(result(output, timed(SENTENCE)), output / "a copy")
    assert "is a copy" in nightscribe("correct", copy, "zeppelin", "", "--for-good").stderr
