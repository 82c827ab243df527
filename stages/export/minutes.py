"""The minutes as a reader gets them: their sections in order, and each line with its owner, due date and time."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...schemas.run import Run
from ...schemas.summary import FAULTS, POSSIBLE, USER_NOTES, Item, Possible, Summary, Topic, Unverified
from ...schemas.transcript import Transcript
from ..text.printing import short_clock
from ..text.words import join_texts
from .document import Document, Entry, Part
from .doubts import LONG_DOUBT_MS, with_marks
from .people import Person, people, without_lone_label
from .transcript import Notice, blocks, doubted
from .wording import minutes_locale, section_titles, translator, why_in_doubt

MOST_SHORT_DOUBTS = 3


@dataclass(frozen=True)
class Shown:
    name: str
    """A section, or the title of one of the template's own."""
    title: str
    items: list[Item]

    @property
    def in_reading_order(self) -> list[Item]:
        """With each topic's notes after it."""
        return [each for item in self.items for each in (item, *(item.notes if isinstance(item, Topic) else ()))]


def held_at(run: Run, summary: Summary | None) -> str:
    """The recording's time, or the day that the user gave."""
    return str(summary.date) if summary and summary.date_from == "user" else run.source.recorded_at


class Minutes:
    def __init__(self, summary: Summary, transcript: Transcript, locale: str | None = None) -> None:
        self.summary, self.transcript, self.locale = summary, transcript, locale or minutes_locale(summary.language)
        self._ = translator(self.locale)
        self._starts = {segment.id: segment.start_ms for segment in transcript.segments}
        self._estimated = {segment.start_ms for segment in transcript.segments if segment.has_estimated_time}
        self._end_ms = max((segment.end_ms for segment in transcript.segments), default=0)

    @property
    def title(self) -> str:
        return self.summary.title or self._("Minutes")

    def document(self) -> Document:
        """For the user: with each line's time, all that is to be checked, and how the minutes were made."""
        parts = [part for shown in self.own_sections() for part in self._parts(shown, self.entry)]
        if missing := self._missing():
            parts.append(Part(self._("Not covered by these minutes"), missing))
        return Document(self.title, self.locale.replace("_", "-"), self.facts(), self.warnings() + self.notes(), parts)

    def to_send(self, with_transcript: bool = False) -> Document:
        """The minutes alone, without what is unsure. Only audio that was not transcribed at all is still named."""
        sure = [shown for shown in self.sections() if shown.name != POSSIBLE]
        parts = [part for shown in sure for part in self._parts(shown, self.bare_entry)]
        parts += self._gaps()
        if with_transcript:
            parts.append(Part(self._("Transcript"), self._paragraphs(), is_list=False))
        return Document(self.title, self.locale.replace("_", "-"), self.facts(is_to_send=True), [], parts)

    def facts(self, is_to_send: bool = False) -> list[str]:
        """The day and the length, and then who spoke."""
        from babel.dates import format_date
        from babel.units import format_unit

        summary, _, locale = self.summary, self._, self.locale
        day = summary.date and format_date(summary.date, "full", locale)
        if day and summary.date_from == "modification time" and not is_to_send:
            day = _("{} (the file's date)").format(day)
        minutes = max(1, round((self.transcript.duration_ms or self._end_ms) / 60_000))
        has_length = self._end_ms and self.transcript.has_real_times
        length = format_unit(minutes, "duration-minute", "long", locale=locale) if has_length else None
        present = people(without_lone_label(self.transcript))
        names = _(", ").join(person.name if is_to_send else self.name_of(person) for person in present)
        return list(filter(None, [" · ".join(filter(None, [day, length])), names and _("Who spoke: {}").format(names)]))

    def sections(self) -> list[Shown]:
        """The sections in reading order, without hidden and empty ones."""
        lists = self.summary.lists
        return [
            Shown(heading.name, heading.title or section_titles(self._)[heading.name], lists[heading.name])
            for heading in self.summary.headings
            if lists[heading.name] and not heading.hidden
        ]

    def own_sections(self) -> list[Shown]:
        """For the user, whose notes are not sent on."""
        notes = Shown(USER_NOTES, section_titles(self._)[USER_NOTES], self.summary.user_notes)
        return [*self.sections(), notes] if notes.items else self.sections()

    def to_keep(self) -> Document:
        """For the user's own collection: what is sent, with their notes, and a box to tick before each action."""
        parts = []
        for shown in self.own_sections():
            if shown.name == "actions":
                boxes = [replace(self.bare_entry(item), aside="", is_done=item.done) for item in shown.items]
                parts.append(Part(shown.title, boxes))
            elif shown.name != POSSIBLE:
                parts += self._parts(shown, self.bare_entry)
        return replace(self.to_send(), parts=parts + self._gaps())

    def _gaps(self) -> list[Part]:
        gaps = [self._notice(Notice("Gap", gap)) for gap in self.transcript.gaps]
        return [Part(self._("Not covered by these minutes"), gaps)] if gaps else []

    def _parts(self, shown: Shown, entry: Callable[[Item], Entry]) -> list[Part]:
        """Topics of release 0.2.0 and before have no notes, and are a list."""
        if shown.name == "topics" and shown.items != shown.in_reading_order:
            headings = [(str(entry(topic)), topic.notes) for topic in self.summary.topics]
            return [Part(shown.title, []), *(Part(text, list(map(entry, notes)), level=2) for text, notes in headings)]
        introduction = self._("These may have been meant. Please confirm.") if shown.name == POSSIBLE else ""
        return [Part(shown.title, list(map(entry, shown.items)), introduction)]

    def entry(self, item: Item) -> Entry:
        aside = self._("; ").join(filter(None, [self.place(item), *self.remarks(item)]))
        return replace(self.bare_entry(item), aside=aside and self._(" ({})").format(aside).strip())

    def bare_entry(self, item: Item) -> Entry:
        _ = self._
        leads = [self.kind(item.section) if isinstance(item, Possible) else None, item.owner]
        lead = " · ".join(filter(None, leads))
        text = _("“{}”").format(item.text) if item.is_quotation else item.text
        done = _(" ({})").format(_("done")).strip() if item.done else ""
        return Entry(text, lead and lead + _(": ").strip(), self.due(item), done)

    def kind(self, section: str) -> str:
        """What one item of a section is called."""
        return {"decisions": self._("Decision"), "actions": self._("Action"), "questions": self._("Question")}[section]

    def due(self, item: Item) -> str:
        from babel.dates import format_skeleton

        if not item.due:
            return ""
        day = item.due_date and format_skeleton("yMMMEd", item.due_date, locale=self.locale)
        is_plain = not day or item.due == str(item.due_date)
        return self._("Due: {}").format((day or item.due) if is_plain else item.due + self._(" ({})").format(day))

    def name_of(self, person: Person) -> str:
        return self._("{} (recognised by voice)").format(person.name) if person.named_by == "voice" else person.name

    def not_covered(self) -> tuple[list[Notice], int]:
        """Returns the gaps and doubts to name, and how many short doubts are only counted, since they are many."""
        doubts = self.transcript.doubts
        long = [doubt for doubt in doubts if doubt.length_ms >= LONG_DOUBT_MS]
        named = long if len(doubts) - len(long) > MOST_SHORT_DOUBTS else doubts
        found = [Notice("Gap", gap) for gap in self.transcript.gaps] + [Notice("Check", doubt) for doubt in named]
        return sorted(found, key=lambda notice: notice.start_ms), len(doubts) - len(named)

    def warnings(self) -> list[str]:
        summary, transcript, found = self.summary, self.transcript, []
        if not transcript.segments:
            return [] if transcript.gaps else [self._("No speech was found in this recording.")]
        if summary.picked_by == "phrases":
            found.append(self._("These minutes were picked by cue phrases alone, and miss most decisions and actions."))
        if not (summary.decisions or summary.actions or summary.possible):
            found.append(self._("No decisions or actions were found."))
        if any((self.place(item) or "").startswith("~") for item in summary.items):
            found.append(self._("A time with ~ is an estimate, since the transcript gave none."))
        return found

    def notes(self) -> list[str]:
        _, notes = self._, list(map(self._, self.summary.notes))
        if why := self.summary.fallback_reason:
            notes.insert(
                0, _("The built-in summarizer wrote these minutes, because the model failed: {}").format(_(why))
            )
        return notes

    def start_of(self, item: Item) -> int:
        """Where its player starts: at a topic's beginning, or at the first words that it cites."""
        starts = [self._starts[number] for number in item.segment_ids if number in self._starts]
        return min(starts, default=0) if item.start_ms is None else item.start_ms

    def clock(self, start_ms: int) -> str:
        return short_clock(start_ms, start_ms in self._estimated)

    def place(self, item: Item) -> str | None:
        if self._end_ms and (item.segment_ids or item.start_ms is not None):
            return self.clock(self.start_of(item))
        return self._place_of(item.segment_ids[0]) if item.segment_ids else None

    def remarks(self, item: Item) -> list[str]:
        """What a decision replaced is named only by its time, so that no reader takes it for a decision."""
        _, changed_at = self._, item.changed_at if isinstance(item, Possible) else None
        values = {
            _("replaces what was settled at {}"): ", ".join(
                self._place_of(old.segment_ids[0]) for old in item.replaces
            ),
            _("perhaps changed at {}"): changed_at is not None and self._place_of(changed_at),
            _("check the recording"): item.doubtful and not (isinstance(item, Topic) and item.notes),
            _("edited by hand"): item.by_user and item not in self.summary.user_notes,
            _("done"): item.done,
        }
        remarks = [text.format(value) for text, value in values.items() if value]
        if isinstance(item, Unverified):
            remarks.append(_(": ").join(filter(None, [_(FAULTS[item.fault]), item.detail])))
        return remarks

    def _missing(self) -> list[Entry]:
        named, more = self.not_covered()
        found = [replace(self._notice(each), text=why_in_doubt(each.stretch, self._)) for each in named]
        if more:
            text = self._("A few words may be missing in {} short places, which the transcript marks.")
            found.append(Entry(text.format(more)))
        return found

    def _notice(self, notice: Notice) -> Entry:
        times = f"{short_clock(notice.start_ms)}–{short_clock(notice.stretch.end_ms)}{self._(': ').strip()}"
        return Entry(
            self._("could not be transcribed") if notice.kind == "Gap" else self._("words may be missing"), times
        )

    def _paragraphs(self) -> list[Entry]:
        return [
            self._notice(block)
            if isinstance(block, Notice)
            else Entry(
                join_texts(doubted(each.text, each.is_doubtful) for each in block.segments),
                doubted(f"{self.clock(block.start_ms)} {block.speaker or ''}".strip(), block.has_uncertain_speaker),
            )
            for block in blocks(with_marks(without_lone_label(self.transcript), self._))
        ]

    def _place_of(self, segment_id: int) -> str:
        """Plain text has no times, and its segments are numbered by their lines."""
        return self.clock(self._starts.get(segment_id, 0)) if self._end_ms else f"L{segment_id}"
