"""An nlpaug augmenter, for use alone or in a flow."""

from itertools import cycle, islice
from typing import Any

from tta_edit.integrations.hosting import Adversary, Seeds, label_keeping_mutator, needs_extra

with needs_extra("nlpaug"):
    from nlpaug import Augmenter
    from nlpaug.util import Action, Method


class TagTeamAug(Augmenter):
    """An nlpaug augmenter.

    Put it first in a flow, since it reads clean text best. It is not a `WordAugmenter`, which would strip the
    text and join its words anew.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: Fixes the sequence of results; each call still draws anew. By default they follow Python's
            `random`.
        name: Its name in nlpaug.
        **settings: Arguments of `Mutator`. A ready one takes only `kinds` and `strength`. By default the
            strength is "mild", and there are no distractors, since an invented statement can change a label.
    """

    def __init__(
        self,
        mutator: Adversary = None,
        *,
        seed: int | None = None,
        name: str = "TagTeam_Aug",
        **settings: Any,
    ) -> None:
        super().__init__(name=name, method=Method.WORD, action=Action.SUBSTITUTE, aug_min=None, aug_max=None)
        self.mutator = label_keeping_mutator(mutator, **settings)
        self._seeds = Seeds(seed)

    def augment(self, data: str | list[str], n: int = 1, num_thread: int = 1) -> list[str]:
        """Edit each text of a list once, or a string `n` times, in distinct ways as far as it allows.

        `num_thread` is ignored: threads would take turns at the model, and draw the seeds in any order.
        """
        if data and isinstance(data, str):
            variants = self.mutator.variants(data, n, self._seeds.draw())
            return [mutation.text for mutation in islice(cycle(variants), n)]
        return [self.mutator.edit(text, self._seeds.draw()).text for text in data or ()]

    @classmethod
    def is_duplicate(cls, dataset: list[Any], data: Any) -> bool:
        return data in dataset
