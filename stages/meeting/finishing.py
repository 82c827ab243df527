"""The last step to the minutes that are read: their title and dates, and the user's edits."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from ...schemas.correction import Correction
from ...schemas.edit import Edit
from ...schemas.language import split_language
from ...schemas.run import Source
from ...schemas.summary import Item, Summary
from ...schemas.transcript import Transcript
from ..minutes.write.titles import title_in_name
from ..minutes.write.translate import in_script
from ..replay.minutes import corrected_edit, corrected_text, edited
from ..text.deadlines import due_date


def of_recording(summary: Summary, source: Source, corrections: Sequence[Correction]) -> Summary:
    day = {"date": date.fromisoformat(source.recorded_at[:10]), "date_from": source.recorded_at_from}
    name = source.title or title_in_name(Path(source.path).stem)
    return finished(summary.model_copy(update=day), name and corrected_text(name, corrections))


def with_edits(
    summary: Summary, transcript: Transcript, edits: Sequence[Edit], corrections: Sequence[Correction]
) -> tuple[Summary, list[str]]:
    summary, notes = edited(summary, transcript, [corrected_edit(edit, corrections) for edit in edits])
    return finished(summary), notes


def finished(summary: Summary, title: str | None = None) -> Summary:
    def with_day(item: Item) -> Item:
        day = due_date(item.due, summary.date, split_language(summary.language)[0]) if item.due else None
        return item.model_copy(update={"due_date": day})

    summary = summary.model_copy(update={"title": title or summary.title}).with_items(with_day)
    return in_script(summary, summary.language) if summary.language else summary
