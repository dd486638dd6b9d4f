"""One edit, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

Span = tuple[int, int]


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def groups_at(groups: tuple[str, ...], offset: int) -> tuple[str, ...]:
    """The names that a passage's groups have in the whole text, apart from those of other passages."""
    return tuple(f"{group} at {offset}" for group in groups)


@dataclass(frozen=True)
class Change:
    """Words of the source, at `span`, that a distractor replaces in its own copy of a clause."""

    span: Span
    old: str
    new: str


class Run(NamedTuple):
    """`source[start:end]` as it is, or `text` in its place. Words that replace none have `start == end`."""

    start: int
    end: int
    text: str | None = None

    def recases(self, source: str) -> bool:
        """Whether it is the source's own word, with a capital gained or lost."""
        old = source[self.start : self.end]
        return self.text is not None and len(self.text) == len(old) and self.text.lower() == old.lower()


@dataclass(frozen=True)
class Edit:
    """A replacement, addition or move in a text.

    All offsets are Python string indices into the source.

    Args:
        kind: The name of its kind, such as "swap".
        start: The start of the text that it replaces or moves.
        end: The end of that text. An addition has `start == end`.
        text: The new text, or for a move the text that moves. A deferral and a correction are moves, and
            `added` has their new words.
        to: For a move, the offset that the text goes to.
        form: Which shape of its kind it has, where there are several, such as "defer".
        origin: The span that added words were built from.
        changes: How an invented statement differs from its origin.
        features: Names of traits that the adversary may learn from, such as "slot=year".
        groups: Names of groups. A mutation holds at most one edit of each.
        slot: The span for which an invented statement offers a false answer.
        layout: For a move that also adds or mends words, the `(start, end, text)` runs that stand in place of
            `reach`. A `text` of None keeps the source's, and other edits may lie inside such a run.
        wording: The row of its form's table that a probe was written from.
        soundness: The judge's log-odds that the edit is sound, once it has seen it.

    Attributes:
        is_probe: Whether it is a deferral or a distractor.
    """

    kind: str
    start: int
    end: int
    text: str
    to: int | None = None
    form: str | None = field(default=None, compare=False)
    origin: Span | None = field(default=None, compare=False, repr=False)
    changes: tuple[Change, ...] = field(default=(), compare=False, repr=False)
    features: tuple[str, ...] = field(default=(), compare=False, repr=False)
    groups: tuple[str, ...] = field(default=(), compare=False, repr=False)
    slot: Span | None = field(default=None, compare=False, repr=False)
    layout: tuple[Run, ...] = field(default=(), repr=False)
    wording: str | None = field(default=None, compare=False, repr=False)
    soundness: float | None = field(default=None, compare=False, repr=False)

    @property
    def is_addition(self) -> bool:
        return self.start == self.end

    @property
    def reach(self) -> Span:
        """The stretch of the source that reads differently afterwards."""
        if self.to is None:
            return self.start, self.end
        return min(self.start, self.to), max(self.end, self.to)

    @property
    def runs(self) -> tuple[Run, ...]:
        """What stands in place of `reach`. A plain move leaves the white space beside it where it was."""
        if self.to is None:
            return (Run(self.start, self.end, self.text),)
        low, high = self.reach
        space = self.start - 1 if low < self.start else self.end
        return self.layout or (Run(space + 1, high), Run(space, space + 1), Run(low, space))

    @property
    def added(self) -> str:
        """The words that it writes. Those that it only moves are not among them."""
        return " ".join(run.text for run in self.runs if run.text)

    def rewritten(self, source: str) -> str:
        """How `reach` reads after this edit alone."""
        return "".join(source[start:end] if text is None else text for start, end, text in self.runs)

    def carries(self, start: int, end: int) -> bool:
        """Whether the span is part of what this edit moves. An empty span at its edge is not."""
        return self.to is not None and self.start <= start < self.end and self.start < end <= self.end

    def new_words(self, source: str) -> list[Run]:
        """The runs of the layout that write words or marks of their own."""
        return [run for run in self.layout if run.text and run.text.strip() and not run.recases(source)]

    def shifted(self, by: int) -> "Edit":
        """The same edit, in a text that has `by` more characters before it."""
        if not by:
            return self

        def shift(span: Span) -> Span:
            return span[0] + by, span[1] + by

        return replace(
            self,
            start=self.start + by,
            end=self.end + by,
            to=None if self.to is None else self.to + by,
            origin=self.origin and shift(self.origin),
            slot=self.slot and shift(self.slot),
            changes=tuple(replace(change, span=shift(change.span)) for change in self.changes),
            groups=groups_at(self.groups, by),
            layout=tuple(Run(start + by, end + by, text) for start, end, text in self.layout),
        )

    def breaks(self, span: Span) -> bool:
        """Whether `span` would be reworded, or torn apart, by this edit."""
        if not overlap(span, self.reach):
            return False
        return not any(text is None and start <= span[0] and span[1] <= end for start, end, text in self.runs)

    def clashes(self, other: "Edit") -> bool:
        """Whether the two cannot be applied together."""
        if self.to is None and other.to is None:
            return self.start == other.start or self.breaks((other.start, other.end))
        move, edit = (self, other) if self.to is not None else (other, self)
        if edit.to is not None:
            return move.reach[0] <= edit.reach[1] and edit.reach[0] <= move.reach[1]
        if not edit.is_addition:
            return move.breaks((edit.start, edit.end))
        if not move.layout:
            return move.breaks((edit.start - 1, edit.start + 1))
        # Words may be added only after the phrase that it moves, and there only to text that it keeps.
        return move.reach[0] <= edit.start <= move.end or move.breaks((edit.start, edit.start + 1))

    def to_dict(self) -> dict[str, Any]:
        fields = {"kind": self.kind, "start": self.start, "end": self.end, "text": self.text}
        fields |= {name: value for name in ("to", "form") if (value := getattr(self, name)) is not None}
        return fields | ({"layout": [list(run) for run in self.layout]} if self.layout else {})

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Edit":
        layout = tuple(Run(*run) for run in fields.get("layout", ()))
        own = (fields[name] for name in ("kind", "start", "end", "text"))
        return replace(cls(*own), to=fields.get("to"), form=fields.get("form"), layout=layout)

    @property
    def is_probe(self) -> bool:
        return self.kind == "distractor" or self.form == "defer"
