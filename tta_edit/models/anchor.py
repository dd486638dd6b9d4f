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

from tta_edit.models.reader import Item, Reader
from tta_edit.models.windows import Window

#: High enough that the runners-up count: on text that it has seen, a reader is all but sure of the answer.
TEMPERATURE = 3.0


@dataclass(frozen=True)
class Anchor:
    #: It must cut text into windows as the learner does.
    reader: Reader
    #: By question and context, the context before it was edited.
    originals: Mapping[tuple[str, str], str]
    weight: float

    def targets(self, items: Sequence[Item]) -> list[torch.Tensor]:
        """For each window of the items, the reader's start and end logits by token, or -inf for a new one."""
        windower = self.reader.windower
        texts = [(i.question.strip(), self.originals[i.question, i.context], i.context) for i in items]
        encoded = windower.encode(text for own in texts for text in own)
        tokens = [[encoded[text].ids for text in own] for own in texts]
        seen = [list(windower.cut(question, before)) for question, before, _ in tokens]
        logits = iter(self.reader.logits([window for own in seen for window in own]))
        targets = []
        for (question, before, after), old_windows in zip(tokens, seen, strict=True):
            old_logits = [own.T for own in islice(logits, len(old_windows))]
            moved = _moved(_by_token(old_windows, old_logits), before, after)
            windows = list(windower.cut(question, after))
            for window in windows:
                target = _unknown(len(window.ids))
                target[window.context] = moved[window.first : window.last]
                # "No answer" speaks for one window, so it carries over only where that is the whole text.
                if len(old_windows) == len(windows) == 1:
                    target[window.null] = old_logits[0][old_windows[0].null]
                targets.append(torch.from_numpy(target))
        return targets

    def loss(self, logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        """The KL divergence of one window's logits from its target, among the tokens that have one."""
        known = target[:, 0].isfinite()
        ours, theirs = (
            (values[: len(known)][known] / TEMPERATURE).log_softmax(dim=0) for values in (logits, target)
        )
        return self.weight * TEMPERATURE**2 * (theirs.exp() * (theirs - ours)).sum(dim=0).mean()


def _unknown(tokens: int) -> np.ndarray:
    return np.full((tokens, 2), -np.inf, np.float32)


def _by_token(windows: Sequence[Window], logits: Sequence[np.ndarray]) -> np.ndarray:
    """Where windows overlap, a token has the higher of its logits."""
    joined = _unknown(windows[-1].last)
    for window, own in zip(windows, logits, strict=True):
        part = slice(window.first, window.last)
        joined[part] = np.maximum(joined[part], own[window.context])
    return joined


def _moved(logits: np.ndarray, before: list[int], after: list[int]) -> np.ndarray:
    moved = _unknown(len(after))
    for old, new, size in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks():
        moved[new : new + size] = logits[old : old + size]
    return moved
