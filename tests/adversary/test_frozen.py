"""Editing does without peft, and gets what peft would give."""

import copy

import pytest
import torch

from tta_edit.adversary.network import ADAPTERS
from tta_edit.adversary.storage import (
    find_folder,
    load_adversary,
    load_frozen,
    save_adversary,
    weights_digest,
)

SHIPPED = find_folder(None)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_each_team_gets_the_very_weights_that_peft_merges(dtype):
    """The teams share weights, so casting the first must not round what the second is merged from."""
    trained, frozen = load_adversary(SHIPPED), load_frozen(SHIPPED)
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
        ours = {team: frozen.merged_encoder(team).to(dtype).state_dict() for team in "AB"}
    for team, weights in ours.items():
        merged = copy.deepcopy(trained.encoder).merge_and_unload(adapter_names=[ADAPTERS[team]])
        torch.testing.assert_close(weights, merged.to(dtype).state_dict(), rtol=0, atol=0)


def test_after_editing_it_is_saved_as_it_was_loaded(tmp_path):
    save_adversary(load_adversary(SHIPPED), tmp_path / "before")  # In today's format.
    frozen = load_frozen(tmp_path / "before")
    frozen.merged_encoder("A").to(torch.bfloat16)
    save_adversary(frozen, tmp_path / "after")
    assert weights_digest(tmp_path / "after") == weights_digest(tmp_path / "before")
