"""Mark an action as done, or as open again, by the id that `actions` lists."""

from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ..archive.actions import ACTION_ID
from ..text.printing import Say
from .apply import Applied, apply
from .changes.items import Tick
from .find import NoMeetingError, find


def tick(action_id: str, done: bool, settings: Settings, say: Say) -> Applied:
    unknown = UsageError(f"There is no action {action_id!r}. `nightscribe actions --all` lists them with their ids.")
    if not (parts := ACTION_ID.fullmatch(action_id.strip().lower())):
        raise unknown
    try:
        meeting = find(settings.output, parts["meeting"], exact=True)
    except NoMeetingError:
        raise unknown from None
    return apply(meeting, Tick(item=int(parts["item"]), done=done), settings, say)
