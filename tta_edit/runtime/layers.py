"""Finding a transformer's upper blocks, whatever its architecture calls them."""

from typing import Any

from torch import nn


def upper_blocks(model: Any, count: int | None) -> tuple[str, ...]:
    """The prefixes of the top blocks' names, or of all for None. No gradient has to pass below them."""
    depth = model.config.num_hidden_layers
    for name, module in model.named_modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return tuple(f"{name}.{index}." for index in range(max(0, depth - (count or depth)), depth))
    return ("",)  # ALBERT shares one block between all depths.


def upper_linear_layers(model: Any, count: int | None) -> list[str]:
    blocks = upper_blocks(model, count)
    return [
        name
        for name, part in model.named_modules()
        if isinstance(part, nn.Linear) and name.startswith(blocks)
    ]
