"""Ray asks cloud metadata addresses where it runs, even with usage statistics off.

So this runs only where there is no network but loopback: `make test-hosts` arranges that.
"""

import fcntl
import os
import socket
import struct
from unittest.mock import patch

import pytest

from tta_edit.integrations.datasets import AugmentBatch

pytestmark = pytest.mark.skipif(
    [name for _, name in socket.if_nameindex()] != ["lo"], reason="needs a network of loopback alone"
)
LOOPBACK_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_OFFLINE": "1",
}
SET_INTERFACE_FLAGS, UP = 0x8914, 1


@pytest.fixture
def ray(run_example):
    """One local node with one worker, started in the examples' folder."""
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    with patch.dict(os.environ, LOOPBACK_ONLY):
        import ray
        from ray._private.node import Node

        # This is the server that asks. Ray Data does not need it.
        with patch.object(Node, "start_api_server"):
            ray.init("local", num_cpus=1, include_dashboard=False, object_store_memory=100 * 2**20)
        yield ray
        ray.shutdown()


def test_the_example_and_small_batches_give_the_rows_of_augment(ray, run_example, mutator, eager, squad):
    assert run_example("Ray Data")["augmented"] == mutator.augment(squad, seed=0)
    mapped = ray.data.from_items(squad, override_num_blocks=1).map_batches(AugmentBatch(eager), batch_size=1)
    assert mapped.take_all() == eager.augment(squad, seed=0)
