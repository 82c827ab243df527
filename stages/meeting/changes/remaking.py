"""The changes that write the minutes again. Ids and edits stay with the items that are found again."""

from dataclasses import replace

from ....schemas.errors import UsageError
from ....schemas.message import Message
from ....schemas.run import SummaryReport
from ....schemas.settings import MOST_SPEAKERS, read_speakers
from ...minutes.summarize import make_minutes
from ...replay.renewing import renewed
from ...replay.replay import Result
from .change import Change, Context


class _Remaking(Change):
    @property
    def writes_minutes(self) -> bool:
        return True


class Rewrite(_Remaking):
    def applied(self, result: Result, context: Context) -> Result:
        return _rewritten(result, result, context)


class Mend(_Remaking):
    """Writes all files again. The minutes are only written again if they had failed."""

    def applied(self, result: Result, context: Context) -> Result:
        if result.written and not (result.run.summary.error or result.run.summary.fallback_reason):
            context.done.append("The files were written again.")
            return replace(result)  # A copy, since the very same result would not be published.
        mended = _rewritten(result, result, context)
        why = mended.run.summary.fallback_reason
        context.done.append(
            Message("The minutes are still the built-in ones ({})", why) if why else "The minutes were written again."
        )
        return mended


class Recount(_Remaking):
    """Tells the voices apart again. That cuts the segments anew, so the minutes are written again too."""

    count: str | None
    """A number or "auto". None is whatever its run was given."""

    def applied(self, result: Result, context: Context) -> Result:
        from ..voices import with_voices_heard_again  # Imports scipy and onnxruntime.

        count = _read_count(self.count) if self.count is not None else result.run.voices and result.run.voices.count
        recounted = with_voices_heard_again(result, count, context)
        if count and (found := len(recounted.heard.speakers)) != count:
            context.say(
                f"The voices number {found}, not {count}: each track keeps one, and a voice needs its own words."
            )
        context.done.append("Its voices were told apart.")
        return _rewritten(recounted, result, context)


def _rewritten(now: Result, earlier: Result, context: Context) -> Result:
    run, now = now.run, replace(now, written=None)
    # The script that its run was asked for still holds.
    language = context.settings.language or run.settings.get("language")
    settings = context.settings.model_copy(update={"language": language})
    summary = make_minutes(now.edition.transcript, settings, context.say)
    if run.summary.backend not in (None, "builtin") and summary.backend == "builtin" and not summary.fallback_reason:
        context.say(f"The minutes were by {run.summary.backend}, and are now built in, as the settings say.")
    written, notes = renewed(summary, now, earlier, run.source)
    for note in notes:
        context.say(note)
    return replace(now, written=written, run=run.model_copy(update={"summary": SummaryReport.on(summary)}))


def _read_count(typed: str) -> int | None:
    try:
        asked = read_speakers(typed)
    except ValueError:
        asked = "off"
    if asked == "off":
        raise UsageError(f"Write --count as auto or a number from 1 to {MOST_SPEAKERS}, not {typed!r}.")
    return None if asked == "auto" else asked
