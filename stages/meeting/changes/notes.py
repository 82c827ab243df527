"""Add the user's own notes to a meeting. Those of an agenda also name its topics."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ....schemas.errors import UsageError
from ....schemas.log import Edit
from ....schemas.message import Message
from ....schemas.summary import USER_NOTES, Summary
from ....schemas.transcript import Transcript
from ...replay.replay import Result, as_one_change
from ...store.notes import checked_text
from ...text.printing import Say
from ...text.terms import length_in_words, terms
from .change import Change, Context
from .items import minutes_of

AGENDA = re.compile(r"(?i)agenda|tagesordnung|ordre du jour|orden del d[ií]a|[议議][程题題]")
BULLET = re.compile(r"^(?:#{1,6} |[-*+•·] ?(?:\[[ xX]\] )?|\(?\d{1,2}[.)、）](?!\d) ?|[一二三四五六七八九十]+、)")
# "Budget (Ann, 10 min)" and "10:15 Budget" are both the topic Budget.
BESIDE_SUBJECT = re.compile(r"\s*[(（][^()（）]*[)）]$|^\d\d?:\d\d(?: ?[-–] ?\d\d?:\d\d)?\s*|\s*[-–,] \d+ ?min\w*$")
MOST_LINES, LONGEST_POINT_WORDS = 200, 12
# A point of the agenda is a topic's if this share of its words is said there, and is said there most.
SAID_AT_LEAST = 0.5


class AddNotes(Change):
    text: str
    file_name: str = ""

    def applied(self, result: Result, context: Context) -> Result:
        noted = with_notes(self.text, result, self.file_name, context.done.append)
        if noted is result:
            context.done.append(Message("The meeting has that note already."))
        return noted


class ChangeNote(Change):
    item: int
    text: str | None
    """None forgets it: unlike a strike, that leaves nothing in the log."""

    def applied(self, result: Result, context: Context) -> Result:
        if all(each.id != self.item for each in minutes_of(result).user_notes):
            raise UsageError(Message("That meeting has no such note. `nightscribe note` lists them with their ids."))
        if self.text is not None:
            return replace(result, log=[*result.log, Edit(item=self.item, text=checked_text(self.text))])
        edits = [step for step in result.log if isinstance(step, Edit)]
        own, topics = (
            [each for each in edits if each.item == self.item],
            {each.id for each in minutes_of(result).topics},
        )
        # A topic that it named gets its earlier heading back.
        words = " ".join(each.text or "" for each in own)
        own += [
            each
            for each in edits
            if each.item in topics and each.text and any(part in words for part in each.text.split("; "))
        ]
        return replace(result, log=[step for step in result.log if step not in own])

    @property
    def erases(self) -> bool:
        return self.text is None


def with_notes(text: str, result: Result, name: str, say: Say) -> Result:
    """Each line becomes a note, unless it is one already. name is that of their file."""
    summary, lines = minutes_of(result), [line for each in text.splitlines() if (line := BULLET.sub("", each.strip()))]
    lines = [checked_text(line) for line in lines if re.search(r"\w", line)]
    if not 0 < len(lines) <= MOST_LINES:
        raise UsageError(Message("Notes need between 1 and {} lines with words.", MOST_LINES))
    known = {each.text for each in summary.user_notes}
    if name:  # A file that is saved again must not bring back what was struck or reworded.
        known |= {step.text or "" for step in result.log if isinstance(step, Edit) and step.section == USER_NOTES}
    new = [line for line in dict.fromkeys(lines) if line not in known]
    ids = range((summary.last_item_id or 0) + 1, (summary.last_item_id or 0) + 1 + len(new))
    steps = [Edit(item=number, adds=True, section=USER_NOTES, text=line) for number, line in zip(ids, new, strict=True)]
    points = [point for point in _points_of_agenda(text, name) if any(point in line for line in new)]
    for naming in _naming_topics(points, summary, result.edition.transcript):
        steps.append(naming)
        say(Message("The agenda names a topic “{}”, also in what you send.", naming.text))
    return replace(result, log=[*result.log, *as_one_change(steps)]) if steps else result


def _points_of_agenda(text: str, name: str) -> list[str]:
    """The lines under the heading "Agenda", or those of a file with that name."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    heading = next((at for at, line in enumerate(lines) if AGENDA.match(BULLET.sub("", line).strip("* "))), None)
    if heading is None and not AGENDA.search(name):
        return []
    points = []
    if heading is not None:
        points = re.split(r"[,;，；、]", re.split("[:：]", f"{lines[heading]}:")[1])
        lines = lines[heading + 1 :]
    is_item = [bool(BULLET.match(line)) and not line.startswith("#") for line in lines]
    if any(is_item) and not any(points):  # It is the first list. What follows may be private, and headings are sent on.
        first = is_item.index(True)
        listed = lines[first : first + [*is_item[first:], False].index(False)]
    else:
        listed = (
            []
            if any(points)
            else list(takewhile(lambda line: not line.startswith("#") and line[-1] not in ":：", lines))
        )
    subjects = (BESIDE_SUBJECT.sub("", BULLET.sub("", line.strip())) for line in [*points, *listed])
    return [each for each in subjects if 0 < length_in_words(each) <= LONGEST_POINT_WORDS]


def _naming_topics(points: Sequence[str], summary: Summary, transcript: Transcript) -> list[Edit]:
    """A topic in which several points were discussed gets them all. One that the user has named stays."""
    topics = [topic for topic in summary.topics if topic.segment_ids]
    said: list[list[str]] = [[] for _ in topics]
    for segment in transcript.spoken if topics else []:
        begun = [at for at, topic in enumerate(topics) if topic.segment_ids[0] <= segment.id]
        said[max(begun, default=0)] += terms(segment.text)
    names: dict[int, list[str]] = {}
    for point in points if topics else []:
        wanted = set(terms(point))
        counts = [[words.count(term) for term in wanted] for words in said]
        best = max(range(len(topics)), key=lambda at: sum(count**0.5 for count in counts[at]))
        if wanted and sum(map(bool, counts[best])) >= SAID_AT_LEAST * len(wanted):
            names.setdefault(best, []).append(point)
    return [
        Edit(item=topics[at].id, text="; ".join(own)) for at, own in sorted(names.items()) if not topics[at].by_user
    ]
