"""Minutes laid out for a reader, and written as Markdown, HTML or a mail. Nothing here knows where a line came from."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.policy import SMTP

from ..text.printing import one_line


@dataclass(frozen=True)
class Entry:
    text: str
    lead: str = ""
    """In bold before the text, such as an action's owner."""
    tail: str = ""
    """In bold after it."""
    aside: str = ""
    """Quietly, at the end."""
    is_done: bool | None = None
    """Set for a line with a check box."""
    link: str = ""
    """To its source, for a page that can follow it."""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.lead, self.text, self.tail, self.aside]))


@dataclass(frozen=True)
class Part:
    title: str
    entries: list[Entry]
    introduction: str = ""
    is_list: bool = True
    level: int = 1
    """2 for a topic, which stands under the part before it."""


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """They are for the user, and so only in Markdown, as a part's introduction is."""
    parts: list[Part] = field(default_factory=list)


def to_markdown(document: Document, level: int = 1) -> str:
    blocks = [f"{'#' * level} {escape(document.title)}", *map(_paragraph, document.facts)]
    blocks += [f"> {_paragraph(warning)}" for warning in document.warnings]
    for part in document.parts:
        lines = list(map(_markdown_line, part.entries))
        blocks += [part.title and f"{'#' * (level + part.level)} {escape(part.title)}", escape(part.introduction)]
        blocks += ["\n".join(f"- {line}" for line in lines)] if part.is_list else lines
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_line(entry: Entry) -> str:
    lead, tail = (text and f"**{escape(text)}**" for text in (entry.lead, entry.tail))
    text = escape(entry.text) if lead else _paragraph(entry.text)
    box = {None: "", False: "[ ]", True: "[x]"}[entry.is_done]
    return " ".join(filter(None, [box, lead, text, tail, escape(entry.aside)]))


def _paragraph(text: str) -> str:
    """Escapes a paragraph. At the start of a line, "- " and "15. " would begin a list."""
    return re.sub(r"^(\d*)([-+=.)])(?=[-= ]|$)", r"\1\\\2", escape(text))


def to_html(document: Document) -> bytes:
    from .pages.page import render_plain

    return render_plain("minutes", document=document)


def to_mail(document: Document) -> bytes:
    """A draft with no sender and no recipient. X-Unsent makes mail programs open it for writing."""
    body, mail = for_clipboard(document), EmailMessage(policy=SMTP)
    mail["Subject"], mail["X-Unsent"] = one_line(document.title).replace("=?", "= ?"), "1"  # "=?" would be decoded.
    mail.set_content(body["text"], cte="quoted-printable")
    mail.add_alternative(body["html"], subtype="html", cte="quoted-printable")
    return mail.as_bytes()


def with_front_matter(document: Document, properties: dict[str, object]) -> bytes:
    """Markdown for Obsidian, which also takes %% for a comment and == for a highlight."""
    import yaml

    front = yaml.safe_dump(properties, allow_unicode=True, sort_keys=False, width=math.inf)
    body = re.sub(r"%(?=%)|(?<=%)%|=(?==)|(?<==)=", r"\\\g<0>", to_markdown(document))
    return f"---\n{front}---\n\n{body}".encode()


def for_clipboard(document: Document) -> dict[str, str]:
    """The minutes as HTML and as text. They have no style, so that they take on that of the mail."""
    from .pages.page import render_plain

    lines = [document.title, *document.facts]
    for part in document.parts:
        lines += ["", part.title, *(f"- {entry}" for entry in part.entries)]
    return {"html": render_plain("document", document=document).decode(), "text": "\n".join(lines) + "\n"}


def escape(text: object) -> str:
    """Keeps users' text as text in Markdown: no markup, no HTML, and no address that a viewer would make a link.

    The tilde of " ~4:05" stays as it is, since it can't close a strikethrough.
    """
    return re.sub(
        r"[\\`*_{}\[\]<>|#&$@]|(?<![ (（])~|~(?!\d)|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text), flags=re.IGNORECASE
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([escape(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"
