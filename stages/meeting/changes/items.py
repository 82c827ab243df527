"""Edit the minutes: add, strike, reword or tick an item, or set the title, the date or the series."""

from dataclasses import replace
from typing import Literal

from ....schemas.errors import NightscribeError, UsageError
from ....schemas.log import Edit
from ....schemas.summary import NOTES, POSSIBLE, USER_NOTES, Summary
from ...export.wording import minutes_locale, section_titles, translator
from ...replay.replay import OUTDATED, Result
from ...text.dates.periods import read_day
from ...text.printing import one_line
from .change import Change, Context

LONGEST_TEXT = 2000


class EditMinutes(Change):
    kind: Literal["edit"] = "edit"
    item: int | None = None
    """Without one, a text is a new item."""
    strikes: bool = False
    text: str | None = None
    section: str | None = None
    owner: str | None = None
    due: str | None = None
    title: str | None = None
    date: str | None = None
    series: str | None = None

    def applied(self, result: Result, context: Context) -> Result:
        summary, typed = minutes_of(result), self._typed()
        of_item = typed.keys() - {"title", "series"}
        if "section" in typed:
            typed["section"] = _section(typed["section"], summary)
        facts = {"item": self.item, "strikes": self.strikes, "date": None if self.date is None else read_day(self.date)}
        if self.item is not None:
            if all(item.id != self.item for item in summary.items):
                raise UsageError(
                    f"There is no item {self.item}, or it was struck. `nightscribe edit MEETING` lists them."
                )
            if self.strikes == bool(of_item):
                raise UsageError(
                    f"For item {self.item}, give --strike, or any of --text, --owner, --due and --section."
                )
        elif of_item >= {"text", "section"} and not self.strikes:
            facts |= {"item": (summary.last_item_id or 0) + 1, "adds": True}
        elif self.strikes or of_item or not (self.title or self.date or self.series is not None):
            raise UsageError("Give an item's number, or add one with both --section and --text.")
        return replace(result, log=[*result.log, Edit.model_validate(typed | facts)])

    def _typed(self) -> dict[str, str]:
        given = self.model_dump(include={"text", "section", "owner", "due", "title", "series"}, exclude_none=True)
        typed = {name: one_line(value) for name, value in given.items()}
        for name, value in typed.items():
            if len(value) > LONGEST_TEXT or not (value or name in ("owner", "due", "series")):
                raise UsageError(f"--{name} needs between 1 and {LONGEST_TEXT} characters.")
        return typed


class Tick(Change):
    item: int
    done: bool

    def applied(self, result: Result, context: Context) -> Result:
        action = next((item for item in minutes_of(result).actions if item.id == self.item), None)
        if action is None:
            raise UsageError(
                "That action is no longer in its minutes. `nightscribe actions --all` lists those that are."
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
        raise NightscribeError("This meeting has no minutes. `nightscribe summarize` on it makes them.")
    return result.edition.summary


def _section(typed: str, summary: Summary) -> str:
    names = [name for name in summary.lists if name != POSSIBLE]
    known = {"note": NOTES, "notes": NOTES}  # A section of the template's may have that title too, and then it wins.
    known |= {name.casefold(): name for name in names} | {name.casefold().removesuffix("s"): name for name in names}
    known |= {title.casefold(): name for name, title in sections_of(summary).items()}
    if typed.casefold() not in known:
        raise UsageError(f"There is no section {typed!r}. Choose one of {', '.join(names)}.")
    return known[typed.casefold()]
