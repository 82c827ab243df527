"""Minutes laid out for a reader, and written as Markdown, HTML or Word. Nothing here knows where a line came from."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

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

    def __str__(self) -> str:
        return " ".join(filter(None, [self.lead, self.text, self.tail, self.aside]))


@dataclass(frozen=True)
class Part:
    title: str
    entries: list[Entry]
    introduction: str = ""
    is_list: bool = True


@dataclass(frozen=True)
class Document:
    title: str
    language: str
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)


def to_markdown(document: Document, level: int = 1) -> str:
    blocks = [f"{'#' * level} {escape(document.title)}", *map(_paragraph, document.facts)]
    blocks += [f"> {_paragraph(warning)}" for warning in document.warnings]
    for part in document.parts:
        lines = list(map(_markdown_line, part.entries))
        blocks += [f"{'#' * (level + 1)} {escape(part.title)}", escape(part.introduction)]
        blocks += ["\n".join(f"- {line}" for line in lines)] if part.is_list else lines
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_line(entry: Entry) -> str:
    lead, tail = (text and f"**{escape(text)}**" for text in (entry.lead, entry.tail))
    text = escape(entry.text) if lead else _paragraph(entry.text)
    return " ".join(filter(None, [lead, text, tail, escape(entry.aside)]))


def _paragraph(text: str) -> str:
    """Escapes a paragraph. At the start of a line, "- " and "15. " would begin a list."""
    return re.sub(r"^(\d*)([-+=.)])(?=[-= ]|$)", r"\1\\\2", escape(text))


def to_html(document: Document) -> bytes:
    from .pages.page import render_plain

    return render_plain("minutes", document=document)


def for_clipboard(document: Document) -> dict[str, str]:
    """The minutes as HTML and as text. They have no style, so that they take on that of the mail."""
    from .pages.page import render_plain

    lines = [document.title, *document.facts, *document.warnings]
    for part in document.parts:
        lines += ["", part.title, *filter(None, [part.introduction]), *(f"- {entry}" for entry in part.entries)]
    return {"html": render_plain("document", document=document).decode(), "text": "\n".join(lines) + "\n"}


def to_docx(document: Document) -> bytes:
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import RGBColor

    file = docx.Document()
    properties = file.core_properties
    properties.title, properties.author, properties.comments = _writable(document.title)[:255], "", ""
    for style in ("Normal", "Title", "Heading 1"):  # Word picks the shapes of Chinese characters by this.
        names = {qn("w:val"): document.language, qn("w:eastAsia"): document.language}
        file.styles[style].element.get_or_add_rPr().append(OxmlElement("w:lang", names))
    file.add_heading(_writable(document.title), 0)
    for fact in document.facts:
        file.add_paragraph(_writable(fact))
    for warning in document.warnings:
        file.add_paragraph().add_run(_writable(warning)).italic = True
    for part in document.parts:
        file.add_heading(_writable(part.title), 1)
        if part.introduction:
            file.add_paragraph(_writable(part.introduction))
        for entry in part.entries:
            paragraph = file.add_paragraph(style="List Bullet" if part.is_list else None)
            for text, is_bold in ((entry.lead, True), (entry.text, False), (entry.tail, True)):
                paragraph.add_run(_writable(text and f"{text} ")).bold = is_bold
            paragraph.add_run(_writable(entry.aside)).font.color.rgb = RGBColor(0x62, 0x6A, 0x73)
    file.save(data := io.BytesIO())
    return data.getvalue()


WRITERS = {"docx": to_docx, "html": to_html, "md": lambda document: to_markdown(document).encode()}


def _writable(text: str) -> str:
    """XML has no room for these."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def escape(text: object) -> str:
    """Keeps users' text as text in Markdown: no markup, no HTML, and no address that a viewer would make a link."""
    return re.sub(r"[\\`*_{}\[\]<>|~#&$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text), flags=re.IGNORECASE)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([escape(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"
