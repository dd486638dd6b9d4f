"""The anchor of `harden`, which knows from each copy's edits which of its words are new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from tta_edit.edits.mutation import Mutation
from tta_edit.hardening.mixing import Mixed
from tta_edit.models.anchor import Anchor
from tta_edit.models.reader import Item, Reader
from tta_edit.training.finetune import Finetuning


@dataclass(frozen=True)
class CopyAnchor(Anchor):
    """Matched by tokens alone, a correction's "the 1980s" would get the logits of the gold "the 1970s"."""

    #: By question and edited context.
    mutations: Mapping[tuple[str, str], Mutation]

    def targets(self, items: Sequence[Item]) -> list[torch.Tensor]:
        """As `Anchor`'s, but with none for words that an edit wrote, or that a probe moved."""
        targets, windower = super().targets(items), self.reader.windower
        waiting = iter(targets)
        for item in items:
            encoded = windower.encode([item.question.strip(), item.context])
            question, context = encoded[item.question.strip()], encoded[item.context]
            # A token goes by its last character, since its first may be the space before it.
            is_new = _is_new(self.mutations[item.question, item.context])[[e - 1 for _, e in context.offsets]]
            for window in windower.cut(question.ids, context.ids):
                next(waiting)[window.context][torch.from_numpy(is_new[window.first : window.last])] = -np.inf
        return targets


def anchor_to(control: Path, mixed: Mixed, job: Finetuning, weight: float) -> Anchor | None:
    """The control and not the starting reader, which may know nothing yet of the user's data."""
    if not weight:
        return None
    keys = ((question.text, copy.context) for copy in mixed.paragraphs for question in copy.questions)
    mutations = dict(zip(keys, mixed.mutations, strict=True))
    originals = {key: mutation.source for key, mutation in mutations.items()}
    return CopyAnchor(Reader(control, job.reading, job.processes.device), originals, weight, mutations)


def _is_new(mutation: Mutation) -> np.ndarray:
    """For each character of the edited text."""
    written = [(p.offset, p.offset + len(p.text)) for p in mutation.pieces if p.is_new(mutation.source)]
    is_new = np.zeros(len(mutation.text), bool)
    for start, end in (*written, *(mutation.locate(edit) for edit in mutation.edits if edit.is_probe)):
        is_new[start:end] = True
    return is_new
