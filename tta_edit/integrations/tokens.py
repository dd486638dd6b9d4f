"""Editing token-tagged data, such as CoNLL's: tokens and tags in, aligned tokens and tags out."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from tta_edit.edits.edit import Edit, Span
from tta_edit.errors import InputError
from tta_edit.integrations.alignment import LabelledText
from tta_edit.integrations.hosting import Adversary, Seeds, label_keeping_mutator
from tta_edit.kinds.registry import find_kind

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]/-]|n['’]t|['’](?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = ("(", "[", "$", "/", "-")


class Tagged(NamedTuple):
    tokens: list[str]
    tags: list[Any]


class TaggedEditor:
    """An editor of tokens that keeps their tags right.

    Every run of tags other than `outside` keeps its words, so BIO, IOB1, BILUO and IO all work. A swapped or
    moved word keeps its tag, and an insert that repeats the text's words repeats their tags. Any other added
    word is tagged `outside`.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: Fixes the sequence of results; each call still draws anew. By default they follow Python's
            `random`.
        outside: The tag of a word in no entity. For numbered tags, give 0.
        **settings: Arguments of `Mutator`. A ready one takes only `kinds` and `strength`, which is "mild" by
            default. "distractor" is refused. If your scheme tags common words, give
            `kinds=["swap", "reorder"]`.
    """

    def __init__(
        self, mutator: Adversary = None, *, seed: int | None = None, outside: str | int = "O", **settings: Any
    ) -> None:
        self.mutator = label_keeping_mutator(mutator, **settings)
        for name in self.mutator.kinds:
            if find_kind(name).invents:
                raise InputError(f"a {name}'s invented names would have no tags: leave {name} out of kinds")
        self.outside = outside
        self._seeds = Seeds(seed)

    def __call__(self, tokens: Sequence[str], tags: Sequence[Any], seed: int | None = None) -> Tagged:
        """Edit one tagged text.

        Args:
            tokens: Its tokens.
            tags: A tag for each.
            seed: With one, the result depends on nothing but the arguments, as a parallel `map` needs.

        Returns:
            The new `tokens` and their `tags`, as a named tuple.
        """
        self._check(tokens, tags)
        text, spans = join(tokens)
        entities = []
        for is_outside, run in groupby(range(len(tags)), lambda index: tags[index] == self.outside):
            indices = list(run)
            if not is_outside:
                entities.append((spans[indices[0]][0], spans[indices[-1]][1]))
        source = LabelledText(text, spans, entities)

        def allowed(edit: Edit) -> bool:
            # Where every token has a tag, as with parts of speech, `outside` would be a wrong one.
            return self.outside in tags and source.keeps_labels(edit)

        mutation = source.edit(self.mutator, self._seeds.draw() if seed is None else seed, allowed)
        new = source.follow(mutation)
        new_tags = [self.outside if token.source is None else tags[token.source] for token in new]
        return Tagged([token.text for token in new], new_tags)

    def _check(self, tokens: Sequence[str], tags: Sequence[Any]) -> None:
        if isinstance(tokens, str) or len(tokens) != len(tags):
            raise InputError(f"there are {len(tags)} tags: give a list of as many tokens, one for each")
        for number, (token, tag) in enumerate(zip(tokens, tags, strict=True), 1):
            if not isinstance(token, str) or not token:
                raise InputError(f"token {number} is {token!r}: give each token as text that is not empty")
            if isinstance(tag, str) != isinstance(self.outside, str):
                raise InputError(f"tag {number} is {tag!r}: set outside= to the tag of a word in no entity")


def join(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """The text as it would be written, which is what the parser reads best, and each token's place in it."""
    parts, spans, end = [], [], 0
    for index, token in enumerate(tokens):
        joined = index == 0 or _JOINS_LEFT.fullmatch(token) or tokens[index - 1] in _JOINS_RIGHT
        parts.append(token if joined else f" {token}")
        end += len(parts[-1])
        spans.append((end - len(token), end))
    return "".join(parts), spans
