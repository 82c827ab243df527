"""The catalogues are complete, and hold nothing that is not used."""

import re
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from support import ROOT

from nightscribe.schemas.summary import FAULTS
from nightscribe.schemas.transcript import REASONS

CATALOGUES = sorted((ROOT / "stages/export/locale").glob("*.po"))


def used():
    texts = {*FAULTS.values(), *REASONS.values()}
    for path in (ROOT / "stages").rglob("*"):
        if path.suffix in (".py", ".html"):
            texts |= {text for _, text in re.findall(r"""\b_\((["'])(.+?)\1\)""", path.read_text())}
    return texts


def fields(text):
    return sorted(name for _, name, _, _ in Formatter().parse(text) if name is not None)


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.stem)
def test_a_catalogue_fits_the_source(path):
    with path.open("rb") as file:
        texts = {message.id: message.string for message in read_po(file) if message.id}
    assert texts.keys() == used() if path.stem.startswith("zh") else texts.keys() <= used()
    assert [english for english, text in texts.items() if not text or fields(text) != fields(english)] == []
