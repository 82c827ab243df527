"""Minutes as a Word file."""

import io
import re
from typing import Any

from .document import Document, Entry, Part

# By the language of the minutes: the name that Word knows it by, and a font that comes with Office and has its shapes.
EAST_ASIAN = {
    "zh-Hans": ("zh-CN", "Microsoft YaHei"),
    "zh-Hant": ("zh-TW", "Microsoft JhengHei"),
    "ja": ("ja-JP", "Yu Gothic"),
}
STYLES = ("Normal", "Title", "Heading 1", "Heading 2")
A4_MM, MARGIN_MM = (210, 297), 20
# At this size, the minutes of an hour fit on two pages.
TEXT_POINTS = 10
# Word opens a file that names an older one in compatibility mode.
WORD_VERSION = "15"


def to_docx(document: Document) -> bytes:
    import docx

    file = docx.Document()
    properties = file.core_properties
    properties.title, properties.author, properties.comments = _writable(document.title)[:255], "", ""
    _set_page(file)
    _set_language(file, document.language)
    file.add_heading(_writable(document.title), 0)
    for fact in document.facts:
        file.add_paragraph(_writable(fact))
    for part in document.parts:
        _add_part(file, part)
    file.save(data := io.BytesIO())
    return data.getvalue()


def _set_page(file: Any) -> None:
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt

    page = file.sections[0]
    page.page_width, page.page_height = map(Mm, A4_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    text = file.styles["Normal"]
    text.font.size, text.paragraph_format.line_spacing = Pt(TEXT_POINTS), 1
    for setting in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), WORD_VERSION)


def _set_language(file: Any, language: str) -> None:
    """python-docx's blank file takes Chinese characters for Japanese, also a name in English minutes."""
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    east_asian, font = EAST_ASIAN.get(language, EAST_ASIAN["zh-Hans"])
    own = east_asian if language in EAST_ASIAN else language
    for setting in file.settings.element.xpath(".//w:themeFontLang"):
        setting.set(qn("w:eastAsia"), east_asian)
    for style in STYLES:
        properties = file.styles[style].element.get_or_add_rPr()
        fonts = properties.get_or_add_rFonts()
        fonts.attrib.pop(qn("w:eastAsiaTheme"), None)  # It would override the font.
        fonts.set(qn("w:eastAsia"), font)
        properties.append(OxmlElement("w:lang", {qn("w:val"): own, qn("w:eastAsia"): east_asian}))


def _add_part(file: Any, part: Part) -> None:
    file.add_heading(_writable(part.title), part.level)
    for entry in part.entries:
        _add_entry(file.add_paragraph(style="List Bullet" if part.is_list else None), entry)


def _add_entry(paragraph: Any, entry: Entry) -> None:
    for text, is_bold in ((entry.lead, True), (entry.text, False), (entry.tail, True), (entry.aside, False)):
        if text:
            paragraph.add_run(_writable(f" {text}" if paragraph.runs else text)).bold = is_bold


def _writable(text: str) -> str:
    """XML has no room for these."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
