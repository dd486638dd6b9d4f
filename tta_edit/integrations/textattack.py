"""TextAttack transformations.

TextAttack applies a transformation to its own output, again and again. So each step adds one edit to a
mutation of the first text: no edit is edited again, and the budget holds for the whole chain.
"""

from bisect import bisect_left, bisect_right
from collections import OrderedDict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tta_edit.adversary.choice import Selection
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation, Piece
from tta_edit.integrations.hosting import Adversary, Seeds, label_keeping_mutator, needs_extra

with needs_extra("textattack"):
    from textattack.shared import AttackedText
    from textattack.shared.utils import words_from_text
    from textattack.transformations import Transformation, WordSwap

#: No edit crosses a blank line, so columns joined with one stay apart.
_JOINT = "\n\n"
_CHAIN = "tta_edit"


class TagTeamTransformation(Transformation):
    """A TextAttack transformation.

    Each step adds one edit. No edit is edited again, and the budget holds over all steps, until another
    transformation takes one. In an `Attack`, use it with `GreedySearch` or `BeamSearch`.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: Fixes the edits on offer. By default one is drawn from Python's `random`.
        variants: How many mutations of the text supply those edits.
        **settings: Arguments of `Mutator`. A ready one takes only `kinds` and `strength`. By default the
            strength is "mild", and there are no distractors, since an invented statement can change a label.
    """

    def __init__(
        self, mutator: Adversary = None, *, seed: int | None = None, variants: int = 10, **settings: Any
    ) -> None:
        self.mutator = label_keeping_mutator(mutator, **settings)
        self.variants = variants
        # One seed for good, because an Attack caches what a transformation gives.
        self.seed = Seeds(seed).draw()
        self._latest: dict[str, list[Edit]] = {}

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: set[int]) -> list[Any]:
        chain = current_text.attack_attrs.get(_CHAIN) or Chain.start(current_text)
        made, places = chain.mutation.edits, chain.word_places
        theirs = chain.first.attack_attrs["modified_indices"]
        texts = []
        for edit in self._offers(chain):
            selection = Selection(chain.mutation.source, self.mutator.budget)
            free = (places[word] in indices_to_modify and word not in theirs for word in chain.touched(edit))
            if edit not in made and all(free) and all(map(selection.add, (*made, edit))):
                longer = replace(chain, mutation=chain.mutation.with_edits(selection.edits))
                texts.append(longer.attacked_text(edit, current_text))
        return texts

    def _offers(self, chain: "Chain") -> list[Edit]:
        source = chain.mutation.source
        if source not in self._latest:
            mutations = self.mutator.variants(source, self.variants, self.seed, chain.joints)
            self._latest = {source: list(dict.fromkeys(edit for one in mutations for edit in one.edits))}
        return self._latest[source]


class TagTeamWordSwap(TagTeamTransformation, WordSwap):
    """A TextAttack transformation that only swaps words.

    It is for the search methods and constraints that insist on a `WordSwap`, such as `GreedyWordSwapWIR`.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        **settings: The other arguments of `TagTeamTransformation`, except `kinds`.
    """

    def __init__(self, mutator: Adversary = None, **settings: Any) -> None:
        super().__init__(mutator, kinds=["swap"], **settings)


@dataclass(frozen=True)
class Chain:
    """The text that we were first given, and the edits made to it since."""

    first: AttackedText
    words: list[Span]
    joints: list[Span]
    mutation: Mutation

    @classmethod
    def start(cls, text: AttackedText) -> "Chain":
        columns = [text.tokenizer_input] if len(text.column_labels) == 1 else text.tokenizer_input
        ends = np.cumsum([len(column + _JOINT) for column in columns[:-1]], dtype=int).tolist()
        source = _JOINT.join(columns)
        return cls(text, word_spans(source), [(end - len(_JOINT), end) for end in ends], Mutation(source))

    def touched(self, edit: Edit) -> list[int]:
        """The first text's words that an edit changes or moves, or the one that it adds words after."""
        if edit.is_addition:
            return [max(sum(start < edit.start for start, _ in self.words) - 1, 0)]
        return within(self.words, edit.reach)

    @cached_property
    def new_words(self) -> list[Span]:
        return word_spans(self.mutation.text)

    @cached_property
    def word_places(self) -> list[int]:
        """Where each of the first text's words is now. TextAttack writes -1 for one that is gone."""
        by_span = {span: index for index, span in enumerate(self.new_words)}
        places = [by_span.get(self.mutation.map_span(*span) or (0, 0), -1) for span in self.words]
        # A word lives on in what replaces it: a synonym, a pronoun's referent, or itself with a capital.
        for piece in self.mutation.pieces:
            if piece.edit:
                replaced = within(self.words, (piece.start, piece.end))
                for old, new in zip(replaced, self._words_of(piece), strict=False):
                    places[old] = new
        return places

    def written(self, edit: Edit) -> set[int]:
        """The words that an edit brought or moved, and those that a move mended beside them."""
        mended = (self._words_of(piece) for piece in self.mutation.pieces if piece.edit == edit)
        return set(within(self.new_words, self.mutation.locate(edit))).union(*mended)

    def _words_of(self, piece: Piece) -> list[int]:
        return within(self.new_words, (piece.offset, piece.offset + len(piece.text)))

    def attacked_text(self, newest: Edit, previous: AttackedText) -> AttackedText:
        text, before, places = self.mutation.text, self.first.attack_attrs, [*self.word_places, -1]
        cuts = [0, *(at for joint in self.joints for at in self.mutation.map_span(*joint) or ()), len(text)]
        columns = (text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))
        modified = {places[word] for word in before["modified_indices"]} - {-1}
        attributes = {
            _CHAIN: self,
            "previous_attacked_text": previous,
            "newly_modified_indices": self.written(newest),
            "modified_indices": modified.union(*map(self.written, self.mutation.edits)),
            "original_index_map": np.array(places)[before["original_index_map"]],
        }
        if "label_names" in before:
            attributes["label_names"] = before["label_names"]
        return AttackedText(OrderedDict(zip(self.first.column_labels, columns, strict=True)), attributes)


def word_spans(text: str) -> list[Span]:
    """Find the words that TextAttack sees in a text."""
    spans, end = [], 0
    for word in words_from_text(text):
        end = text.index(word, end) + len(word)
        spans.append((end - len(word), end))
    return spans


def within(words: list[Span], span: Span) -> list[int]:
    """The words that the span overlaps. They are in order, so a long text takes no longer to search."""
    first = bisect_right(words, span[0], key=lambda word: word[1])
    return list(range(first, bisect_left(words, span[1], key=lambda word: word[0])))
