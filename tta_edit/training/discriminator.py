"""The part of the judge that a run trains: it tells the words that edits wrote from real text."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import softplus

from tta_edit.adversary.choice import Selection
from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.network import Adversary
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation

_JUDGED_SHARE = 0.85
#: Room for a dozen edits, so that one pass reads them all.
_ROOMY = Budget(swap=1, growth=0.8, reorders=4, retractions=1)
#: An edit's tokens are labelled only this surely, so that no penalty grows without end as the judge learns.
_SURE = 0.98


def discriminator_loss(
    adversary: Adversary, mutation: Mutation, rng: Generator
) -> tuple[torch.Tensor, float]:
    """Its loss on a real text and its mutation, and the share of the two that it told right.

    Both are cut to as many words, so that it cannot just count.
    """
    size = max(1, round(_JUDGED_SHARE * min(len(mutation.source.split()), len(mutation.text.split()))))
    (real_start, real_end), (start, end) = _crop(mutation.source, size, rng), _crop(mutation.text, size, rng)
    crops = [mutation.source[real_start:real_end], mutation.text[start:end]]
    real, mutated = adversary.encode("judge", crops)
    (real_tokens, real_text), (tokens, text) = adversary.judge(real), adversary.judge(mutated)
    spans = [span for edit in mutation.edits for span in _judged_spans(mutation, edit)]
    is_edit = _mask(mutated, [(a - start, b - start) for a, b in spans if a < end and start < b])
    texts = torch.stack([real_text, text])
    truth = torch.tensor([0.0, float(is_edit.any())]).to(texts)
    by_token = _token_loss(torch.cat([real_tokens, tokens[~is_edit]]), tokens[is_edit])
    return cross_entropy(texts, truth) + by_token, ((texts > 0) == truth).float().mean().item()


def read_candidates(
    adversary: Adversary, context: str, edits: Sequence[Edit], rng: Generator
) -> tuple[torch.Tensor, np.ndarray]:
    """Its loss on a random dozen of the edits, and their penalties. The others' are NaN.

    A penalty is -log of the chance that the edit's words pass as real. The dozen are drawn whatever the
    teams' scores, so that an edit which they have given up is still judged.
    """
    forms = Counter((edit.kind, edit.form) for edit in edits)
    order = np.argsort(rng.exponential([forms[edit.kind, edit.form] for edit in edits]))
    mutation = Mutation(context, tuple(Selection(context, _ROOMY, (edits[n] for n in order)).edits))
    (encoded,) = adversary.encode("judge", [mutation.text])
    tokens, _ = adversary.judge(encoded)
    spans = {edit: _judged_spans(mutation, edit) for edit in mutation.edits}
    found = {edit: softplus(tokens[_mask(encoded, own)].mean()).item() for edit, own in spans.items()}
    is_edit = _mask(encoded, [span for own in spans.values() for span in own])
    return _token_loss(tokens[~is_edit], tokens[is_edit]), np.array([found.get(x, np.nan) for x in edits])


def _token_loss(real: torch.Tensor, edited: torch.Tensor) -> torch.Tensor:
    """The two sorts of token weigh the same, so that an edit which cannot be spotted gets even odds."""
    sorts = [(logits, label) for logits, label in ((real, 0.0), (edited, _SURE)) if len(logits)]
    return torch.stack([cross_entropy(own, torch.full_like(own, label)) for own, label in sorts]).sum()


def _judged_spans(mutation: Mutation, edit: Edit) -> list[Span]:
    """Where the edit's new words are. One that only moves words is judged by those."""
    spans = [(a, b) for a, b in mutation.written(edit) if re.search(r"\w", mutation.text[a:b])]
    return spans or [mutation.locate(edit)]


def _mask(encoded: Encoded, spans: Sequence[Span]) -> torch.Tensor:
    mask = torch.zeros(len(encoded.states), dtype=torch.bool, device=encoded.states.device)
    for first, stop in zip(*encoded.token_ranges(spans), strict=True):
        mask[first:stop] = True
    return mask


def _crop(text: str, size: int, rng: Generator) -> Span:
    words = [word.span() for word in re.finditer(r"\S+", text)] or [(0, 0)]
    first = rng.integers(len(words) - size + 1)
    return words[first][0], words[first + size - 1][1]
