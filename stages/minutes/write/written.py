"""Minutes that a model words and code checks. A line that fails twice is left out."""

from dataclasses import replace

from ....schemas.message import Message
from ....schemas.summary import Item, Kind, Summary
from ...models.chat.asking import Asker
from ...text.fillers import LISTENING
from ..check.check import Checker, Claim
from ..pick.draft import Draft, with_few_possible
from ..pick.picks import Pick
from . import prompts
from .builtin import MOST_CITATIONS, lists_of, pick_item
from .checked import CheckedModel
from .notes import as_turns, titles, written_overview, written_topics

EARLIER_LINES, EARLIER_REACH, JUDGED_REACH = 3, 8, 4
# A model that fails this often before its first good line does not know the language.
MOST_FIRST_FAILURES = 8
NO_NOTES = Message('No note on a topic passed the check. With summarizer = "builtin" they are quoted.')
NAMES: dict[Kind, str] = {"decisions": "decision", "actions": "task"}


class Writer:
    def __init__(self, asker: Asker, draft: Draft, language: str | None) -> None:
        self.model, self._draft, self._lines = CheckedModel(asker, language), draft, draft.lines
        self._checker = Checker(draft.lines, self.model.code, draft.picker)

    def write(self) -> Summary:
        server = self.model.asker.server
        self.model.asker.say(f"{server.model} writes the minutes")
        items = self._items()
        self.model.give_up_if_all_failed(after=MOST_FIRST_FAILURES)
        topics = written_topics(self._draft, self.model, [item for pick, item in items if pick.is_sure])
        self.model.give_up_if_all_failed()
        notes = [note for topic in topics for note in topic.notes]
        has_topics = len(topics) > 1
        overview = written_overview(self._draft, self.model, topics) if has_topics else notes
        gist = [*overview, *(item for pick, item in items if pick.is_sure and pick.kind == "decisions")]
        title = titles(self.model, [gist])[0] if gist else None
        summary = Summary(
            backend=server.backend,
            model=server.model,
            picked_by="vectors" if self._draft.picker else "phrases",
            title=title.text if title else None,
            overview=overview,
            topics=topics if has_topics else [],
            notes=[NO_NOTES] if len(self._draft.topics) > 1 and not notes else [],
        )
        return summary.model_copy(update=lists_of(items, self._lines))

    def section(self, wanted: str) -> list[Item]:
        """Writes the items of a section that the user's template asks for."""
        usable = [index for index in range(len(self._lines)) if index not in self._draft.void]
        texts, found = [self._lines[index].with_speaker for index in usable], {}
        for group, reply in self.model.asker.ask_in_groups(prompts.finding(wanted, self.model.language), texts):
            for finding in reply.items:
                cited = [usable[group[number - 1]] for number in finding.lines if 1 <= number <= len(group)]
                claim = Claim("overview", self.model.in_script(finding.text), tuple(cited))
                if item := self.model.checked(claim, self._checker):
                    found.setdefault(item.segment_ids[0], item)
        return [found[number] for number in sorted(found)]

    def _items(self) -> list[tuple[Pick, Item]]:
        """An item is sure only if the picker is sure of it, the model agrees, and its wording passes."""
        picks = with_few_possible(self._draft.picks)
        agreed, worded = self._agreed(picks), self._worded(picks, with_earlier=True)
        worded |= self._worded([pick for pick in picks if pick not in worded], with_earlier=False)
        items = []
        for pick in picks:
            item, is_picked = worded.get(pick), pick.is_sure or pick.doubted_at is not None
            if item and pick.is_sure and pick in agreed:
                items.append((pick, item))
            elif is_picked or (item and pick in agreed):
                # The user can still confirm one that the model could not word.
                items.append((replace(pick, is_sure=False), item or pick_item(pick, self._lines)))
        return items

    def _agreed(self, picks: list[Pick]) -> set[Pick]:
        """Those that the model too takes for what the picker does. It is not asked about open questions."""
        judged = [pick for pick in picks if pick.kind in NAMES]
        replies = self.model.asker.ask_all(prompts.judging(), [self._to_judge(pick) for pick in judged])
        # A task that was just settled is as much a decision, so only "other" objects.
        denied = {
            pick for pick, reply in zip(judged, replies, strict=True) if not reply or reply.kind not in NAMES.values()
        }
        return set(picks) - denied

    def _to_judge(self, pick: Pick) -> str:
        before = [self._lines[index] for index in self._before(pick.anchor, JUDGED_REACH)]
        lead = [line for line in before if not LISTENING.fullmatch(line.text)][-2:]
        line, reply = pick.clause or self._lines[pick.anchor], self._lines[pick.anchor + 1 : pick.anchor + 2]
        return "\n".join(filter(None, [as_turns(lead), f"Line: {line.tidy}", as_turns(reply)]))

    def _worded(self, picks: list[Pick], with_earlier: bool) -> dict[Pick, Item]:
        """The items of those whose wording passes the check."""
        found = {}
        for kind in dict.fromkeys(pick.kind for pick in picks):
            own = {pick: self._earlier(pick) if with_earlier else [] for pick in picks if pick.kind == kind}
            contents = [self._passage(pick, earlier) for pick, earlier in own.items()]
            replies = self.model.ask(prompts.wording(kind, self.model.language), contents)
            for (pick, earlier), text in zip(own.items(), replies, strict=True):
                if item := self._checked(pick, earlier, text):
                    found[pick] = item
        return found

    def _earlier(self, pick: Pick) -> list[int]:
        others = {index for other in self._draft.picks if other is not pick for index in other.cited}
        reach = self._before(pick.quoted[0], EARLIER_REACH)
        usable = [index for index in reach if self._lines[index].terms and index not in others]
        return usable[-EARLIER_LINES:]

    def _before(self, index: int, reach: int) -> list[int]:
        return [at for at in range(max(0, index - reach), index) if at not in self._draft.void]

    def _passage(self, pick: Pick, earlier: list[int]) -> str:
        passage = [pick.clause] if pick.clause else [self._lines[index] for index in pick.quoted]
        lead = ["Earlier:", *(self._lines[index].with_speaker for index in earlier)] if earlier else []
        return "\n".join([*lead, "Passage:", *(line.with_speaker for line in passage)])

    def _checked(self, pick: Pick, earlier: list[int], text: str) -> Item | None:
        core, checker = sorted(pick.quoted, key=lambda index: index != pick.anchor), self._checker
        if pick.clause:
            lines = [pick.clause if index == pick.anchor else line for index, line in enumerate(self._lines)]
            checker = Checker(lines, self.model.code, self._draft.picker)
        if not (item := self.model.checked(Claim(pick.kind, text, (*core, *earlier), core=tuple(core)), checker)):
            return None
        quoted = pick_item(pick, self._lines)
        cited = list(dict.fromkeys([*quoted.segment_ids, *item.segment_ids]))[:MOST_CITATIONS]
        return quoted.model_copy(update={"text": item.text, "segment_ids": cited, "is_quotation": False})
