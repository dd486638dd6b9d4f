"""What each team minimises:  ally's loss - λ × enemy's loss + μ × judge's penalty.

A policy that minimises its expected cost, less a reward for entropy, makes an edit with the log-odds
-cost / entropy_weight. So each score is fitted to that, by least squares, which is the natural policy
gradient. The plain one carries a factor p(1 - p), and stalls wherever the policy is sure.
"""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tta_edit.adversary.heads import AIMED_WEIGHT, HARM_SCALE, Scores
from tta_edit.training.config import TrainConfig
from tta_edit.training.credit import Credited

#: The log-odds of an edit that the warm start teaches: about 1 in 150.
WARM_START_LOGIT = -5.0
#: A trial is far noisier than a penalty. Any more, and its noise would swamp the layers that both share.
_TRIAL_WEIGHT = 0.012
_BEARING_WEIGHT = 3.0


def team_loss(
    team: str, scores: Scores, credited: Credited, spotted: np.ndarray, mu: float, config: TrainConfig
) -> torch.Tensor:
    """`spotted` has the discriminator's penalty for each candidate, or NaN where it has not read it."""

    def fit(log_odds: torch.Tensor, costs: np.ndarray) -> torch.Tensor:
        errors = log_odds + torch.tensor(costs).to(log_odds) / config.entropy_weight
        return config.entropy_weight / 2 * errors.square().sum()

    # The readers' terms are paid on a question that the edit bears on, which is the case when it is aimed.
    ally, enemy = ally_and_enemy(team, np.reshape(credited.changes, (-1, 2)))
    readers = config.ally_weight * ally - config.enemy_weight * enemy
    harm = _TRIAL_WEIGHT * fit(HARM_SCALE * scores.harm[credited.tried], readers)

    # The judge's are paid whenever it is made. Aiming weighs μ × `spotted` as it does the readers' terms.
    judge = doubts(credited.odds) + AIMED_WEIGHT * mu * spotted
    costs = judge + config.guard_weight * credited.rejected - config.edit_reward
    read = np.flatnonzero(~np.isnan(spotted))
    base = fit(scores.base[read], costs[read]) * len(spotted) / max(1, len(read))

    # Blind choice also needs the chance that a question is such a one, which the guard knows at no cost.
    bearing = cross_entropy(scores.bearing, torch.tensor(credited.bearing).to(scores.harm), reduction="sum")
    return harm + base + _BEARING_WEIGHT * bearing


def ally_and_enemy(team: str, by_reader: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = by_reader.T
    return (first, second) if team == "A" else (second, first)


def doubts(odds: np.ndarray) -> np.ndarray:
    """The chance that each edit is faulty, as far as the judge knows it from labels."""
    return np.nan_to_num(1 / (1 + np.exp(odds)))


def keep_loss(logits: torch.Tensor) -> torch.Tensor:
    return (logits - WARM_START_LOGIT).square().mean()
