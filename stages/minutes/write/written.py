"""Minutes that a model words and code checks. A line that fails the check stays a quotation."""

from collections.abc import Sequence

from ....schemas.language import split_language
from ....schemas.summary import Item, Section, Summary, Unverified
from ...models.chat.asking import Asker
from ...models.chat.chat import ModelError
from ...text.chinese import to_script
from ...text.terms import terms
from ...text.words import is_unspaced
from ..check.check import Checker, Claim
from ..pick.picks import Pick
from . import prompts
from .builtin import FEWEST_TOPICS, MOST_CITATIONS, by_kind, pick_item, quoted_minutes, topic_item
from .draft import Draft, Topic
from .replies import main_script

EARLIER_LINES, EARLIER_REACH = 3, 8
TITLE_LINES = 6
# A model that fails this often before its first good line does not know the language.
MOST_FIRST_FAILURES = 5


class Writer:
    def __init__(self, asker: Asker, draft: Draft, language: str | None) -> None:
        self.asker, self.draft, self.lines, self.language = asker, draft, draft.lines, language
        self.unverified: list[Unverified] = []
        self._checker = Checker(draft.lines, split_language(language)[0], draft.picker)
        self._passed = self._failed = 0

    def write(self) -> Summary:
        quoted, topics = quoted_minutes(self.draft), [each for each in self.draft.topics if each.point is not None]
        self.asker.say(f"{self.asker.server.model} words the minutes")
        written = {
            **by_kind(self.draft, self._worded),
            "overview": self._overview(quoted.overview),
            "topics": [self._topic(topic) for topic in topics] if len(topics) >= FEWEST_TOPICS else [],
            "title": self._title(self._gist()) or quoted.title,
        }
        if self._failed and not self._passed:
            self._give_up()
        return quoted.model_copy(
            update=written | {"backend": self.asker.server.backend, "model": self.asker.server.model}
        )

    def section(self, wanted: str) -> list[Item]:
        """Writes the items of a section that the user's template asks for."""
        void = {index for pick in self.draft.picks for index in pick.void}
        usable = [index for index in range(len(self.lines)) if index not in void]
        texts, found = [self.lines[index].with_speaker for index in usable], {}
        for group, reply in self.asker.ask_in_groups(prompts.finding(wanted, self.language), texts):
            for finding in reply.items:
                cited = [usable[group[number - 1]] for number in finding.lines if 1 <= number <= len(group)]
                if finding.text and (item := self._checked("overview", finding.text, cited)):
                    found.setdefault(item.segment_ids[0], item)
        return [found[number] for number in sorted(found)]

    def _worded(self, pick: Pick) -> Item:
        quoted, first = pick_item(pick, self.draft), pick.quoted[0]
        others = {index for other in self.draft.picks if other is not pick for index in other.cited} | set(pick.void)
        reach = range(max(0, first - EARLIER_REACH), first)
        earlier = [index for index in reach if self.lines[index].terms and index not in others][-EARLIER_LINES:]
        parts = (("Earlier:", earlier), ("Passage:", pick.quoted))
        content = "\n".join(
            text for name, own in parts if own for text in (name, *(self.lines[i].with_speaker for i in own))
        )
        reply = self.asker.ask(prompts.wording(pick.kind, self.language), content)
        core = sorted(pick.quoted, key=lambda index: index != pick.anchor)
        item = self._checked(pick.kind, reply.text if reply else "", [*core, *earlier], core)
        if not item:
            return quoted
        cited = list(dict.fromkeys([*quoted.segment_ids, *item.segment_ids]))[:MOST_CITATIONS]
        return quoted.model_copy(update={"text": item.text, "segment_ids": cited, "is_quotation": False})

    def _overview(self, quoted: list[Item]) -> list[Item]:
        points, content = self.draft.points, "\n".join(item.text for item in quoted)
        reply = self.asker.ask(prompts.overview(self.language), content, len(points)) if points else None
        found = dict(zip(points, quoted, strict=True))
        for text in reply.texts if reply else ():
            # A small model miscounts, so its words say which point it means.
            point = max(points, key=lambda index: len(self.lines[index].terms.intersection(terms(text))))
            if found[point].is_quotation and (item := self._checked("overview", text, [point], [point])):
                found[point] = item
        return list(found.values())

    def _topic(self, topic: Topic) -> Item:
        item, worth = topic_item(topic, self.draft), self.draft.worth
        best = sorted(topic.stretch, key=worth.__getitem__, reverse=True)[:TITLE_LINES]
        if not (title := self._title(sorted(index for index in best if worth[index]))):
            return item
        text = f"{title}：“{item.text}”" if is_unspaced(title[-1]) else f"{title}: “{item.text}”"
        return item.model_copy(update={"text": text, "is_quotation": False})

    def _gist(self) -> list[int]:
        decided = [pick.anchor for pick in self.draft.picks if pick.kind == "decisions" and pick.is_sure]
        return sorted([*self.draft.points, *decided][: 2 * TITLE_LINES])

    def _title(self, indexes: list[int]) -> str | None:
        if not indexes:
            return None
        reply = self.asker.ask(prompts.wording("title", self.language), "\n".join(self.lines[i].tidy for i in indexes))
        item = self._checked("topics", reply.text.strip(' ."“”。') if reply else "", indexes)
        return item and item.text

    def _checked(self, section: Section, text: str, cited: Sequence[int], core: Sequence[int] = ()) -> Item | None:
        script, said = split_language(self.language)[1], " ".join(self.lines[index].text for index in cited)
        claim = Claim(section, to_script(text, script) if script else text, tuple(cited), core=tuple(core))
        item = self._checker.check(claim)[0] if text else None
        if isinstance(item, Unverified):
            self.unverified.append(item)
        elif item and main_script(text) == main_script(said):
            self._passed += 1
            return item
        self._failed += 1
        if self._failed >= MOST_FIRST_FAILURES and not self._passed:
            self._give_up()
        return None

    def _give_up(self) -> None:
        self.asker.forget()
        raise ModelError(
            "nothing that the model wrote passed the check. Try a larger model, or a larger summarizer_window"
        )
