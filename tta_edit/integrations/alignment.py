"""Editing a text whose tokens carry labels, so that every new token's label is known."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation, Piece
from tta_edit.kinds.registry import kind_of

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|\S")
#: How many mutations to try, where the first has no edit that can be labelled.
_TRIES = 4


class NewToken(NamedTuple):
    """`source` is the token whose labels this one takes. An added word has none."""

    start: int
    end: int
    how: Literal["kept", "swapped", "copied", "added"]
    source: int | None
    edit: Edit | None = None


@dataclass
class LabelledText:
    text: str
    tokens: Sequence[Span]
    #: The characters of each entity or other labelled span.
    labelled: Sequence[Span]

    def edit(self, mutator: "Mutator", seed: int, allowed: Callable[[Edit], bool]) -> Mutation:
        """A mutation that spares the labelled spans, cut down to the allowed edits that keep tokens whole."""
        for mutation in mutator.variants(self.text, _TRIES, seed, self.labelled):
            if edits := [edit for edit in mutation.edits if self._fits_tokens(edit) and allowed(edit)]:
                return mutation.with_edits(edits)
        return Mutation(self.text)

    def keeps_labels(self, edit: Edit) -> bool:
        """Whether the edit is sure to bring in no entity without its label, and to join none to another."""
        if edit.changes:  # A false answer may be a name or a number, in any spelling.
            return False
        if edit.layout:
            added = [word for run in edit.new_words(self.text) for word in _TOKEN.findall(run.text or "")]
            # A deferral's words come from a table. Their capitals open sentences, and mark no names.
            added = [word.lower() for word in added] if edit.is_probe else added
            return self._are_plain(added) and not self._joins_labels(edit)
        if edit.to is not None:
            return {end for _, end in self.labelled}.isdisjoint((edit.start - 1, edit.end, edit.reach[1]))
        if not edit.is_addition:
            return self._labelled_words.isdisjoint(edit.text.lower().split())
        # Other additions make names and numbers up, and nobody has labelled those.
        if not kind_of(edit).keeps_meaning:
            return False
        if edit.origin:
            low, high = edit.origin
            if any(
                start < high and low < end and (start < low or high < end) for start, end in self.labelled
            ):
                return False
        added = [edit.text[t.start : t.end] for t in self._written(edit, 0) if t.how == "added"]
        return self._are_plain(added)

    def _are_plain(self, words: list[str]) -> bool:
        plain = all(word == word.lower() and not re.search(r"\d", word) for word in words)
        return plain and self._labelled_words.isdisjoint(words)

    def _joins_labels(self, move: Edit) -> bool:
        """Whether it brings two labelled spans side by side, where IO tags would make them one."""
        mutation = Mutation(self.text, (move,))
        placed = sorted((new, old) for old in self.labelled if (new := mutation.map_span(*old)))
        return any(
            not mutation.text[first[1] : second[0]].strip() and second[0] - first[1] != next_was[0] - was[1]
            for (first, was), (second, next_was) in pairwise(placed)
        )

    def follow(self, mutation: Mutation) -> list[NewToken]:
        """The tokens of `mutation.text`, in order."""
        spans = (mutation.map_span(*token) for token in self.tokens)
        tokens = [NewToken(*span, "kept", index) for index, span in enumerate(spans) if span]
        for piece in mutation.pieces:
            if piece.edit and piece.edit.layout:
                tokens += self._mended(piece)
            elif piece.edit:
                tokens += self._written(piece.edit, piece.offset)
        return sorted(tokens, key=lambda token: token.start)

    def _mended(self, piece: Piece) -> Iterator[NewToken]:
        """The tokens that a move's layout writes. A word keeps its labels whatever its capital."""
        if piece.is_new(self.text):
            for word in _TOKEN.finditer(piece.text):
                yield NewToken(
                    piece.offset + word.start(), piece.offset + word.end(), "added", None, piece.edit
                )
            return
        shift = piece.offset - piece.start
        for index in self._inside((piece.start, piece.end)):
            start, end = self.tokens[index]
            yield NewToken(start + shift, end + shift, "kept", index)

    def _written(self, edit: Edit, at: int) -> Iterator[NewToken]:
        """The tokens of an edit's own text, which starts at `at`."""
        if not edit.is_addition:
            for word, index in zip(re.finditer(r"\S+", edit.text), self._inside(edit.reach), strict=True):
                yield NewToken(at + word.start(), at + word.end(), "swapped", index, edit)
            return
        low, high = edit.origin or (0, 0)
        found = edit.text.find(self.text[low:high]) if low in self._starts and high in self._ends else -1
        if found < 0:
            found = low = high = 0
        shift = at + found - low
        for index in self._inside((low, high)):
            start, end = self.tokens[index]
            yield NewToken(start + shift, end + shift, "copied", index, edit)
        for start, end in ((0, found), (found + high - low, len(edit.text))):
            for word in _TOKEN.finditer(edit.text, start, end):
                yield NewToken(at + word.start(), at + word.end(), "added", None, edit)

    def _fits_tokens(self, edit: Edit) -> bool:
        if edit.is_addition:
            return edit.start in self._ends or edit.start in self._starts
        if edit.start not in self._starts or edit.end not in self._ends:
            return False
        if edit.to is not None:
            cuts = {*edit.reach, *(cut for run in edit.runs for cut in run[:2])}
            return all(cut in self._starts or cut in self._ends for cut in cuts)
        return len(edit.text.split()) == len(self._inside(edit.reach))

    def _inside(self, span: Span) -> range:
        return range(bisect_left(self.tokens, (span[0],)), bisect_left(self.tokens, (span[1],)))

    @cached_property
    def _starts(self) -> set[int]:
        return {start for start, _ in self.tokens}

    @cached_property
    def _ends(self) -> set[int]:
        return {end for _, end in self.tokens}

    @cached_property
    def _labelled_words(self) -> set[str]:
        """A word that is a whole entity in one place may be one in another."""
        return {self.text[start:end].lower() for start, end in self.labelled}
