"""A candidate, with what it was made from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tta_edit.edits.edit import Change, Edit
from tta_edit.english.analysis import Token, Tokens
from tta_edit.kinds.distractor.source import Source, Target


@dataclass(frozen=True)
class Swap:
    """Source words, and what stands in their place."""

    old: Tokens
    new: str

    @property
    def word(self) -> Token:
        return self.old[-1]

    @cached_property
    def is_common(self) -> bool:
        """Whether it puts one ordinary noun or adjective for another."""
        return self.new.islower() and self.word.pos_ in ("NOUN", "ADJ") and not self.word.like_num

    @property
    def is_noun(self) -> bool:
        return self.is_common and self.word.pos_ == "NOUN"

    @property
    def is_name(self) -> bool:
        return self.new[0].isupper() and self.word.text[0].isupper()


@dataclass(frozen=True)
class Draft:
    edit: Edit
    target: Target
    source: Source

    @cached_property
    def traits(self) -> dict[str, str]:
        return dict(feature.partition("=")[::2] for feature in self.edit.features)

    @cached_property
    def relative(self) -> Swap | None:
        """The phrase that the candidate speaks of a relative of."""
        has_one = self.edit.form == "kin" or self.traits.get("form") == "relative"
        return next(self._swaps(self.edit.changes[-1:]), None) if has_one else None

    @cached_property
    def swaps(self) -> list[Swap]:
        return list(self._swaps(self.edit.changes[: -1 if self.relative else None]))

    def _swaps(self, changes: tuple[Change, ...]) -> Iterator[Swap]:
        for change in changes:
            old = self.source.passage.doc.char_span(*change.span, alignment_mode="expand")
            if old and change.new:
                yield Swap(old, change.new)
