"""Minutes that a model writes and code checks: each part of the meeting first, then the parts together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ...schemas.language import split_language
from ...schemas.summary import SECTIONS, Item, Section, Summary, Unverified
from ..grounding.check import Checker, Claim
from ..grounding.lines import Line
from ..llm.asking import Asker, Request
from ..llm.chat import ModelError, TooLongError
from ..text.chinese import to_script
from ..text.printing import clock
from . import prompts
from .builtin import TOPIC_PHRASES, Quoter, summarize_builtin, topic_item
from .repeats import replacing, subject, without_repeats
from .replies import Changes, Combined, Part, Point, main_script
from .topics import cohesion, key_phrases

SAME_SPEAKER_COST = 0.1
MOST_COMBINED_LINES = 12


@dataclass(frozen=True)
class Grounded:
    item: Item
    cited: tuple[int, ...]


class Writer:
    def __init__(self, asker: Asker, lines: Sequence[Line], language: str | None) -> None:
        self.asker, self.lines, self.language = asker, lines, language
        self.unverified: list[Unverified] = []
        self._checker = Checker(lines, split_language(language)[0])

    def write(self) -> Summary:
        found: dict[Section, list[Grounded]] = {section: [] for section in SECTIONS}
        uncovered: list[Sequence[Line]] = []
        topics: list[Item] = []
        parts = list(self._parts())
        for group, part in parts:
            checked: dict[Section, list[Grounded]] = {
                section: self._verified(self._claims(section, getattr(part, section), group)) for section in SECTIONS
            }
            for section, items in checked.items():
                found[section] += sorted(items, key=lambda each: min(each.cited))
            topics += [
                each.item.model_copy(update={"start_ms": self.lines[min(each.cited)].start_ms})
                for each in checked["topics"]
            ]
            if not checked["topics"]:
                uncovered.append(self.lines[group.start : group.stop])
        if not any(found.values()):
            self.asker.forget()
            raise ModelError("nothing that the model wrote passed the check. Try a larger model")

        quoter = Quoter(self.lines)
        topics += [
            topic_item(part, title, quoter)
            for part, title in zip(uncovered, key_phrases(uncovered, TOPIC_PHRASES), strict=True)
        ]
        notes = [
            f"The model gave no checked topic for the part from {clock(part[0].start_ms)}, so it is quoted."
            for part in uncovered
        ]
        overview = [each.item for each in self._combine(found["overview"] or found["topics"], len(parts))]
        order = {line.segment_ids[0]: index for index, line in reversed(list(enumerate(self.lines)))}
        items = {section: [each.item for each in found[section]] for section in SECTIONS}
        return Summary(
            backend=self.asker.server.backend,
            model=self.asker.server.model,
            notes=notes,
            overview=without_repeats(overview) or summarize_builtin(self.lines, self.language).overview,
            topics=sorted(
                without_repeats(topics), key=lambda item: (item.start_ms or 0, order.get(item.segment_ids[0], 0))
            ),
            decisions=self._without_reversed(without_repeats(items["decisions"], later_wins=True)),
            actions=without_repeats(items["actions"]),
            questions=without_repeats(items["questions"]),
            unverified=list({(item.section, item.text): item for item in self.unverified}.values()),
        )

    def _parts(self) -> list[tuple[range, Part]]:
        texts = [f"{line.speaker}: {line.tidy}" if line.speaker else line.tidy for line in self.lines]
        same_speaker = [False, *(before.speaker == line.speaker for before, line in pairwise(self.lines))]
        costs = [
            shared + SAME_SPEAKER_COST * same for shared, same in zip(cohesion(self.lines), same_speaker, strict=True)
        ]

        def vet(part: Part, group: range) -> None:
            written = " ".join(point.text for section in SECTIONS for point in getattr(part, section))
            if main_script(written) not in (None, main_script(" ".join(self.lines[index].text for index in group))):
                raise ModelError("the model replied in another language than the meeting's")
            for section in ("decisions", "actions"):
                # A weak model fills every list, so a full one counts only if most of it is sound.
                if len(points := getattr(part, section)) == prompts.MOST_ITEMS[section] < len(group):
                    checked = (self._checker.check(claim)[0] for claim in self._claims(section, points, group))
                    sound = without_repeats([item for item in checked if not isinstance(item, Unverified)])
                    if len(sound) > len(points) / 2:
                        raise TooLongError(f"there may be more {section} than one reply can hold")

        return list(self.asker.ask(Request(self._worded(prompts.PART), prompts.part_schema, Part, vet), texts, costs))

    def _combine(self, points: list[Grounded], parts: int) -> list[Grounded]:
        """Level by level. Each level is checked against the transcript, not against the level below."""
        request = Request(self._worded(prompts.COMBINE), prompts.combine_schema, Combined)
        while parts > 1 and len(points) > prompts.MOST_OVERVIEW:
            fewer: list[Grounded] = []
            replies = list(self.asker.ask(request, [each.item.text for each in points]))
            for group, reply in replies:
                claims = [
                    _on_the_transcript(claim, points) for claim in self._claims("overview", reply.overview, group)
                ]
                fewer += _spread(
                    self._verified(claims) or points[group.start : group.stop],
                    max(1, min(prompts.MOST_OVERVIEW, len(group) - 1)),
                )
            if len(fewer) >= len(points):
                break
            points, parts = fewer, len(replies)
        return _spread(points, prompts.MOST_OVERVIEW)

    def _without_reversed(self, decisions: list[Item]) -> list[Item]:
        """The model may see a reversal that shares too few words for our own rule, but they must share one."""
        if len(decisions) < 2:
            return decisions
        kept = dict(enumerate(decisions))
        request = Request(self._worded(prompts.REVERSALS), prompts.reversals_schema, Changes)
        for group, reply in self.asker.ask(request, [item.text for item in decisions]):
            for change in reply.changes:
                earlier, later = group.start + change.earlier - 1, group.start + change.later - 1
                is_possible = earlier < later and all(index in group and index in kept for index in (earlier, later))
                if is_possible and subject(kept[earlier].text) & subject(kept[later].text):
                    kept[later] = replacing(kept[later], kept.pop(earlier))
        return list(kept.values())

    def _claims(self, section: Section, points: list[Point], group: range) -> list[Claim]:
        script = split_language(self.language)[1]

        def in_script(text: str | None) -> str | None:
            return to_script(text, script) if text and script else text

        return [
            Claim(
                section,
                in_script(point.text) or "",
                tuple(group[number - 1] for number in point.lines if 1 <= number <= len(group)),
                *(map(in_script, (point.owner, point.due)) if section == "actions" else ()),
            )
            for point in points
            if point.text
        ]

    def _verified(self, claims: list[Claim]) -> list[Grounded]:
        results = [Grounded(*self._checker.check(claim)) for claim in claims]
        self.unverified += [each.item for each in results if isinstance(each.item, Unverified)]
        return [each for each in results if not isinstance(each.item, Unverified)]

    def _worded(self, prompt: str) -> str:
        return prompt.format(language=prompts.language_name(self.language))


def _on_the_transcript(claim: Claim, points: list[Grounded]) -> Claim:
    """A claim that cites points comes to cite their lines."""
    lines = tuple(line for index in claim.cited for line in points[index].cited)
    return replace(claim, cited=lines[:MOST_COMBINED_LINES])


def _spread(points: list[Grounded], most: int) -> list[Grounded]:
    """Evenly chosen, so that the meeting's end is not what goes."""
    return (
        points if len(points) <= most else [points[(2 * step + 1) * len(points) // (2 * most)] for step in range(most)]
    )
