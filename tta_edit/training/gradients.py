"""Keeping processes in step."""

from collections.abc import Iterable

import torch

from tta_edit.errors import InputError
from tta_edit.runtime.processes import Processes


def average_gradients(parameters: Iterable[torch.nn.Parameter], processes: Processes, step: int) -> None:
    """Adapters are switched many times a step, which DistributedDataParallel cannot follow."""
    weights = list(parameters)
    gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
    if processes.count > 1:
        flat = processes.mean(torch.cat([gradient.flatten() for gradient in gradients]))
        gradients = list(flat.split([weight.numel() for weight in weights]))
    if not torch.nn.utils.get_total_norm(gradients).isfinite():
        raise InputError(
            f"the loss is not finite at step {step}, so the run stops with its checkpoints whole: "
            "lower the learning rates, or check the readers"
        )
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.grad = gradient.view_as(weight)
