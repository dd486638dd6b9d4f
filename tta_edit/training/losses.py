"""The tag team's loss, and the judge's."""

import re
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tta_edit.adversary.heads import HARM_SCALE, Scores
from tta_edit.adversary.network import Adversary
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation
from tta_edit.training.config import TrainConfig
from tta_edit.training.credit import Credited

#: The log-odds of an edit that the warm start teaches: about 1 in 150.
WARM_START_LOGIT = -5.0
_JUDGED_SHARE = 0.85
_HARM_WEIGHT = 20.0
_BEARING_WEIGHT = 1.0
_SUSPICION_WEIGHT = 0.1


def ally_and_enemy(team: str, by_reader: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = by_reader.T
    return (first, second) if team == "A" else (second, first)


def entropy(logits: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.softplus(logits) - logits * logits.sigmoid()


def keep_loss(logits: torch.Tensor) -> torch.Tensor:
    return (logits - WARM_START_LOGIT).square().mean()


def readers_loss(team: str, scores: Scores, credited: Credited, config: TrainConfig) -> torch.Tensor:
    """Teaches what an edit takes from ally's loss - λ × enemy's loss, and how many questions it bears on.

    Their product is what `policy_loss` would learn from the mean over all questions. Apart, each is learned
    from far fewer trials, since bearing is known for every candidate at no cost.
    """
    bearing = cross_entropy(
        scores.bearing, torch.tensor(credited.bearing).to(scores.bearing), reduction="sum"
    )
    if not credited.tried:
        return _BEARING_WEIGHT * bearing
    ally, enemy = ally_and_enemy(team, np.array(credited.changes))
    gains = (config.enemy_weight * enemy - config.ally_weight * ally) / (HARM_SCALE * config.entropy_weight)
    errors = scores.harm[credited.tried] - torch.tensor(gains).to(scores.harm)
    # In the units of `policy_loss`, whatever the entropy's weight.
    return _HARM_WEIGHT * config.entropy_weight * errors.square().sum() + _BEARING_WEIGHT * bearing


def doubts(odds: np.ndarray) -> np.ndarray:
    """The judge's penalty before it has seen an edit: the gate's chance that it is broken, if it knows."""
    return np.nan_to_num(1 / (1 + np.exp(odds)))


def judged_doubts(credited: Credited, suspicions: dict[Edit, float]) -> np.ndarray:
    """`doubts`, moved by what the judge saw.

    Where the gate has an opinion, an edit is compared with the others of its kind. Every distractor can be
    spotted, so that alone would say nothing of which is broken.
    """
    odds = credited.odds.copy()
    for index, edit in enumerate(credited.edits):
        if edit in suspicions and np.isnan(odds[index]):
            odds[index] = -suspicions[edit]
        elif edit in suspicions:
            usual = np.mean([value for other, value in suspicions.items() if other.kind == edit.kind])
            odds[index] -= _SUSPICION_WEIGHT * (suspicions[edit] - usual)
    return doubts(odds)


def policy_loss(logits: torch.Tensor, costs: np.ndarray, entropy_weight: float) -> torch.Tensor:
    """Its gradient is the natural policy gradient of expected cost - entropy_weight × entropy.

    The plain gradient has the same minimum, logit = -cost / entropy_weight, but carries a factor
    p(1 - p): after a warm start at "keep" that is nearly zero, and the teams never edit again.
    """
    return (logits * torch.tensor(costs).to(logits) + entropy_weight / 2 * logits.square()).sum()


@dataclass
class Verdict:
    loss: torch.Tensor
    #: The share of the real and the mutated text that the judge told right.
    accuracy: float
    #: Its log-odds that each edit in view is an edit.
    suspicions: dict[Edit, float]


def judge(adversary: Adversary, mutation: Mutation, rng: np.random.Generator) -> Verdict:
    """Show the judge a real text and its mutation, cut to as many words so that it cannot just count."""
    size = max(1, round(_JUDGED_SHARE * min(len(mutation.source.split()), len(mutation.text.split()))))
    (real_start, real_end), (start, end) = _crop(mutation.source, size, rng), _crop(mutation.text, size, rng)
    real, mutated = adversary.encode(
        "judge", [mutation.source[real_start:real_end], mutation.text[start:end]]
    )
    (real_tokens, real_text), (tokens, text) = adversary.judge(real), adversary.judge(mutated)
    places = {edit: mutation.locate(edit) for edit in mutation.edits}
    seen = {edit: (a - start, b - start) for edit, (a, b) in places.items() if a < end and start < b}
    labels = torch.zeros_like(tokens)
    suspicions = {}
    for edit, first, stop in zip(seen, *mutated.token_ranges(list(seen.values())), strict=True):
        labels[first:stop] = 1
        suspicions[edit] = tokens[first:stop].detach().mean().item()
    texts = torch.stack([real_text, text])
    truth = torch.tensor([0.0, float(bool(seen))]).to(texts)
    token_loss = cross_entropy(
        torch.cat([real_tokens, tokens]), torch.cat([torch.zeros_like(real_tokens), labels])
    )
    accuracy = ((texts > 0) == truth).float().mean().item()
    return Verdict(4 * token_loss + cross_entropy(texts, truth), accuracy, suspicions)


def _crop(text: str, size: int, rng: np.random.Generator) -> Span:
    words = [word.span() for word in re.finditer(r"\S+", text)] or [(0, 0)]
    first = rng.integers(len(words) - size + 1)
    return words[first][0], words[first + size - 1][1]
