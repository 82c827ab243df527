"""Put checked minutes into the language that the user named. A line that comes out wrong stays as it was."""

import re

from babel.core import get_global

from ...schemas.language import split_language
from ...schemas.summary import SECTIONS, Item, Summary
from ..grounding.facts import dates, numbers, possible_numbers
from ..grounding.negation import AGAINST, is_negative
from ..grounding.terms import length_in_words, plain
from ..llm.asking import Asker, Request
from ..llm.chat import ModelError
from ..text.chinese import to_script
from . import prompts
from .replies import Translations, main_script

UNICODE_SCRIPTS = {"Latn": "LATIN", "Cyrl": "CYRILLIC", "Arab": "ARABIC", "Kore": "HANGUL"} | dict.fromkeys(
    ("Hans", "Hant", "Jpan"), "CJK"
)
# We read dates and negations in these.
FULLY_CHECKED = {"en", "zh"}
# A translation that is much longer has added something.
MOST_GROWTH = 3


def in_script(summary: Summary, language: str) -> Summary:
    script = split_language(language)[1]
    texts = {
        text: to_script(text, script)
        for item in _items(summary)
        for text in (item.text, item.owner, item.due)
        if text and script
    }
    return _rewritten(summary, texts, language)


def translate(summary: Summary, language: str, asker: Asker) -> Summary:
    sources = list(dict.fromkeys(text for item in _items(summary) for text in (item.text, item.due) if text))
    instructions = prompts.TRANSLATE.format(language=prompts.language_name(language))
    request = Request(instructions, prompts.translate_schema, Translations, is_as_long_as_its_lines=True)
    script, texts = split_language(language)[1], {}
    problem = "the translation changed a fact or was in another language"
    try:
        for group, reply in asker.ask(request, sources):
            for found in reply.translations:
                source = sources[group[found.line - 1]] if 1 <= found.line <= len(group) else None
                if source and _is_faithful(source, found.text, summary.language, language):
                    texts[source] = to_script(found.text, script) if script else found.text
    except ModelError as error:
        problem = str(error)
    notes = [f"{len(sources) - len(texts)} line(s) are not translated: {problem}."] if len(texts) < len(sources) else []
    translated = _rewritten(summary, texts, language if texts else summary.language)
    return translated.model_copy(update={"notes": summary.notes + notes})


def _is_faithful(source: str, text: str, source_language: str | None, language: str) -> bool:
    old, new = split_language(source_language)[0], split_language(language)[0]
    script = re.search(r"_([A-Z][a-z]{3})_", get_global("likely_subtags").get(new or "", ""))
    expected = UNICODE_SCRIPTS.get(script[1]) if script else None
    if not text or text == source or (expected and main_script(text) != expected):
        return False
    has_grown = length_in_words(text) > MOST_GROWTH * length_in_words(source) + 5
    if has_grown or numbers(text, new) - possible_numbers(source, old):
        return False
    if not {old, new} <= FULLY_CHECKED:
        return True
    is_flipped = is_negative(source) != is_negative(text) and not AGAINST.search(plain(f"{source} {text}"))
    return not (is_flipped or dates(source) != dates(text) or numbers(source, old) - possible_numbers(text, new))


def _items(summary: Summary) -> list[Item]:
    return [item for section in SECTIONS for item in getattr(summary, section)]


def _rewritten(summary: Summary, texts: dict[str, str], language: str | None) -> Summary:
    def rewrite(item: Item) -> Item:
        text = texts.get(item.text, item.text)
        changes = {name: texts.get(value, value) for name, value in (("owner", item.owner), ("due", item.due)) if value}
        return item.model_copy(update=changes | ({} if text == item.text else {"text": text, "original": item.text}))

    lists = {section: [rewrite(item) for item in getattr(summary, section)] for section in SECTIONS}
    return summary.model_copy(update={**lists, "language": language})
