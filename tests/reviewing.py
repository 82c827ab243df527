"""What a user does in a served report. conftest.py loads these fixtures."""

import pytest
from browsing import SECRET, select, served
from playwright.sync_api import expect
from results import result, timed
from scripts import TALK

from nightscribe.stages.archive.search import Query, search
from nightscribe.stages.config.load import load_settings

LABELS = {"Rosa": "Speaker 1", "Amit": "Speaker 2", "Lin": "Speaker 3"}


@pytest.fixture
def url():
    with served() as address:
        yield address


@pytest.fixture
def reviewed(page, url, output):
    folder = result(output, timed(*((LABELS[name], text) for name, text in TALK)))
    page.goto(f"{url}/{folder.name}/report.html?secret={SECRET}")
    return folder


def sentence(page, words):
    return page.locator("#blocks .said", has_text=words)


def item(page, words):
    return page.locator("li[data-item]").filter(has=page.locator(".line", has_text=words))


def press(page, words, button):
    item(page, words).locator("summary").focus()
    item(page, words).get_by_role("button", name=button).click()


def save(page, name="Save"):
    """The editor closes before its line is saved, so then it waits for the reply."""
    if name == "Save" and page.locator("#editor").is_visible():
        page.evaluate("document.getElementById('told').hidden = true")
        page.locator("#editor").get_by_role("button", name=name).click()
        return expect(page.locator("#told")).to_be_visible(timeout=20_000)
    page.locator("dialog[open], #editor:visible").get_by_role("button", name=name, exact=True).click()
    expect(page.locator("dialog[open], #editor:visible")).to_have_count(0, timeout=20_000)


def correct(page, within, old, new, scope="Only here"):
    select(page, sentence(page, within).first, old)
    page.locator("#tools").get_by_role("button", name="Correct").click()
    expect(page.get_by_label("Heard as")).to_have_value(old)
    page.get_by_label("What was said").fill(new)
    page.get_by_label(scope).check()


def found(words, **filters):
    settings = load_settings()
    return search(Query([words], **filters), settings.output, settings.home, print)[0]


def minutes(folder):
    return (folder / "summary.md").read_text()
