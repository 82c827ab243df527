"""Our own words in the reader's language, from the gettext catalogues in locale/. They are written in English."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from ...schemas.language import split_language
from ...schemas.message import Message, filled
from ...schemas.transcript import Cause, Gap

Translate = Callable[[str], str]
# Their catalogues hold only the usual words of the minutes.
OTHER_LANGUAGES = ("de", "es", "fr", "ja")


def page_locale(language: str | None) -> str:
    """Pages and digests are in English, or in either Chinese script."""
    script = split_language(language)[1]
    return f"zh_{script}" if script else "en"


def minutes_locale(language: str | None) -> str:
    code = split_language(language)[0]
    return code if code in OTHER_LANGUAGES else page_locale(language)


@cache
def translator(locale: str) -> Translate:
    """It takes a text or a Message. What a catalogue lacks stays in English."""
    if locale == "en":
        return str
    from babel.messages.pofile import read_po

    with Path(__file__).with_name("locale").joinpath(f"{locale}.po").open("rb") as file:
        texts = {message.id: str(message.string) for message in read_po(file)}

    def translate(english: str) -> str:
        if not isinstance(english, Message):
            return texts.get(english) or english
        values = [translate(each) if isinstance(each, Message) else each for each in english.values]
        return filled(texts.get(english.template) or english.template, values)

    return translate


def section_titles(_: Translate) -> dict[str, str]:
    return {
        "overview": _("Overview"),
        "topics": _("Topics"),
        "topic_notes": _("Notes on a topic"),
        "decisions": _("Decisions"),
        "actions": _("Actions"),
        "questions": _("Open questions"),
        "possible": _("Possibly"),
        "user_notes": _("Your notes"),
    }


def why_in_doubt(stretch: Gap, _: Translate) -> str:
    """An engine's own error is in English, so only an English reader gets it."""
    if stretch.cause is Cause.ENGINE_FAILED and _ is not translator("en"):
        return _("the engine failed here; `nightscribe retry` tries again")
    return _(" ".join(stretch.reason.split()))
