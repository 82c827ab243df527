"""Real browsers, and the pages served to them. conftest.py loads these fixtures."""

import shutil
import socket
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from nightscribe.flows.review.guard import Keys
from nightscribe.flows.review.host import HOST, serving_pages
from nightscribe.stages.config.load import load_settings

MARKUP = "</script><img src=x onerror=alert(1)> &amp; <!--"
FINE_AND_HOVERING = 6
SECRET = "open-sesame"


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.release)])
def browser(request, downloads):
    if not (program := shutil.which(request.param) or shutil.which(f"{request.param}-esr")):
        pytest.skip(f"needs {request.param} on PATH")
    with sync_playwright() as playwright:
        if request.param == "chromium":
            started = playwright.chromium.launch(executable_path=program, downloads_path=downloads)
        else:  # This channel drives a usual Firefox, in place of Playwright's own build.
            # With no screen it has no sound card and no mouse.
            choices = {"media.autoplay.default": 0, "media.cubeb.force_mock_context": True}
            choices |= {"ui.primaryPointerCapabilities": FINE_AND_HOVERING}
            choices |= {"browser.sessionhistory.max_total_viewers": 0}  # The driver loses a page that Back revives.
            started = playwright.firefox.launch(
                executable_path=program, channel="moz-firefox", firefox_user_prefs=choices, downloads_path=downloads
            )
        yield started
        started.close()


@pytest.fixture
def page(browser, tmp_path):
    """Every test also shows that no request leaves its folder or this machine, and that no script or policy fails."""
    context, trouble = browser.new_context(), []
    context.set_default_timeout(20_000)
    page, own = context.new_page(), (tmp_path.as_uri(), "blob:", "data:", f"http://{HOST}:")
    page.on("request", lambda sent: sent.url.startswith(own) or trouble.append(sent.url))
    page.on("console", lambda message: "Failed to load resource" in message.text or trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    yield page
    context.close()
    assert trouble == []


@contextmanager
def served(keys=None, config=None, **settings):
    settings = load_settings(config, **settings)
    settings.output.mkdir(exist_ok=True)
    with socket.create_server((HOST, 0)) as listener, serving_pages(settings, listener, keys or Keys(SECRET)) as url:
        yield url


def select(page, first, first_words, last=None, last_words=None):
    """From the start of some words in one element to the end of some in another."""
    place = """(element, [words, isEnd]) => {
        let at = element.textContent.lastIndexOf(words) + (isEnd ? words.length : 0);
        const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && at > texts.currentNode.length) at -= texts.currentNode.length;
        if (isEnd) getSelection().extend(texts.currentNode, at);
        else getSelection().collapse(texts.currentNode, at);
    }"""
    first.scroll_into_view_if_needed()
    first.evaluate(place, [first_words, False])
    (last or first).evaluate(place, [last_words or first_words, True])
