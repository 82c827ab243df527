"""Our own sentences. They are English text, and keep their parts so that a page can word them in another language."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Annotated, Any, Self

from pydantic import WrapValidator, field_serializer, model_validator

from .base import Record


class Message(str):
    """The template is its key in the catalogues, with {} for each value. A value may be a Message too."""

    template: str
    values: tuple[str, ...]

    def __new__(cls, template: str, *values: object) -> Self:
        texts = tuple(map(str, values))
        message = super().__new__(cls, filled(template, texts))
        message.template, message.values = template, texts
        return message

    def __str__(self) -> str:
        """So that str(error) is still a Message."""
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[str, ...]]:
        return type(self), (self.template, *self.values)


def filled(template: str, values: Sequence[str]) -> str:
    """A translation that needs another order numbers its places, as in {1}."""
    places = count()
    return re.sub(r"\{(\d?)\}", lambda place: values[int(place[1] or next(places))], template)


def sentences(parts: Iterable[str | None]) -> str:
    """Joins those that are there, and keeps each one's wording."""
    present = list(filter(None, parts))
    return present[0] if len(present) == 1 else Message(" ".join("{}" for _ in present), *present)


def _keep_message(value: object, validate: Callable[[object], str]) -> str:
    return value if isinstance(value, Message) else validate(value)


Text = Annotated[str, WrapValidator(_keep_message)]
"""A field that may hold a Message, which pydantic would otherwise make a plain string."""


class Wording(Record):
    """A Message as it is stored."""

    template: str
    values: tuple["Wording | str", ...] = ()

    @classmethod
    def of(cls, message: Message) -> "Wording":
        values = tuple(cls.of(each) if isinstance(each, Message) else each for each in message.values)
        return cls(template=message.template, values=values)

    def message(self) -> Message:
        return Message(self.template, *(each.message() if isinstance(each, Wording) else each for each in self.values))

    @model_validator(mode="after")
    def _has_its_values(self) -> Self:
        if re.findall(r"\{\d?\}", self.template) != ["{}"] * len(self.values):
            raise ValueError("a template needs one {} for each value")
        return self


class WithMessages(Record):
    """A stored record whose fields hold Messages. They are written as English text, with their wordings beside it."""

    wordings: tuple[Wording, ...] = ()
    """The template and values of each message in this record, for translating it."""

    @field_serializer("wordings")
    def _collect(self, _: object) -> list[Wording]:
        texts = [each for value in vars(self).values() for each in (value if isinstance(value, list) else [value])]
        return [Wording.of(each) for each in texts if isinstance(each, Message)]

    @model_validator(mode="after")
    def _restore(self) -> Self:
        known: dict[str, str] = {message: message for message in map(Wording.message, self.wordings)}

        def restored(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(restored, value))
            return known.get(value, value) if isinstance(value, str) else value

        if known:  # The record is frozen, so its fields are set past pydantic.
            vars(self).update({name: restored(value) for name, value in vars(self).items()}, wordings=())
        return self
