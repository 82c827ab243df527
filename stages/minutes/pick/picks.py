"""What picking finds. All places are indexes of lines."""

from dataclasses import dataclass, field

from ....schemas.summary import Kind
from ..check.lines import Line


@dataclass(eq=False)
class Pick:
    kind: Kind
    anchor: int
    """The line that settles it."""
    quoted: list[int]
    """With those that are needed to understand it, in order."""
    is_sure: bool = True
    strength: float = 1
    """Its chance, as a share of what would make it sure."""
    doubted_at: int | None = None
    """A later line that may reverse it."""
    owner: str | None = None
    due: str | None = None
    clause: Line | None = None
    """Its own part of the line that settles it, where that holds several promises."""
    repeats: list[int] = field(default_factory=list)
    replaces: list["Pick"] = field(default_factory=list)

    @property
    def cited(self) -> list[int]:
        """Strongest first."""
        nearest = sorted(self.quoted, key=lambda index: abs(index - self.anchor))
        return list(dict.fromkeys([*nearest, *self.repeats]))

    @property
    def void(self) -> list[int]:
        """The lines of the decisions that it reverses."""
        return [index for earlier in self.replaces for index in (*earlier.cited, *earlier.void)]
