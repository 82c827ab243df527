"""Read the example meetings, whose format README.md gives. As a script it checks them, and counts what they hold."""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path

FOLDER = Path(__file__).with_name("meetings")
LINE = re.compile(r"([^:{}]+): ([^{}]+?)(?: \{((?:(?:[DAQdaq]\d+|P) ?)+)\})?")
ITEM = re.compile(r"([DAQ]\d+): ([^|]+?)((?: \| (?:subject|owner|due|date|replaced): [^|]+?)+)")


@dataclass(frozen=True)
class Said:
    speaker: str
    text: str
    tags: list[str]


@dataclass(frozen=True)
class Example:
    name: str
    language: str
    day: date
    title: str
    lines: list[Said]
    items: dict[str, dict[str, str]]
    """By tag, each with its fields and its `text`."""


def read_example(path: Path) -> Example:
    """Raises ValueError for a file that breaks the format."""
    head, talk, minutes = (part.strip().splitlines() for part in re.split(r"(?m)^---$", path.read_text("utf-8")))
    facts = dict(line.split(": ", 1) for line in head)
    lines = [Said(found[1], found[2], (found[3] or "").split()) for found in _matched(LINE, talk)]
    items = {
        found[1]: {"text": found[2]} | dict(field.split(": ", 1) for field in found[3].split(" | ")[1:])
        for found in _matched(ITEM, minutes)
    }
    if unknown := {tag.upper() for line in lines for tag in line.tags} - {"P", *items}:
        raise ValueError(f"no item has the tag {min(unknown)}")
    for tag, item in items.items():
        _check_item(tag, item, lines, set(items))
    return Example(path.stem, facts["language"], date.fromisoformat(facts["date"]), facts["title"], lines, items)


def _matched(pattern: re.Pattern[str], lines: list[str]) -> list[re.Match[str]]:
    if wrong := next((line for line in lines if not pattern.fullmatch(line)), None):
        raise ValueError(f"can't read {wrong!r}")
    return [found for line in lines if (found := pattern.fullmatch(line))]


def _check_item(tag: str, item: dict[str, str], lines: list[Said], replacements: set[str]) -> None:
    said = " ".join(line.text for line in lines if {tag, tag.lower()} & set(line.tags)).casefold()
    if not any(tag in line.tags for line in lines):
        raise ValueError(f"no line has the tag {tag}")
    if "subject" not in item or not any(word.strip().casefold() in said for word in item["subject"].split(",")):
        raise ValueError(f"the lines of {tag} don't hold its subject")
    if item.get("due", "").casefold() not in said:
        raise ValueError(f"the lines of {tag} don't hold {item['due']!r}")
    if "replaced" in item and item["replaced"] not in replacements:
        raise ValueError(f"{tag} is replaced by no item")
    if "date" in item:
        date.fromisoformat(item["date"])


def main() -> None:
    counts: dict[str, Counter[str]] = {}
    faults = []
    for path in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.txt"))):
        try:
            example = read_example(path)
        except (ValueError, KeyError) as error:
            faults.append(f"{path}: {error}")
            continue
        own = counts.setdefault(example.language, Counter())
        own.update(meetings=1, lines=len(example.lines))
        own.update(tag[0] for tag in example.items)
    for language, own in sorted(counts.items()):
        print(language, dict(own))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
