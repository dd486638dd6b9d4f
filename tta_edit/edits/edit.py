"""One edit, as plain data."""

from dataclasses import dataclass, field
from typing import Any

Span = tuple[int, int]


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


@dataclass(frozen=True)
class Change:
    """Words of the source, at `span`, that a distractor replaces in its own copy of a clause."""

    span: Span
    old: str
    new: str


@dataclass(frozen=True)
class Edit:
    """Replace `source[start:end]` with `text`, or with `to`, move it to that offset.

    An addition has `start == end`. All offsets are Python string indices into the source.
    """

    kind: str
    start: int
    end: int
    text: str
    to: int | None = None
    #: Which shape of its kind the edit has, where there are several.
    form: str | None = field(default=None, compare=False)
    #: The stretch of the source that added words were built from.
    origin: Span | None = field(default=None, compare=False, repr=False)
    #: How an invented statement differs from its origin.
    changes: tuple[Change, ...] = field(default=(), compare=False, repr=False)
    #: Names of traits that the adversary may learn from, such as "slot=year".
    features: tuple[str, ...] = field(default=(), compare=False, repr=False)
    #: A mutation holds at most one edit of each group.
    groups: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def is_addition(self) -> bool:
        return self.start == self.end

    @property
    def reach(self) -> Span:
        """The stretch of the source that reads differently afterwards."""
        if self.to is None:
            return self.start, self.end
        return min(self.start, self.to), max(self.end, self.to)

    def breaks(self, span: Span) -> bool:
        """Whether `span` would be reworded, or torn apart, by this edit."""
        start, end = span
        if self.to is None:
            return start < self.end and self.start < end
        low, high = self.reach
        if end <= low or high <= start:
            return False
        # The white space beside the moved text stays behind, so a span must not lean on it.
        passed = (low, self.start - 1) if self.to < self.start else (self.end + 1, high)
        return not any(a <= start and end <= b for a, b in (passed, (self.start, self.end)))

    def clashes(self, other: "Edit") -> bool:
        """Whether the two cannot be applied together."""
        if self.to is None and other.to is None:
            return self.start == other.start or self.breaks((other.start, other.end))
        move, edit = (self, other) if self.to is not None else (other, self)
        if edit.to is not None:
            return move.reach[0] <= edit.reach[1] and edit.reach[0] <= move.reach[1]
        if edit.is_addition:
            return move.breaks((edit.start - 1, edit.start + 1))
        return move.breaks((edit.start, edit.end))

    def to_dict(self) -> dict[str, Any]:
        fields = {"kind": self.kind, "start": self.start, "end": self.end, "text": self.text}
        return fields | {name: value for name in ("to", "form") if (value := getattr(self, name)) is not None}
