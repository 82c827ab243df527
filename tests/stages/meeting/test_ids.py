"""Meetings and items keep their ids, and a change moves nothing but what it names."""

import json
import shutil

from results import result, timed
from scripts import TALK
from support import change, nightscribe, read

from nightscribe.schemas.summary import Item, Summary
from nightscribe.stages.meeting.apply import read_minutes
from nightscribe.stages.meeting.changes.remaking import Mend


def actions():
    return json.loads(nightscribe("actions", "--all", "--json").stdout)


def items(folder):
    return {item.id: item.text for item in read_minutes(folder).summary.items}


def test_two_actions_with_the_same_words_have_ids_of_their_own_that_outlast_every_change(output):
    alike = [Item(text="Send the report.", owner=owner, segment_ids=[0]) for owner in ("Ann", "Bob")]
    summary = Summary(backend="builtin", language="en", actions=alike)
    folder = result(output, timed(("Ann", "Bob and I each send the report.")), summary=summary)
    ids = {each["owner"]: each["id"] for each in actions()}
    assert nightscribe("actions", "--done", ids["Bob"]).returncode == 0
    result(
        output,
        timed(("Ann", "Bob and I each send the report.")),
        summary=summary.model_copy(update={"actions": alike[::-1]}),
    )
    (output / "a/b/c/d").mkdir(parents=True)
    folder.rename(output / "a/b/c/d/renamed")
    nightscribe("speakers", "renamed", "Ann=Anne")
    nightscribe("correct", "renamed", "report", "invoice")
    found = {each["id"]: (each["owner"], each["text"], each["done"]) for each in actions()}
    assert found == {ids["Ann"]: ("Anne", "Send the invoice.", False), ids["Bob"]: ("Bob", "Send the invoice.", True)}


def test_an_item_keeps_its_number_and_no_number_is_given_twice(output):
    folder = result(output, timed(*TALK))
    before = items(folder)
    for number in (3, 5):
        listing = nightscribe("edit", folder, number, "--strike").stdout
    assert items(folder) == {number: text for number, text in before.items() if number not in (3, 5)}
    assert "   4  " in listing and "   3  " not in listing
    assert "it was struck" in nightscribe("edit", folder, 3, "--strike").stderr
    nightscribe("edit", folder, "--section", "actions", "--text", "Buy rope.")
    assert items(folder)[max(before) + 1] == "Buy rope."


def test_a_name_or_a_correction_leaves_the_minutes_as_they_were_reviewed_until_a_rewrite(output):
    worded = [Item(text=text, segment_ids=[number]) for number, text in ((0, "A model's words."), (1, "More of them."))]
    folder = result(output, timed(*TALK), summary=Summary(backend="gguf", language="en", overview=worded))
    nightscribe("edit", folder, 2, "--strike")
    assert (
        nightscribe("speakers", folder, "Rosa=Rose").returncode
        == nightscribe("correct", folder, "jetty", "pier").returncode
        == 0
    )
    change(folder, Mend())
    assert items(folder) == {1: "A model's words."} and "Rose" in (folder / "summary.md").read_text()
    assert "were by gguf" in nightscribe("edit", folder, "--rewrite").stderr
    assert any("paint the pier" in text for text in items(folder).values()) and 2 not in items(folder)
    nightscribe("correct", folder, "--undo")
    assert any("paint the jetty" in text for text in items(folder).values())


def test_each_command_takes_back_its_own_last_change(output):
    folder = result(output, timed(*TALK))
    nightscribe("correct", folder, "jetty", "pier")
    nightscribe("edit", folder, "--title", "Boats")
    assert "jetty" in nightscribe("correct", folder, "--undo").stdout
    assert [step["kind"] for step in read(folder, "corrections")["corrections"]] == ["edit"]


def test_a_conflict_copy_counts_once_and_folders_that_changed_names_are_told_apart(output):
    first, second = result(output, timed(*TALK), "first.wav"), result(output, timed("We chose tea."), "second.wav")
    listed = actions()
    copy = shutil.copytree(first, output / f"{first.name} (conflicted copy 2026-03-02)")
    assert actions() == listed and (output / "index.html").read_text().count("<article") == 2
    assert str(first) in nightscribe("correct", "first", "jetty", "pier").stdout
    assert "is a copy" in nightscribe("forget", copy, "--yes").stderr
    shutil.rmtree(copy)
    first.rename(output / "swap")
    second.rename(first)
    (output / "swap").rename(second)
    rows = json.loads(nightscribe("status", "--json").stdout)["recordings"]
    assert {row["source"]: row["folder"] for row in rows} == {"/first.wav": str(second), "/second.wav": str(first)}


def test_another_output_folder_within_this_one_is_left_alone(output):
    outer, inner = (result(top, timed(*TALK)) for top in (output, output / "compare"))
    assert nightscribe("forget", "meeting", "--yes").returncode == 0
    assert (outer.exists(), (inner / "run.json").exists()) == (False, True)


def test_an_action_whose_words_were_removed_comes_back_with_its_id_and_tick_after_a_rewrite(output):
    sentence = "I will send the contract by Friday."
    folder = result(output, timed(*TALK, ("Lin", sentence)))
    [action] = [each for each in actions() if each["text"] == sentence]
    nightscribe("actions", "--done", action["id"])
    nightscribe("correct", folder, sentence, "")
    assert "contract" not in nightscribe("edit", folder, "--rewrite").stdout
    nightscribe("correct", folder, "--undo")
    assert [(each["id"], each["done"]) for each in actions() if each["text"] == sentence] == [(action["id"], True)]
