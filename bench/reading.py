"""Prepare minutes for a blind reading, and count the verdicts.

    python bench/reading.py write WORK MEETINGS --system NAME    # once for each system
    python bench/reading.py blind WORK MEETINGS --keys KEYS
    python bench/reading.py count WORK

`write` summarizes the meetings that set_aside.txt names, with whichever summarizer the settings name. KEYS holds a
file for each meeting, made by labelling.md before any minutes were read. A reader gets reading.md and a file of
WORK/packets, and writes a JSON file of the same name into WORK/verdicts.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from harness import NIGHTSCRIBE, measure, print_header, print_row
from meetings import Meeting, read_meeting

from nightscribe.schemas.summary import Item, Summary
from nightscribe.stages.store.records import read_record, to_json

SET_ASIDE = Path(__file__).with_name("set_aside.txt").read_text().split()
TITLES = {
    "overview": "Overview",
    "decisions": "Decisions",
    "actions": "Actions",
    "questions": "Open questions",
    "possible": "Possibly",
}
SHARES = {
    "listed decisions that are decisions": ("real decisions", "decisions"),
    "listed actions that are tasks": ("real actions", "actions"),
    "wrong owners or deadlines": ("wrong facts", "with facts"),
    "real decisions and actions found": ("covered I", "I"),
    "key points covered": ("covered K", "K"),
    "false lines": ("false", "lines"),
    "lines that are unclear alone": ("unclear", "lines"),
    "preferred to the baseline": ("preferred", "compared"),
}


def write(work: Path, meetings: list[Meeting], system: str, command: list[str]) -> None:
    print_header("meeting", "minutes long", "seconds", "CPU seconds", "MB")
    for meeting in meetings:
        transcript, folder = meeting.transcript(with_speakers=True), work / "minutes" / system / meeting.name
        with tempfile.TemporaryDirectory() as scratch:
            (path := Path(scratch, "transcript.json")).write_bytes(to_json(transcript))
            took = measure([*command, "summarize", path, "-o", folder], {"NIGHTSCRIBE_HOME": f"{scratch}/home"})
        if took.code or read_record(folder / "summary.json", Summary).fallback_reason:
            raise SystemExit(f"{system} failed on {meeting.name}.")
        length = transcript.segments[-1].end_ms / 60_000
        print_row(
            [meeting.name, f"{length:.0f}", f"{took.seconds:.1f}", f"{took.cpu_seconds:.1f}", took.peak_megabytes]
        )


def sections(summary: Summary) -> Iterator[tuple[str, str, list[Item]]]:
    """Each with its name and its heading."""
    for name, title in TITLES.items():
        yield name, title, getattr(summary, name)
    yield "topics", "Topics", [topic for topic in summary.topics if not topic.notes]
    for topic in summary.topics:
        yield "notes", f"Topic: {topic.text}", topic.notes


def shown(summary: Summary) -> tuple[str, list[dict]]:
    """The minutes as a reader gets them, and what counting needs to know of each line."""
    text, lines = [], []
    for name, heading, items in sections(summary):
        if items:
            text.append(f"### {heading}")
        for item in items:
            lines.append({"section": name, "has_facts": name == "actions" and bool(item.owner or item.due)})
            facts = "".join(f" [{key}: {value}]" for key, value in (("owner", item.owner), ("due", item.due)) if value)
            text.append(f"{len(lines)}. {f'“{item.text}”' if item.is_quotation else item.text}{facts}")
    return "\n".join(text), lines


def blind(work: Path, meeting: Meeting, keys: Path) -> None:
    labels = json.loads((keys / f"{meeting.name}.json").read_bytes())
    standing = [item for item in labels["decisions"] + labels["actions"] if item.get("reversed_at") is None]
    key = {f"K{number}": each["text"] for number, each in enumerate(labels["key_points"], 1)}
    key |= {f"I{number}": each["text"] for number, each in enumerate(standing, 1)}
    parts = ["## Transcript", _turns(meeting), "## Key", "\n".join(f"{name}: {text}" for name, text in key.items())]
    paths, sets = sorted(work.glob(f"minutes/*/{meeting.name}/summary.json")), {}
    random.Random(meeting.name).shuffle(paths)
    for letter, path in zip("ABCDEF", paths, strict=False):
        text, lines = shown(read_record(path, Summary))
        parts += [f"## Set {letter}", text]
        sets[letter] = {"system": path.parents[1].name, "lines": lines}
    for name in ("packets", "hidden", "verdicts"):
        (work / name).mkdir(exist_ok=True)
    (work / f"packets/{meeting.name}.md").write_text("\n\n".join(parts) + "\n")
    hidden = {"language": meeting.language[:2], "key": list(key), "sets": sets}
    (work / f"hidden/{meeting.name}.json").write_text(json.dumps(hidden))


def _turns(meeting: Meeting) -> str:
    text, speaker = "", None
    for each in meeting.segments:
        text += f" {each['text']}" if each["speaker"] == speaker else f"\n{each['speaker']}: {each['text']}"
        speaker = each["speaker"]
    return text.strip()


def tally(lines: list[dict], key: list[str], verdict: dict) -> Counter[str]:
    counts = Counter(entry[0] for entry in key)
    counts.update(f"covered {entry[0]}" for entry in key if entry in verdict["covered"])
    for number, line in enumerate(lines, 1):
        counts.update(["lines", line["section"]])
        counts[f"real {line['section']}"] += number not in verdict["not_items"]
        counts["with facts"] += line["has_facts"]
        counts["wrong facts"] += line["has_facts"] and number in verdict["wrong_owner_or_due"]
        counts["false"] += number in verdict["false"]
        counts["unclear"] += number in verdict["unclear"] and number not in verdict["false"]
    return counts


def count(work: Path, baseline: str) -> dict[tuple[str, str], Counter[str]]:
    """By language and system."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for path in sorted(work.glob("verdicts/*.json")):
        verdicts, hidden = json.loads(path.read_bytes()), json.loads((work / "hidden" / path.name).read_bytes())
        ranking = [hidden["sets"][letter]["system"] for letter in verdicts["ranking"]]
        for letter, own in hidden["sets"].items():
            total = counts[hidden["language"], own["system"]]
            total.update(tally(own["lines"], hidden["key"], verdicts["sets"][letter]))
            if baseline in ranking and own["system"] != baseline:
                total.update(compared=1, preferred=int(ranking.index(own["system"]) < ranking.index(baseline)))
    return dict(sorted(counts.items()))


def print_counts(counts: dict[tuple[str, str], Counter[str]]) -> None:
    def share(own: Counter[str], part: str, whole: str) -> str:
        return f"{100 * own[part] / own[whole]:.0f}% ({own[part]} of {own[whole]})" if own[whole] else "none"

    print_header("model-labelled", *(f"{system}, {language}" for language, system in counts))
    for name, parts in SHARES.items():
        print_row([name, *(share(own, *parts) for own in counts.values())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["write", "blind", "count"])
    parser.add_argument("work", type=Path)
    parser.add_argument("meetings", type=Path, nargs="?", help="the folder that holds a folder for each set")
    parser.add_argument("--system", default="builtin", help="the name under which `write` keeps the minutes")
    parser.add_argument("--command", nargs="+", default=NIGHTSCRIBE, help="another release's nightscribe")
    parser.add_argument("--only", nargs="+", default=SET_ASIDE, metavar="MEETING")
    parser.add_argument("--keys", type=Path)
    parser.add_argument("--baseline", default="0.2.0")
    arguments = parser.parse_args()
    if arguments.step == "count":
        return print_counts(count(arguments.work, arguments.baseline))
    meetings = [read_meeting(next(arguments.meetings.glob(f"*/{name}.json"))) for name in arguments.only]
    if arguments.step == "write":
        return write(arguments.work, meetings, arguments.system, arguments.command)
    for meeting in meetings:
        blind(arguments.work, meeting, arguments.keys)


if __name__ == "__main__":
    main()
