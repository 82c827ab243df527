"""A brief, laid out for its reader."""

from itertools import groupby

from ...export.document import Document, Entry, Part
from ...export.wording import Translate, page_locale, translator
from ...text.printing import short_clock
from .actions import Action, Mention
from .brief import Brief, Said

LONGEST_QUOTE = 240


def to_document(brief: Brief, language: str | None = None, has_ids: bool = True) -> Document:
    """A command needs an action's id to tick it, and a page does not."""
    locale = page_locale(language or brief.language)
    _ = translator(locale)
    changed = [
        Entry(
            _words(each.now, _),
            aside=f"{_source(each.now)} {_('Before:')} {_words(each.before, _)} {_source(each.before)}",
            link=each.now.link,
        )
        for each in brief.changed
    ]
    changed += [
        Entry(
            action.text,
            f"{action.owner}{_(': ').strip()}" if action.owner else "",
            aside=mention_in_words(each, _),
            link=each.link,
        )
        for action in brief.actions
        for each in action.later
        if each.state == "moved" and (each.recorded_at or "")[:10] == brief.last_date
    ]
    parts = [
        Part(_("Decided last"), _entries(brief.decisions, _) or [Entry(_("No decisions were found."))]),
        Part(_("What changed"), changed),
        Part(_("Open actions"), [] if brief.actions else [Entry(_("There are no open actions."))]),
        *(
            Part(owner or _("No owner"), [_action(each, _, has_ids) for each in own], level=2)
            for owner, own in groupby(brief.actions, lambda action: action.owner)
        ),
        Part(_("Open questions"), _entries(brief.questions, _)),
        Part(_("Discussed last time"), [_topic(each, _) for each in brief.topics]),
        Part(_("Your notes"), [Entry(each.text) for each in brief.notes]),
    ]
    facts = _("Meetings so far: {count}. The last was {title}, on {date}.")
    return Document(
        _("Brief: {}").format(brief.series),
        locale.replace("_", "-"),
        [facts.format(count=brief.meetings, title=brief.last_meeting, date=brief.last_date)],
        parts=[part for part in parts if part.entries or part.title == _("Open actions")],
    )


def mention_in_words(mention: Mention, _: Translate) -> str:
    labels = {"done": _("Done?"), "moved": _("Put off?"), "worked": _("Worked on?"), "again": _("Promised again.")}
    state = labels[mention.state]
    place = f"{(mention.recorded_at or '')[:10]}, {short_clock(mention.start_ms, mention.is_time_estimated)}"
    words = _shortened(mention.text)
    return f"{state} {mention.speaker + _(': ') if mention.speaker else ''}{_('“{}”').format(words)} ({place})"


def _action(action: Action, _: Translate, has_id: bool) -> Entry:
    due = action.due_date or action.due
    place = [(action.recorded_at or "")[:10], action.title, short_clock(action.start_ms, action.is_time_estimated)]
    facts = [_("{} days old").format(action.age_days), ", ".join(filter(None, place)), action.id if has_id else None]
    aside = " ".join([f"({'; '.join(filter(None, facts))})", *(mention_in_words(each, _) for each in action.later)])
    tail = (_("Overdue: {}") if action.overdue else _("Due: {}")).format(due) if due else ""
    return Entry(action.text, tail=tail, aside=aside, link=action.link)


def _topic(topic: Said, _: Translate) -> Entry:
    """Its first note says more than a heading can."""
    if not topic.notes:
        return Entry(topic.text, aside=f"({topic.time})", link=topic.link)
    return Entry(_shortened(topic.notes[0]), topic.text + _(": ").strip(), aside=f"({topic.time})", link=topic.link)


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE].rstrip()}…"


def _entries(items: list[Said], _: Translate) -> list[Entry]:
    return [
        Entry(
            _words(each, _),
            _("Possibly") + _(": ").strip() if each.is_unsure else "",
            aside=_source(each),
            link=each.link,
        )
        for each in items
    ]


def _words(said: Said, _: Translate) -> str:
    return _("“{}”").format(said.text) if said.is_quotation else said.text


def _source(said: Said) -> str:
    return f"({', '.join(filter(None, [said.date, said.meeting, said.time]))})"
