import os
from unittest.mock import patch

import pytest

from tta_edit.integrations.datasets import AugmentBatch

LOOPBACK_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_OFFLINE": "1",
}


@pytest.fixture
def ray(run_example):
    """One local node on loopback, with one worker, started in the examples' folder."""
    with patch.dict(os.environ, LOOPBACK_ONLY):
        import ray
        from ray._private import ray_constants
        from ray._private.node import Node

        assert not ray_constants.ENABLE_RAY_CLUSTER, "ray was imported before it was told to stay on loopback"
        # Even with the dashboard and usage statistics off, this server probes cloud metadata addresses.
        with patch.object(Node, "start_api_server"):
            ray.init("local", num_cpus=1, include_dashboard=False, object_store_memory=100 * 2**20)
        yield ray
        ray.shutdown()


def test_the_example_and_small_batches_give_the_rows_of_augment(ray, run_example, mutator, eager, squad):
    assert run_example("Ray Data")["augmented"] == mutator.augment(squad, seed=0)
    mapped = ray.data.from_items(squad, override_num_blocks=1).map_batches(AugmentBatch(eager), batch_size=1)
    assert mapped.take_all() == eager.augment(squad, seed=0)
