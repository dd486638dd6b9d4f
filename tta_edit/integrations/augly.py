"""An AugLy text transform."""

from typing import Any

from tta_edit.edits.mutation import Mutation
from tta_edit.integrations.hosting import Adversary, Seeds, label_keeping_mutator, needs_extra

with needs_extra("augly"):
    from augly.text.transforms import BaseTransform
    from augly.text.utils import get_metadata


class TagTeamEdit(BaseTransform):
    """An AugLy text transform.

    Its metadata entry, `tag_team_edit`, also has `mutations`: each text's seed, team and edits. Its
    `intensity` is the percentage of words that were swapped in, added or moved.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: Fixes the sequence of results; each call still draws anew. By default they follow Python's
            `random`.
        p: The chance that the transform is applied.
        **settings: Arguments of `Mutator`. A ready one takes only `kinds` and `strength`. By default the
            strength is "mild", and there are no distractors, since an invented statement can change a label.
    """

    def __init__(
        self, mutator: Adversary = None, *, seed: int | None = None, p: float = 1.0, **settings: Any
    ) -> None:
        super().__init__(p)
        self.mutator = label_keeping_mutator(mutator, **settings)
        self._seeds = Seeds(seed)

    def apply_transform(
        self, texts: str | list[str], metadata: list[dict[str, Any]] | None = None, **aug_kwargs: Any
    ) -> list[str]:
        """A `seed` given with the call overrides the transform's own."""
        seeds = self._seeds if aug_kwargs.get("seed") is None else Seeds(aug_kwargs["seed"])
        sources = [texts] if isinstance(texts, str) else texts
        mutations = [self.mutator.edit(text, seeds.draw()) for text in sources]
        edited = [mutation.text for mutation in mutations]
        if metadata is not None:
            get_metadata(metadata, "tag_team_edit", texts, edited, kinds=list(self.mutator.kinds))
            metadata[-1]["intensity"] = intensity(mutations)
            metadata[-1]["mutations"] = [mutation.to_dict() for mutation in mutations]
        return edited


def intensity(mutations: list[Mutation]) -> float:
    """On AugLy's scale of 0 to 100: the share of the words that were swapped in, added or moved."""
    touched = 0
    for mutation in mutations:
        for edit in mutation.edits:
            added = (word for run in edit.new_words(mutation.source) for word in (run.text or "").split())
            touched += len(edit.text.split()) + sum(any(map(str.isalnum, word)) for word in added)
    words = sum(len(mutation.text.split()) for mutation in mutations)
    return min(100.0, 100 * touched / max(words, 1))
