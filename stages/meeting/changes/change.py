"""What all changes share."""

from abc import abstractmethod
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict

from ....schemas.settings import Settings
from ...replay.replay import Result
from ...text.printing import Say
from ..find import Meeting


@dataclass(frozen=True)
class Context:
    meeting: Meeting
    settings: Settings
    say: Say
    done: list[str] = field(default_factory=list)
    """A change notes here what it did. The user is told once that is saved."""


class Change(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @abstractmethod
    def applied(self, result: Result, context: Context) -> Result:
        """Returns the result with this change, or the very same result if there is nothing to publish."""

    @property
    def writes_minutes(self) -> bool:
        return False

    @property
    def erases(self) -> bool:
        return False
