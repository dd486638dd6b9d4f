"""Editing a text whose tokens carry labels, so that every new token's label is known."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from tta_edit.edits.edit import Edit, Span, overlap
from tta_edit.edits.mutation import Mutation, Piece
from tta_edit.kinds.registry import kind_of
from tta_edit.mutator import Mutator

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|\S")
#: How many mutations to try, where the first has no edit that can be labelled.
_TRIES = 4


class NewToken(NamedTuple):
    """A token of the edited text. It takes the labels of the token numbered `source`, if it is not added."""

    text: str
    start: int
    how: Literal["kept", "swapped", "copied", "added"]
    source: int | None
    edit: Edit | None


class LabelledText:
    """A text, with the characters of each token and of each entity or other labelled span."""

    def __init__(self, text: str, tokens: Sequence[Span], labelled: Sequence[Span]) -> None:
        self.text, self.tokens, self.labelled = text, tokens, labelled
        self._edges = {edge for token in tokens for edge in token}
        #: A word that is a whole entity in one place may be one in another.
        self._entities = {text[start:end].lower() for start, end in labelled}

    def edit(self, mutator: Mutator, seed: int, allowed: Callable[[Edit], bool]) -> Mutation:
        """Edit around the labelled spans, keeping only the allowed edits that leave tokens whole."""
        for mutation in mutator.variants(self.text, _TRIES, seed, self.labelled):
            if edits := [edit for edit in mutation.edits if self._fits_tokens(edit) and allowed(edit)]:
                return mutation.with_edits(edits)
        return Mutation(self.text)

    def _fits_tokens(self, edit: Edit) -> bool:
        run_edges = (edge for run in edit.runs for edge in (run.start, run.end))
        if not self._edges >= {edit.start, edit.end, *edit.reach, *run_edges}:
            return False
        is_swap = edit.to is None and not edit.is_addition
        return not is_swap or len(edit.text.split()) == len(self._inside(*edit.reach))

    def keeps_labels(self, edit: Edit) -> bool:
        """Whether the edit is sure to bring in no entity without its label, and to join none to another."""
        # A false answer, or any other invention, may be a name or a number that nobody has labelled.
        if edit.changes or (edit.is_addition and not kind_of(edit).keeps_meaning):
            return False
        if edit.to is None and not edit.is_addition:
            return self._entities.isdisjoint(edit.text.lower().split())
        if edit.is_addition and edit.origin and self._cuts_label(edit.origin):
            return False
        alone = Mutation(self.text, (edit,))
        written = (token for piece in alone.pieces if piece.edit for token in self._tokens_of(piece))
        # A deferral's words come from a table. Their capitals open sentences, and mark no names.
        added = [x.text.lower() if edit.form == "defer" else x.text for x in written if x.how == "added"]
        if any(word != word.lower() or re.search(r"\d", word) or word in self._entities for word in added):
            return False
        return edit.is_addition or not self._joins_labels(alone)

    def _cuts_label(self, span: Span) -> bool:
        return any(overlap(one, span) and (one[0] < span[0] or span[1] < one[1]) for one in self.labelled)

    def _joins_labels(self, mutation: Mutation) -> bool:
        """Whether it brings two labelled spans side by side, where IO tags would make them one."""
        placed = sorted((new, old) for old in self.labelled if (new := mutation.map_span(*old)))
        return any(
            not mutation.text[first[1] : second[0]].strip() and second[0] - first[1] != next_was[0] - was[1]
            for (first, was), (second, next_was) in pairwise(placed)
        )

    def follow(self, mutation: Mutation) -> list[NewToken]:
        """List the tokens of `mutation.text`, in order."""
        return [token for piece in mutation.pieces for token in self._tokens_of(piece)]

    def _tokens_of(self, piece: Piece) -> Iterator[NewToken]:
        edit, inside = piece.edit, self._inside(piece.start, piece.end)
        if not edit or not piece.is_new(self.text):  # A word keeps its labels whatever its capital.
            for index in inside:
                start, end = (at - piece.start for at in self.tokens[index])
                yield NewToken(piece.text[start:end], piece.offset + start, "kept", index, None)
        elif edit.to is None and not edit.is_addition:
            for word, index in zip(re.finditer(r"\S+", piece.text), inside, strict=True):
                yield NewToken(word[0], piece.offset + word.start(), "swapped", index, edit)
        else:
            # An addition may repeat the words that it was built from.
            low, high = edit.origin if edit.is_addition and edit.origin else (0, 0)
            at = piece.text.find(self.text[low:high])
            if at < 0 or not self._edges >= {low, high}:
                at = low = high = 0
            yield from _added(piece, 0, at)
            copy = Piece(low, high, self.text[low:high], piece.offset + at, None)
            yield from (token._replace(how="copied", edit=edit) for token in self._tokens_of(copy))
            yield from _added(piece, at + high - low, len(piece.text))

    def _inside(self, start: int, end: int) -> range:
        return range(bisect_left(self.tokens, (start,)), bisect_left(self.tokens, (end,)))


def _added(piece: Piece, start: int, end: int) -> Iterator[NewToken]:
    for word in _TOKEN.finditer(piece.text, start, end):
        yield NewToken(word[0], piece.offset + word.start(), "added", None, piece.edit)
