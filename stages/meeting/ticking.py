"""Mark an action as done, or as open again, by the id that `actions` lists."""

from dataclasses import replace
from datetime import date

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..archive.following.actions import ACTION_ID, list_actions
from ..text.printing import Say
from .apply import Applied, apply
from .changes.items import Tick
from .find import NoMeetingError, find


def tick(action_id: str, done: bool, settings: Settings, say: Say) -> Applied:
    """An action that is done is done in each meeting that promised it."""
    action_id = action_id.strip().lower()
    groups = [[each.id, *each.repeats] for each in list_actions(settings, date.today(), lambda _: None)] if done else []
    ids = next((group for group in groups if action_id in group), [action_id])
    ticked = [_tick(each, done, settings, say) for each in ids]
    return replace(ticked[0], done=[line for each in ticked for line in each.done])


def _tick(action_id: str, done: bool, settings: Settings, say: Say) -> Applied:
    unknown = UsageError(
        Message("There is no action {}. `nightscribe actions --all` lists them with their ids.", repr(action_id))
    )
    if not (parts := ACTION_ID.fullmatch(action_id)):
        raise unknown
    try:
        meeting = find(settings.output, parts["meeting"], exact=True)
    except NoMeetingError:
        raise unknown from None
    return apply(meeting, Tick(item=int(parts["item"]), done=done), settings, say)
