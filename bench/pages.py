"""Takes screenshots of the served pages, and has axe-core check them.

Example: python bench/pages.py OUTPUT MEETING --axe node_modules/axe-core/axe.min.js --to screenshots
Each page and form is shown wide and narrow, light and dark, in English and Chinese. It exits with 1 if axe-core finds
anything serious. Nothing is changed in OUTPUT.
"""

import argparse
import shutil
import socket
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Page, sync_playwright

from nightscribe.flows.review.guard import Keys
from nightscribe.flows.review.host import HOST, serving_pages
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.find import find

WIDTHS, SCHEMES, LANGUAGES = (1280, 390), ("light", "dark"), ("en", "zh-Hans")
DIALOGS = {"names": "#name-speakers", "title": "#set-title", "send": "#send"}


def views(page: Page, index: str, report: str) -> Iterator[str]:
    """Brings up each view in turn, and yields its name."""
    page.goto(index)
    yield "index"
    if page.locator("#series a").count():
        page.locator("#series a").first.click()
        yield "brief"
    page.goto(report)
    yield "report"
    for name, button in DIALOGS.items():
        page.locator(button).click()
        page.wait_for_selector("dialog[open]")
        yield name
        page.keyboard.press("Escape")
    for name, keys in {"editor": ["j", "e"], "selection": ["Escape", "t"], "correction": ["e"]}.items():
        for key in keys:
            page.keyboard.press(key, delay=100)
        yield name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("meeting")
    parser.add_argument("--axe", type=Path, required=True)
    parser.add_argument("--to", type=Path, required=True)
    arguments, found = parser.parse_args(), Counter[tuple[str, str, str]]()
    settings = load_settings(output=arguments.output)
    folder = quote(str(find(settings.output, arguments.meeting).folder.relative_to(settings.output)))
    with (
        socket.create_server((HOST, 0)) as listener,
        serving_pages(settings, listener, Keys("secret")) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, scheme, language in product(WIDTHS, SCHEMES, LANGUAGES):
            looks = {"viewport": {"width": width, "height": 850}, "color_scheme": scheme, "has_touch": width < 600}
            page = browser.new_context(**looks, extra_http_headers={"Page-Language": language}).new_page()
            for name in views(page, f"{url}/?secret=secret", f"{url}/{folder}/report.html?secret=secret"):
                page.screenshot(path=arguments.to / f"{name}-{width}-{scheme}-{language}.png")
                page.evaluate(arguments.axe.read_text())
                for fault in page.evaluate("axe.run({preload: false})")["violations"]:
                    found[fault["impact"], fault["id"], f"{name}: {fault['nodes'][0]['target'][0]}"] += 1
                if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                    found["serious", "wider than the window", name] += 1
    for fault, count in found.items():
        print(*fault, f"({count} times)")
    sys.exit(any(impact in ("serious", "critical") for impact, _, _ in found))


if __name__ == "__main__":
    main()
