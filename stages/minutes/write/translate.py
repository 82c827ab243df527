"""Put checked minutes into the language that the user named. A line that comes out wrong stays as it was."""

import re

from babel.core import get_global

from ....schemas.language import split_language
from ....schemas.message import Message
from ....schemas.summary import Item, Summary
from ...models.chat.asking import Asker
from ...models.chat.chat import ModelError
from ...text.chinese import to_script
from ...text.facts import dates, numbers, possible_numbers
from ...text.negation import AGAINST, is_negative
from ...text.terms import length_in_words, plain
from . import prompts
from .replies import main_script

UNICODE_SCRIPTS = {"Latn": "LATIN", "Cyrl": "CYRILLIC", "Arab": "ARABIC", "Kore": "HANGUL"} | dict.fromkeys(
    ("Hans", "Hant", "Jpan"), "CJK"
)
# We read dates and negations in these.
FULLY_CHECKED = {"en", "zh"}
# A translation that is much longer has added something.
MOST_GROWTH = 3


def translate(summary: Summary, language: str, asker: Asker) -> Summary:
    sources = _texts(summary)
    script, texts = split_language(language)[1], {}
    problem = Message("the translation changed a fact or was in another language")
    try:
        for group, reply in asker.ask_in_groups(prompts.translating(language), sources):
            for found in reply.translations:
                source = sources[group[found.line - 1]] if 1 <= found.line <= len(group) else None
                if source and _is_faithful(source, found.text, summary.language, language):
                    texts[source] = to_script(found.text, script) if script else found.text
    except ModelError as error:
        problem = str(error)
    notes = (
        [Message("{} line(s) are not translated: {}.", len(sources) - len(texts), problem)]
        if len(texts) < len(sources)
        else []
    )
    facts = {"language": language if texts else summary.language, "notes": summary.notes + notes}
    return _with_translations(summary, texts).model_copy(update=facts)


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


def _texts(summary: Summary) -> list[str]:
    texts = [text for item in summary.items for text in (item.text, item.due)]
    return list(dict.fromkeys(filter(None, [summary.title, *texts])))


def _with_translations(summary: Summary, texts: dict[str, str]) -> Summary:
    def keep_original(item: Item) -> Item:
        return item.model_copy(update={"original": item.text, "is_quotation": False}) if item.text in texts else item

    return summary.with_items(keep_original).reworded(lambda text: texts.get(text, text))
