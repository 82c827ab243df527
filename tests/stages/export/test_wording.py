"""The catalogues are complete, and hold nothing that is not used."""

import ast
import json
import re
from datetime import UTC, datetime
from functools import cache
from string import Formatter, digits

import pytest
from babel.messages.pofile import read_po
from support import ROOT

from nightscribe.schemas.message import Message, sentences
from nightscribe.schemas.state import Entry
from nightscribe.schemas.summary import FAULTS
from nightscribe.schemas.transcript import REASONS
from nightscribe.stages.export.wording import translator
from nightscribe.stages.store.records import to_json

CATALOGUES = sorted((ROOT / "stages/export/locale").glob("*.po"))


def calls_of(*names):
    """Those in the source whose first argument is a plain text."""
    paths = [path for folder in ("flows", "schemas", "stages") for path in (ROOT / folder).rglob("*.py")]
    calls = [node for path in paths for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)]
    named = [call for call in calls if getattr(call.func, "id", getattr(call.func, "attr", "")) in names]
    return [call for call in named if isinstance(call.args[0], ast.Constant)]


@cache
def used():
    texts = {*FAULTS.values(), *REASONS.values(), *(call.args[0].value for call in calls_of("_", "Message"))}
    for path in (ROOT / "stages").rglob("*.html"):
        texts |= {text for _, text in re.findall(r"""\b_\((["'])(.+?)\1\)""", path.read_text())}
    return texts


def fields(text):
    return sorted(name.strip(digits) for _, name, _, _ in Formatter().parse(text) if name is not None)


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
def test_a_catalogue_fits_the_source(path):
    with path.open("rb") as file:
        texts = {message.id: message.string for message in read_po(file) if message.id}
    assert texts.keys() == used() if path.stem.startswith("zh") else texts.keys() <= used()
    assert [english for english, text in texts.items() if not text or fields(text) != fields(english)] == []


def test_each_message_is_given_its_values():
    counted = [call for call in calls_of("Message") if not isinstance(call.args[-1], ast.Starred)]
    assert [call.args[0].value for call in counted if call.args[0].value.count("{}") != len(call.args) - 1] == []


def test_a_stored_message_is_english_text_and_is_worded_again_with_its_values():
    cause = Message("The file is empty. Copy or export the recording again.")
    reason = sentences([Message("{} was not used: {}", "{0} Done.txt", cause), "Done"])
    stored = to_json(Entry(sha256="", source_uri="", updated_at=datetime.now(UTC), reason=reason))
    assert json.loads(stored)["reason"] == f"{{0}} Done.txt was not used: {cause} Done"
    entry = Entry(**dict(Entry.model_validate_json(stored)))
    assert translator("zh_Hans")(entry.reason) == "未使用 {0} Done.txt：文件是空的。请重新复制或导出录音。 Done"
    assert b"Done" not in to_json(entry.model_copy(update={"reason": None}))
