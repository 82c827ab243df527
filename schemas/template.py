"""The user's template for the minutes."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Section = Literal["overview", "topics", "decisions", "actions", "questions"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    show: Section | Literal["possible"] | None = None
    ask: str | None = Field(default=None, min_length=1, max_length=300)
    """What a language model should look for."""
    title: str | None = Field(default=None, min_length=1, max_length=80)
    hidden: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.show) == bool(self.ask) or (self.ask and not self.title):
            raise ValueError('give each section either show = "actions" or the like, or both title and ask')
        return self


class Template(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: Literal[1] = 1
    section: list[Part] = Field(max_length=20)

    @model_validator(mode="after")
    def _none_twice(self) -> Self:
        if len({part.show or part.title for part in self.section}) < len(self.section):
            raise ValueError("name each section only once")
        return self
