"""What each team minimises:  ally's loss - λ × enemy's loss + μ × judge's penalty.

A policy that minimises its expected cost, less a reward for entropy, makes an edit with the log-odds
-cost / entropy_weight. So each score is fitted to that, by least squares, which is the natural policy
gradient. The plain one carries a factor p(1 - p), and stalls wherever the policy is sure.
"""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tta_edit.adversary.heads import AIMED_WEIGHT, HARM_SCALE, PolicyOutput
from tta_edit.training.config import TrainConfig
from tta_edit.training.trials import Candidates

#: A trial is far noisier than a penalty. Any more, and its noise would swamp the layers that both share.
_TRIAL_WEIGHT = 0.012
_BEARING_WEIGHT = 3.0


def reader_costs(ally: np.ndarray, enemy: np.ndarray, config: TrainConfig) -> np.ndarray:
    """[trial]: from what each trial's edit adds to the ally's loss and to the enemy's."""
    return config.ally_weight * ally - config.enemy_weight * enemy


def judge_penalties(found: Candidates, detected: np.ndarray, mu: float) -> np.ndarray:
    """[edit]: the chance that it is faulty by the judge's labels, and μ × the discriminator's penalty.

    Aiming weighs the second as it does the readers' terms. It is NaN where the discriminator has not read.
    """
    odds = np.array([edit.soundness for edit in found.edits], float)
    return np.nan_to_num(1 / (1 + np.exp(odds))) + AIMED_WEIGHT * mu * detected


def team_loss(
    scores: PolicyOutput, found: Candidates, readers: np.ndarray, judge: np.ndarray, config: TrainConfig
) -> torch.Tensor:
    """Fit a team's scores to the `reader_costs` and the `judge_penalties`."""

    def fit(log_odds: torch.Tensor, costs: np.ndarray) -> torch.Tensor:
        known = np.flatnonzero(~np.isnan(costs))
        errors = log_odds[known] + torch.tensor(costs[known]).to(log_odds) / config.entropy_weight
        return config.entropy_weight / 2 * errors.square().sum()

    # The readers' terms are paid on a question that the edit bears on, which is the case when it is aimed.
    harm = _TRIAL_WEIGHT * fit(HARM_SCALE * scores.harm[[trial.row for trial in found.trials]], readers)

    # The judge's are paid whenever it is made. The edits that it has read stand for all.
    costs = judge + config.guard_weight * found.rejected - config.edit_reward
    base = fit(scores.base, costs) * len(judge) / max(1, int(np.isfinite(judge).sum()))

    # Blind choice also needs the chance that a question is such a one, which the guard knows at no cost.
    bearing = cross_entropy(scores.bearing, torch.tensor(found.bearing).to(scores.harm), reduction="sum")
    return harm + base + _BEARING_WEIGHT * bearing
