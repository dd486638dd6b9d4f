"""Sharing frozen blocks changes a study's cost, and none of its figures."""

import pytest
import torch
from tiny import tiny_reader

from recipes.studies.frozen_blocks import share_frozen_blocks
from tta_edit.models.reader import Item, Reader, ReaderSettings
from tta_edit.runtime.layers import IS_TRANSFORMERS_4

ITEMS = [Item("what opened", f"{'the town river ' * length}mill", ((0, 3),)) for length in (1, 4, 9)]


def losses(reader):
    return [reading.loss for reading in reader.read(ITEMS)]


@pytest.mark.skipif(IS_TRANSFORMERS_4, reason="the studies run on the pinned versions")
def test_readers_read_as_before_and_share_only_equal_blocks(tmp_path):
    source, kept = tiny_reader(tmp_path / "reader"), tmp_path / "kept"
    files = []
    for changed in (None, 1, 0):
        reader = Reader(source, ReaderSettings(precision="fp32", abstain="never"))
        if changed is not None:
            torch.nn.init.normal_(reader.model.base_model.encoder.layer[changed].output.dense.weight)
        alone = losses(reader)
        share_frozen_blocks(reader.model, 1, kept)
        assert losses(reader) == pytest.approx(alone, abs=1e-4)
        files.append(len(list(kept.iterdir())))
    assert files == [3, 3, 6]
