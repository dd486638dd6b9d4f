"""A perturbation for CheckList's invariance tests. It is a plain callable, and imports none of CheckList."""

from typing import Any

from spacy.tokens import Doc, Span

from tta_edit.errors import InputError
from tta_edit.integrations.hosting import Adversary, Seeds, label_keeping_mutator


class TagTeamPerturbation:
    """A perturbation for CheckList's invariance tests.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: Fixes the sequence of results; each call still draws anew. By default they follow Python's
            `random`.
        **settings: Arguments of `Mutator`. A ready one takes only `kinds` and `strength`. By default the
            strength is "mild", and there are no distractors, since an invented statement can change a label.
    """

    def __init__(self, mutator: Adversary = None, *, seed: int | None = None, **settings: Any) -> None:
        self.mutator = label_keeping_mutator(mutator, **settings)
        self._seeds = Seeds(seed)

    def __call__(self, text: str | Doc | Span, n: int = 3, meta: bool = False) -> Any:
        """Edit one case in several ways.

        Args:
            text: The case, as a string or a spaCy `Doc`.
            n: The most edited texts to make.
            meta: Whether to give each one's edits too.

        Returns:
            The texts, or with `meta` the texts and their edits. None if there is nothing to edit: CheckList
            then drops the case, which would pass without a test.
        """
        if not isinstance(text, str | Doc | Span):
            raise InputError(f"cannot perturb a {type(text).__name__}: give a str or a spaCy Doc")
        mutations = [m for m in self.mutator.variants(str(text), n, self._seeds.draw()) if m.edits]
        if not mutations:
            return None
        texts = [mutation.text for mutation in mutations]
        return (texts, [mutation.to_dict()["edits"] for mutation in mutations]) if meta else texts
