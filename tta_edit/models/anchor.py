"""Holding a learner to what another reader makes of the unedited text.

Trained on answers alone, a reader learns that the sentence most like the question is the distractor, and then
passes over it in clean text too. With an anchor, it has only to learn which words were added.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

import numpy as np
import torch

from tta_edit.edits.joined import readable
from tta_edit.edits.mutation import Mutation
from tta_edit.models.reader import Item, Reader

#: High enough that the runners-up count: on text that it has seen, a reader is all but sure of the answer.
TEMPERATURE = 3.0


@dataclass(frozen=True)
class Anchor:
    #: It must cut text into windows as the learner does.
    reader: Reader
    #: By an item's question and context, the mutation that made that context.
    mutations: Mapping[tuple[str, str], Mutation]
    weight: float

    def targets(self, items: Sequence[Item]) -> list[torch.Tensor]:
        """For each window of the items, the reader's start and end logits by token, or -inf for a new one."""
        windower, texts = self.reader.windower, []
        for item in items:
            mutation = self.mutations[item.question, item.context]
            texts.append((item.question.strip(), readable(mutation.source), item.context))
        encoded = windower.encode(text for own in texts for text in own)
        tokens = [[encoded[text] for text in own] for own in texts]
        seen = [list(windower.cut(question.ids, before.ids)) for question, before, _ in tokens]
        logits = iter(self.reader.logits([window for own in seen for window in own]))
        targets = []
        for item, (question, before, after), old_windows in zip(items, tokens, seen, strict=True):
            old_logits = [one.T for one in islice(logits, len(old_windows))]
            # Where windows overlap, a token has the higher of its logits.
            old, new = _unknown(len(before.ids)), _unknown(len(after.ids))
            for window, found in zip(old_windows, old_logits, strict=True):
                part = slice(window.first, window.last)
                old[part] = np.maximum(old[part], found[window.context])
            for was, now, size in SequenceMatcher(None, before.ids, after.ids, False).get_matching_blocks():
                new[now : now + size] = old[was : was + size]
            # Matched by tokens alone, a false "the 1980s" would get the logits of the gold "the 1970s".
            # A token goes by its last character, since its first may be the space before it.
            is_new = _is_new(self.mutations[item.question, item.context])
            new[is_new[[end - 1 for _, end in after.offsets]]] = -np.inf
            windows = list(windower.cut(question.ids, after.ids))
            for window in windows:
                target = _unknown(len(window.ids))
                target[window.context] = new[window.first : window.last]
                # "No answer" speaks for one window, so it carries over only where that is the whole text.
                if len(old_windows) == len(windows) == 1:
                    target[window.null] = old_logits[0][old_windows[0].null]
                targets.append(torch.from_numpy(target))
        return targets

    def loss(self, logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        """The KL divergence of one window's logits from its target, among the tokens that have one."""
        known = target[:, 0].isfinite()
        ours, theirs = ((own[: len(known)][known] / TEMPERATURE).log_softmax(0) for own in (logits, target))
        return self.weight * TEMPERATURE**2 * (theirs.exp() * (theirs - ours)).sum(dim=0).mean()


def _is_new(mutation: Mutation) -> np.ndarray:
    """For each character of the edited text, whether an edit wrote it or a probe moved it."""
    is_new = np.zeros(len(mutation.text), bool)
    for edit in mutation.edits:
        for start, end in mutation.written(edit) + ([mutation.locate(edit)] if edit.is_probe else []):
            is_new[start:end] = True
    return is_new


def _unknown(tokens: int) -> np.ndarray:
    return np.full((tokens, 2), -np.inf, np.float32)
