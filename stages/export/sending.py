"""The minutes as a file to send."""

from collections.abc import Sequence

from ...schemas.template import Part
from .document import to_html, to_mail, to_markdown
from .minutes import Minutes
from .word import to_docx

WRITERS = {"docx": to_docx, "html": to_html, "md": lambda document: to_markdown(document).encode(), "eml": to_mail}


def file_to_send(minutes: Minutes, kind: str, template: Sequence[Part], with_transcript: bool) -> bytes:
    """The template may be newer than the minutes."""
    summary = minutes.summary.with_template(template) if template else minutes.summary
    return WRITERS[kind](Minutes(summary, minutes.transcript).to_send(with_transcript))
