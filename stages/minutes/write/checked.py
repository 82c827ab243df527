"""A model whose every line is checked. It keeps those that fail, and gives up on a model of which none passes."""

from collections.abc import Sequence

from ....schemas.language import split_language
from ....schemas.message import Message
from ....schemas.summary import Item, Section, Unverified
from ...models.chat.asking import Asker, Request
from ...models.chat.chat import ModelError
from ...text.chinese import to_script
from ...text.terms import terms
from ..check.check import REPORTING, Checker, Claim, refused
from ..check.lines import Line
from ..check.notes import objection_to_note, resting_lines
from .builtin import MOST_CITATIONS
from .examples import CHINESE, ENGLISH
from .replies import Sentence, main_script


class CheckedModel:
    def __init__(self, asker: Asker, language: str | None) -> None:
        self.asker, self.language = asker, language
        self.code, script = split_language(language)
        self.unverified: list[Unverified] = []
        self._passed = self._failed = 0
        worked = (CHINESE if script else ENGLISH)["notes"]
        self._example_terms = {term for _, text in worked for term in terms(text)} - REPORTING

    def ask(self, request: Request[Sentence], contents: Sequence[str]) -> list[str]:
        """A reply that does not fit the model's window is empty."""
        return [self.in_script(reply.text) if reply else "" for reply in self.asker.ask_all(request, contents)]

    def in_script(self, text: str) -> str:
        script = split_language(self.language)[1]
        return to_script(text, script) if script else text

    def checked(self, claim: Claim, checker: Checker) -> Item | None:
        item = checker.check(claim)[0] if claim.text else None
        said = " ".join(checker.lines[index].text for index in claim.cited)
        if isinstance(item, Unverified):
            self.unverified.append(item)
        elif item and main_script(claim.text) == main_script(said):
            self._passed += 1
            return item.model_copy(update={"segment_ids": item.segment_ids[:MOST_CITATIONS]})
        self._failed += 1
        return None

    def checked_against(self, section: Section, text: str, lines: Sequence[Line]) -> Item | None:
        """The text must rest on these lines alone."""
        claim = Claim(section, text, resting_lines(text, lines), adds_little=True)
        return self.checked(claim, Checker(lines, self.code))

    def checked_note(self, text: str, lines: Sequence[Line], may_settle: bool) -> Item | None:
        if objection := objection_to_note(text, lines, self._example_terms, may_settle):
            item = Item(text=text, segment_ids=list(lines[0].segment_ids))
            self.unverified.append(refused(item, "topics", objection))
            self._failed += 1
            return None
        return self.checked_against("topics", text, lines)

    def give_up_if_all_failed(self, after: int = 1) -> None:
        if self._failed >= after and not self._passed:
            self.asker.forget()
            raise ModelError(
                Message(
                    "nothing that the model wrote passed the check. Try a larger model, or a larger summarizer_window"
                )
            )
