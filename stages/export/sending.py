"""The minutes as they are sent."""

from collections.abc import Sequence

from ...schemas.message import Message
from ...schemas.summary import Possible, Topic
from ...schemas.template import Part
from ..text.printing import first_few
from .document import Document, to_html, to_mail, to_markdown
from .minutes import Minutes
from .people import people, without_lone_label
from .word import to_docx

MOST_NAMED = 5
WRITERS = {"docx": to_docx, "html": to_html, "md": lambda document: to_markdown(document).encode(), "eml": to_mail}


def document_to_send(minutes: Minutes, template: Sequence[Part], with_transcript: bool) -> Document:
    """The template may be newer than the minutes."""
    summary = minutes.summary.with_template(template) if template else minutes.summary
    return Minutes(summary, minutes.transcript).to_send(with_transcript)


def before_sending(minutes: Minutes) -> list[str]:
    """What the user should know, and the reader will not see."""
    summary, notes = minutes.summary, []
    if summary.possible:
        notes.append(Message("{} item(s) under Possibly are left out until you confirm them.", len(summary.possible)))
    if doubtful := sum(item.doubtful for item in summary.items if not isinstance(item, Possible | Topic)):
        notes.append(Message("{} line(s) rest on speech that may be misheard. The report marks them.", doubtful))
    if names := [person.name for person in people(minutes.transcript) if person.named_by == "voice"]:
        notes.append(Message("These names come from the voices alone: {}.", ", ".join(names)))
    if labels := [person.name for person in people(without_lone_label(minutes.transcript)) if not person.named_by]:
        notes.append(Message("These speakers have no name yet: {}.", first_few(labels, MOST_NAMED)))
    if summary.date_from == "modification time":
        notes.append(Message("The date is the file's, and due dates count from it. Check it."))
    return notes
