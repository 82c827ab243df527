"""Edit the minutes: add, strike, reword, move or tick an item, or set the title, the date or the series."""

import datetime
from dataclasses import replace
from typing import Literal

from ....schemas.errors import FieldError, NightscribeError, UsageError
from ....schemas.log import Edit
from ....schemas.message import Message
from ....schemas.summary import NOTES, POSSIBLE, USER_NOTES, Summary
from ....schemas.transcript import Transcript
from ...export.wording import minutes_locale, section_titles, translator
from ...replay.places import place_of
from ...replay.replay import OUTDATED, Result
from ...text.dates.periods import read_day
from ...text.printing import one_line
from ...text.words import join_texts
from .change import Change, Context
from .selection import Selected, selected_segments, selected_texts
from .typed import typed_due, typed_line

FOR_AN_ITEM = {"text", "section", "owner", "due"}


class EditMinutes(Change):
    kind: Literal["edit"] = "edit"
    item: int | None = None
    """Without one, a text is a new item."""
    strikes: bool = False
    text: str | None = None
    section: str | None = None
    owner: str | None = None
    due: str | None = None
    after: int | None = None
    selection: list[Selected] | None = None
    """The words that a new item rests on."""
    title: str | None = None
    date: str | None = None
    series: str | None = None

    def applied(self, result: Result, context: Context) -> Result:
        summary, typed = minutes_of(result), self._typed()
        of_item = typed.keys() & FOR_AN_ITEM
        if "section" in typed:
            typed["section"] = _section(typed["section"], summary)
        facts = {"item": self.item, "strikes": self.strikes, "after": self.after, "date": self._day()}
        if self.item is not None:
            if all(item.id != self.item for item in summary.items):
                raise UsageError(
                    Message("There is no item {}, or it was struck. `nightscribe edit MEETING` lists them.", self.item)
                )
            if self.strikes == bool(of_item or self.after is not None):
                raise UsageError(
                    f"For item {self.item}, give --strike, or any of --text, --owner, --due and --section."
                )
        elif of_item >= {"text", "section"} and not self.strikes:
            facts |= {"item": (summary.last_item_id or 0) + 1, "adds": True}
            facts |= self._citation(typed["text"], result.edition.transcript)
        elif self.strikes or of_item or not (self.title or self.date or self.series is not None):
            raise UsageError("Give an item's number, or add one with both --section and --text.")
        return replace(result, log=[*result.log, Edit.model_validate(typed | facts)])

    def _typed(self) -> dict[str, str]:
        given = self.model_dump(include={*FOR_AN_ITEM, "title", "series"}, exclude_none=True)
        typed = {name: typed_due(value) if name == "due" else typed_line(value, name) for name, value in given.items()}
        if typed.get("text") == "":
            raise FieldError(Message("An item needs some words. To take it out, strike it."), "text")
        if typed.get("title") == "":
            raise FieldError(Message("A title needs some words."), "title")
        return typed

    def _day(self) -> datetime.date | None:
        return None if self.date is None else read_day(self.date)

    def _citation(self, text: str, transcript: Transcript) -> dict[str, object]:
        """Words that the user left as they were said are a quotation."""
        if not self.selection:
            return {}
        said = one_line(join_texts(selected_texts(self.selection, transcript)))
        return {"places": list(map(place_of, selected_segments(self.selection, transcript))), "quotes": text == said}


class Tick(Change):
    item: int
    done: bool

    def applied(self, result: Result, context: Context) -> Result:
        action = next((item for item in minutes_of(result).actions if item.id == self.item), None)
        if action is None:
            raise UsageError(
                Message("That action is no longer in its minutes. `nightscribe actions --all` lists those that are.")
            )
        context.done.append(f"{'Done' if self.done else 'Open again'}: {action.text}")
        if action.done == self.done:
            return result
        return replace(result, log=[*result.log, Edit(item=self.item, done=self.done)])


def sections_of(summary: Summary) -> dict[str, str]:
    """The sections that an item can be put in, with their titles."""
    titles = section_titles(translator(minutes_locale(summary.language)))
    shown = [each for each in summary.headings if each.name != POSSIBLE and not each.hidden]
    sections = {each.name: each.title or titles[each.name] for each in shown}
    if summary.topics and "topics" in sections:
        sections[NOTES] = titles[NOTES]
    return sections | {USER_NOTES: titles[USER_NOTES]}


def minutes_of(result: Result) -> Summary:
    if result.written and result.written.is_outdated:
        raise NightscribeError(OUTDATED)
    if result.edition.summary is None:
        raise NightscribeError(Message("This meeting has no minutes. `nightscribe summarize` on it makes them."))
    return result.edition.summary


def _section(typed: str, summary: Summary) -> str:
    names = [name for name in summary.lists if name != POSSIBLE]
    known = {"note": NOTES, "notes": NOTES}  # A section of the template's may have that title too, and then it wins.
    known |= {name.casefold(): name for name in names} | {name.casefold().removesuffix("s"): name for name in names}
    known |= {title.casefold(): name for name, title in sections_of(summary).items()}
    if typed.casefold() not in known:
        raise UsageError(Message("There is no section {}. Choose one of {}.", repr(typed), ", ".join(names)))
    return known[typed.casefold()]
