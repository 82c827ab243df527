"""How quickly a long meeting is read and edited in Chromium. It is made by repeating a real result.

Example: python bench/report.py results/any-meeting-1a2b3c4d --hours 5
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urljoin

from harness import print_header, print_row
from playwright.sync_api import Page, sync_playwright

from nightscribe.schemas.base import Span
from nightscribe.schemas.run import Run
from nightscribe.schemas.settings import Settings
from nightscribe.schemas.state import Entry
from nightscribe.schemas.transcript import Transcript
from nightscribe.stages.audio.decode import ffmpeg_program
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.apply import apply
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.meeting.find import meeting_at
from nightscribe.stages.meeting.publish import publish
from nightscribe.stages.minutes.summarize import make_minutes
from nightscribe.stages.replay.renewing import renewed
from nightscribe.stages.replay.replay import History, Result
from nightscribe.stages.store.ledger import Ledger
from nightscribe.stages.store.records import read_record
from nightscribe.stages.store.results import AUDIO, ResultFolder

TYPING_MS = 2000
WATCHING = """new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) window.blocked = Math.max(window.blocked ?? 0, task.duration);
}).observe({type: "longtask"})"""
SAVING = """async (button) => {
    document.querySelector(button).click();
    for (let tries = 0; document.getElementById("told").hidden; tries++) {
        if (tries > 3000) throw new Error(document.querySelector("dialog[open] .problem")?.textContent);
        await new Promise((done) => setTimeout(done, 10));
    }
}"""
TIMES = """() => {
    const saved = performance.getEntriesByType("resource").findLast((each) => each.name.endsWith("report.html"));
    performance.clearResourceTimings();
    return [(saved?.duration ?? 0) / 1000, (window.blocked ?? 0) / 1000];
}"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def repeated(transcript: Transcript, duration_ms: int) -> Transcript:
    def later(item: Span, by_ms: int, **more: object) -> Span:
        return item.model_copy(update={"start_ms": item.start_ms + by_ms, "end_ms": item.end_ms + by_ms, **more})

    segments: list[Span] = []
    for by_ms in range(0, duration_ms, transcript.duration_ms):
        for each in transcript.spoken:
            segments.append(later(each, by_ms, id=len(segments), words=[later(word, by_ms) for word in each.words]))
    doubts = [
        later(each, by_ms) for by_ms in range(0, duration_ms, transcript.duration_ms) for each in transcript.doubts
    ]
    return transcript.model_copy(update={"segments": segments, "doubts": doubts, "duration_ms": segments[-1].end_ms})


def long_meeting(result: Path, hours: int, settings: Settings) -> Path:
    """With as much audio, as many doubts and the minutes of that length."""
    short = read_record(result / "transcript.json", Transcript)
    history, folder = History(repeated(short, hours * 3_600_000), None, []), ResultFolder(settings.output / "long")
    run = read_record(result / "run.json", Run)
    written, _ = renewed(make_minutes(history.heard, settings, print), history, history, run.source)
    now = datetime.now(UTC)
    entry = Ledger(settings.output).put(Entry(sha256=run.source.sha256, source_uri="file:///long.wav", updated_at=now))
    publish(Result(history.heard, written, [], run), folder, entry, settings.home, {AUDIO: b" "})
    again = ["-stream_loop", "-1", "-i", result / AUDIO, "-t", str(hours * 3600), "-c", "copy", folder.path / AUDIO]
    subprocess.run([ffmpeg_program(), "-v", "error", "-y", *again], check=True)
    return folder.path


def timed(page: Page, name: str, step: Callable[[], object]) -> None:
    page.evaluate("window.blocked = 0")
    started = time.monotonic()
    step()
    page.evaluate(PAINTED)
    seconds, (saved, blocked) = time.monotonic() - started, page.evaluate(TIMES)
    print_row([name, f"{saved:.2f}" if saved else "", f"{seconds:.2f}", f"{blocked:.2f}"])


def edit(page: Page, name: str, opening: Callable[[], object], fields: dict[str, str], button: str = "") -> None:
    """The time runs from the click on Save until the changed page is painted."""
    opening()
    for selector, value in fields.items():
        page.locator(f":is(dialog[open], #editor:not([hidden])) {selector}").first.fill(value)
    page.evaluate("document.getElementById('told').hidden = true")
    page.wait_for_timeout(TYPING_MS)
    timed(page, name, lambda: page.evaluate(SAVING, button or ":is(dialog[open], #editor:not([hidden])) .primary"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("result", type=Path)
    parser.add_argument("--hours", type=int, default=5)
    parser.add_argument("--earlier", type=int, default=0, help="Corrections that the meeting has had already.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        settings = load_settings(output=Path(scratch, "output"), home=Path(scratch, "home"))
        folder = long_meeting(arguments.result, arguments.hours, settings)
        segments = read_record(folder / "transcript.json", Transcript).spoken
        for each in segments[1 : 1 + arguments.earlier]:
            old = each.words[0].text.strip()
            apply(meeting_at(folder), Correct(old=old, new=f"x{old}", segments=[each.id]), settings, print)
        command = [sys.executable, "-m", "nightscribe.cli", "open", "-o", settings.output]
        environment = os.environ | {"BROWSER": "true", "NIGHTSCRIBE_HOME": str(settings.home)}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(line.split()[-1] for line in server.stdout or [] if "secret=" in line)
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.add_init_script(WATCHING)
                page.goto(address)
                size = (folder / "report.html").stat().st_size / 10**6
                print_header(f"{len(segments)} segments, {size:.1f} MB", "saved, s", "shown, s", "longest freeze, s")
                review(page, folder, urljoin(page.url, "long/report.html"), segments[0].text[0])
            finally:
                server.terminate()


def review(page: Page, folder: Path, address: str, letter: str) -> None:
    def at_word(key: str) -> None:
        page.locator("#blocks .said").nth(-5).click()
        page.keyboard.press(key)

    def throughout() -> None:
        at_word("e")
        page.check("[value=throughout]")

    def clicking(selector: str) -> Callable[[], None]:
        return lambda: page.locator(selector).first.dispatch_event("click")

    timed(page, "open from the disk", lambda: page.goto((folder / "report.html").as_uri()))
    timed(page, "open to edit", lambda: page.goto(address))
    timed(page, "search for a letter", lambda: page.fill("#search", letter))
    page.press("#search", "Escape")
    edit(page, "correct a word", lambda: at_word("e"), {"[name=new]": "Kubernetes"})
    edit(page, "correct another", lambda: at_word("e"), {"[name=new]": "Helm"})
    edit(
        page,
        "correct a common word throughout",
        throughout,
        {"[name=old]": "the" if letter.isascii() else "的", "[name=new]": "a"},
    )
    edit(page, "give a passage to another", lambda: at_word("s"), {"[name=speaker]": "Bob"})
    edit(page, "name a speaker", clicking("#name-speakers"), {"fieldset input": "Ann"})
    edit(page, "reword an item", clicking(".reword"), {"[name=text]": "Book the hall."})
    edit(page, "make an item of a selection", lambda: at_word("d"), {})
    edit(page, "move an item", lambda: None, {}, ".down")
    edit(page, "undo", lambda: None, {}, "#undo")


if __name__ == "__main__":
    main()
