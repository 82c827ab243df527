"""summary.md: the minutes, each line with its time."""

from collections.abc import Sequence

from ...schemas.summary import SECTIONS, Item, Summary, Unverified
from ...schemas.transcript import Transcript
from ..text.printing import clock
from .doubts import LONG_DOUBT_MS
from .markdown import escape
from .people import Person, people, without_lone_label
from .transcript import Notice
from .wording import reason, wording

MOST_SHORT_DOUBTS = 3


class Minutes:
    def __init__(self, summary: Summary, transcript: Transcript) -> None:
        self.summary, self.transcript, self.words = summary, transcript, wording(summary.language)
        self._starts = {segment.id: segment.start_ms for segment in transcript.segments}
        self._has_times = any(segment.end_ms for segment in transcript.segments)

    def to_markdown(self, name: str) -> str:
        summary, words = self.summary, self.words
        blocks = [f"# {words['title']}: {escape(name)}"]
        if not self.transcript.segments and not self.transcript.gaps:
            return f"{blocks[0]}\n\n{words['no_speech']}\n"
        if names := [self.name_of(person) for person in people(without_lone_label(self.transcript))]:
            blocks.append(words["who"].format(escape(words["and"].join(names))))
        blocks += [f"> {escape(notice)}" for notice in self.notices()]
        if missing := self._missing():
            blocks += [f"## {words['gaps']}", "\n".join(f"- {line}" for line in missing)]
        for section in SECTIONS:
            blocks += [f"## {words[section]}", self.bullets(getattr(summary, section)) or words["none"]]
        if summary.unverified:
            blocks += [f"## {words['unverified']}", words["unverified_help"], self.bullets(summary.unverified)]
        return "\n\n".join(blocks) + "\n"

    def name_of(self, person: Person) -> str:
        return self.words["by_voice"].format(person.name) if person.named_by == "voice" else person.name

    def not_covered(self) -> tuple[list[Notice], int]:
        """Also how many short doubts are only counted, since they would bury the minutes."""
        doubts = self.transcript.doubts
        long = [doubt for doubt in doubts if doubt.length_ms >= LONG_DOUBT_MS]
        named = long if len(doubts) - len(long) > MOST_SHORT_DOUBTS else doubts
        found = [Notice("Gap", gap) for gap in self.transcript.gaps] + [Notice("Check", doubt) for doubt in named]
        return sorted(found, key=lambda notice: notice.start_ms), len(doubts) - len(named)

    def _missing(self) -> list[str]:
        named, more = self.not_covered()
        return [
            f"{clock(each.start_ms)}–{clock(each.stretch.end_ms)}: {escape(each.stretch.reason)}" for each in named
        ] + [self.words["short_doubts"].format(more)] * bool(more)

    def notices(self) -> list[str]:
        why = self.summary.fallback_reason
        return [self.words["fallback"].format(why)] * bool(why) + self.summary.notes

    def bullets(self, items: Sequence[Item]) -> str:
        return "\n".join(
            f"- {self.place(item)} · {escape(item.text)}" + (f" ({escape('; '.join(remarks))})" if remarks else "")
            for item in items
            for remarks in [self.remarks(item)]
        )

    def place(self, item: Item) -> str:
        if self._has_times and item.start_ms is not None:
            return clock(item.start_ms)
        return self._place_of(item.segment_ids[0]) if item.segment_ids else "–"

    def remarks(self, item: Item) -> list[str]:
        changed = ", ".join(f"{self._place_of(old.segment_ids[0])} “{old.text}”" for old in item.replaces)
        values = {"owner": item.owner, "due": item.due, "replaces": changed, "doubtful": item.doubtful}
        remarks = [self.words[name].format(value) for name, value in values.items() if value]
        return [*remarks, reason(item, self.summary.language)] if isinstance(item, Unverified) else remarks

    def _place_of(self, segment_id: int) -> str:
        """Plain text has no times, and its segments are numbered by their lines."""
        return clock(self._starts[segment_id]) if self._has_times else f"L{segment_id}"
