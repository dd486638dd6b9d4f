"""Processes that MPI started, on faked GPUs. Accelerate is real, and they talk through gloo on loopback."""

import multiprocessing
import os
import socket

import pytest
import torch
from accelerate import PartialState

from tta_edit import InputError
from tta_edit.runtime import processes


def placed(rank, local_size):
    facts = {"SIZE": 2, "RANK": rank, "LOCAL_SIZE": local_size, "LOCAL_RANK": rank}
    return {f"OMPI_COMM_WORLD_{name}": str(value) for name, value in facts.items()}


@pytest.fixture(autouse=True)
def on_a_gpu(monkeypatch):
    monkeypatch.setattr(processes, "own_device", lambda _: torch.device("cuda"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_each_rank_knows_its_place(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def backend(*_):
        """As Accelerate chooses on GPUs."""
        return ("gloo", "MULTI_GPU") if "LOCAL_RANK" in os.environ else (None, "NO")

    def launched(rank):
        os.environ.update(placed(rank, 2), MASTER_PORT=str(port), GLOO_SOCKET_IFNAME="lo")
        os.environ["ACCELERATE_TORCH_DEVICE"] = "cpu"
        PartialState._reset_state()
        launch = processes.Processes()
        assert (launch.count, launch.index, launch.gather(rank)) == (2, rank, [0, 1])

    monkeypatch.setattr(PartialState, "_prepare_backend", backend)
    children = [multiprocessing.get_context("fork").Process(target=launched, args=(rank,)) for rank in (0, 1)]
    for child in children:
        child.start()
    for child in children:
        child.join(120)
        child.kill()
    assert [child.exitcode for child in children] == [0, 0]


def test_several_machines_need_the_first_ones_address(monkeypatch):
    monkeypatch.setattr(os, "environ", placed(0, 1))
    with pytest.raises(InputError, match="set MASTER_ADDR"):
        processes.Processes()
