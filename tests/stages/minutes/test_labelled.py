"""The example meetings are well formed, and their reader refuses what is not."""

import re
from pathlib import Path

import pytest
from labelled import FOLDER, read_example

SHOWN = re.search(r"```\n(language:.*?)```", (FOLDER.parent / "README.md").read_text(), re.DOTALL)[1]


def written(folder: Path, text):
    (path := folder / "example.txt").write_text(text)
    return path


def test_every_meeting_is_read():
    assert all(read_example(path).lines for path in FOLDER.glob("*.txt")) and any(FOLDER.glob("*.txt"))


def test_the_format_is_as_the_readme_shows_it(tmp_path):
    example = read_example(written(tmp_path, SHOWN))
    assert (example.lines[4].tags, example.items["A1"]["owner"]) == (["A1"], "Ivo")


@pytest.mark.parametrize(
    ("old", "new"), [("{D1}", "{D2}"), (" {A1}", ""), ("subject: sign", "subject: door"), ("due: by", "due: on")]
)
def test_a_label_that_the_talk_does_not_bear_out_is_refused(tmp_path, old, new):
    with pytest.raises(ValueError, match=r"[DA]\d"):
        read_example(written(tmp_path, SHOWN.replace(old, new)))
