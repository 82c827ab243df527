"""What earlier releases stored opens with its edits, names and ticks."""

import json
import shutil

import pytest
from support import RELEASED, nightscribe, read, results


@pytest.fixture
def opened(output):
    def copy(release):
        shutil.copytree(RELEASED / release / "output", output)
        return results(output)[0]

    return copy


def lines(folder):
    summary = read(folder, "summary")
    items = [item for name in ("overview", "decisions", "actions") for item in summary[name]]
    return [(item["text"], item["owner"], item.get("done", False)) for item in items]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_reading_changes_no_file_and_the_first_change_moves_nothing_else(opened, release):
    folder = opened(release)
    files, before = {path: path.read_bytes() for path in folder.iterdir()}, lines(folder)
    listing, actions = nightscribe("edit", folder).stdout, nightscribe("actions", "--json").stdout
    assert "2026-03-06" in actions and {path: path.read_bytes() for path in folder.iterdir()} == files
    assert nightscribe("correct", folder, "Good morning", "Hello").returncode == 0
    assert (lines(folder), nightscribe("edit", folder).stdout) == (before, listing)
    assert nightscribe("actions", "--json").stdout == actions
    assert not [*folder.glob("edits.json"), *folder.glob("*.edited-*")] and nightscribe("check", folder).returncode == 0


def test_the_two_logs_of_0_2_0_become_one_in_their_order(opened):
    folder = opened("0.2.0")
    edits, summary = read(folder, "edits"), read(folder, "summary.original")
    segments = {each["id"]: each for each in read(folder, "transcript")["segments"]}

    def target(section, index):
        item = summary[section][index]
        place = {name: segments[item["segment_ids"][0]][name] for name in ("start_ms", "end_ms", "track")}
        return {"section": section, "place": place, "text": item["text"]}

    edits["edits"] += [
        {"target": target("decisions", 0), "strikes": True, "earlier_corrections": 2},
        {"section": "actions", "text": "Tell everyone.", "owner": "Chair", "earlier_corrections": 2},
        {"target": {"section": "actions", "place": None, "text": "Tell all."}, "done": True, "earlier_corrections": 4},
        {"target": target("actions", 1), "done": True, "earlier_corrections": 4},
    ]
    (folder / "edits.json").write_text(json.dumps(edits))
    nightscribe("edit", folder, "--date", "2026-03-03")
    kinds = [step["kind"] for step in read(folder, "corrections")["corrections"]]
    assert kinds == ["erase", "edit", "speaker", "edit", "edit", "replace", "rename", "edit", "edit", "edit"]
    assert [done for *_, done in lines(folder)][-3:] == [False, True, True] and lines(folder)[-1][:2] == (
        "Tell all.",
        "Host",
    )
    assert (lines(folder)[0][0], len(read(folder, "summary")["decisions"])) == ("The site is late.", 1)
    nightscribe("correct", folder, "--undo")
    assert {owner for _, owner, _ in lines(folder)} == {None, "Chair"}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_old_digest_is_rendered_anew_with_all_that_it_held(opened, output, release):
    folder, [digest] = opened(release), output.glob("digest-*.md")
    nightscribe("correct", folder.rename(output / "renamed"), "library", "museum")
    text = digest.read_text()
    assert all(
        part in text for part in ("1 delivered, 1 failed", "- broken.mp3: This is not", "museum", "renamed/report")
    )
    assert nightscribe("forget", "broken.mp3", "--yes").returncode == 0
    assert "broken" not in digest.read_text() and "museum" in digest.read_text()
