"""The rule that picks a device, on a faked machine with two GPUs and MPS."""

from types import SimpleNamespace

import pytest
import torch

from tta_edit import InputError
from tta_edit.runtime import devices
from tta_edit.runtime.devices import USE_CPU, own_device, pick_device, seeded


@pytest.fixture
def machine(monkeypatch):
    """It gives a function that sets variables."""

    def empty(size, device):
        numbered = device.type == "cpu" or device.index is not None
        return SimpleNamespace(device=device if numbered else torch.device(device.type, 0))

    for module, count in ((torch.cuda, 2), (torch.mps, 1)):
        monkeypatch.setattr(module, "is_available", lambda: True)
        monkeypatch.setattr(module, "device_count", lambda count=count: count)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices.torch, "empty", empty)
    monkeypatch.delenv(USE_CPU, raising=False)
    return lambda **variables: [monkeypatch.setenv(name, str(value)) for name, value in variables.items()]


@pytest.mark.parametrize(
    ("variables", "name", "expected"),
    [
        ({}, None, "cuda:0"),
        ({}, "cpu", "cpu"),
        ({}, "cuda:1", "cuda:1"),
        ({}, "mps", "mps:0"),
        ({USE_CPU: "True"}, None, "cpu"),
        ({USE_CPU: "1"}, "cuda", "cuda:0"),
        ({USE_CPU: "False"}, None, "cuda:0"),
        ({USE_CPU: ""}, None, "cuda:0"),
        ({"WORLD_SIZE": 1, "LOCAL_RANK": 0}, "cuda:1", "cuda:1"),
        ({"WORLD_SIZE": 4, "LOCAL_RANK": 1}, None, "cuda:1"),
        ({"OMPI_COMM_WORLD_SIZE": 4, "OMPI_COMM_WORLD_LOCAL_RANK": 1}, None, "cuda:1"),
        ({"PMI_SIZE": 4, "PMI_RANK": 3}, None, "cuda:1"),
        ({"WORLD_SIZE": 4, "LOCAL_RANK": 3}, "cuda", "cuda:1"),
        ({"WORLD_SIZE": 4, "LOCAL_RANK": 1}, "cuda:1", "cuda:1"),
        ({"WORLD_SIZE": 4, "LOCAL_RANK": 1}, "cpu", "cpu"),
        ({"WORLD_SIZE": 4, "LOCAL_RANK": 1, USE_CPU: "yes"}, None, "cpu"),
    ],
)
def test_the_rule(machine, variables, name, expected):
    machine(**variables)
    assert pick_device(name) == own_device(name) == torch.device(expected)


@pytest.mark.parametrize(("fact", "value"), [("is_available", False), ("_is_in_bad_fork", True)])
def test_where_cuda_cannot_start_the_cpu_is_used_and_not_mps(machine, monkeypatch, fact, value):
    monkeypatch.setattr(torch.cuda, fact, lambda: value)
    assert pick_device() == torch.device("cpu")


def test_a_variable_that_is_neither_true_nor_false_is_named(machine):
    machine(**{USE_CPU: "please"})
    with pytest.raises(InputError, match=f"{USE_CPU} is 'please'"):
        pick_device()


@pytest.mark.parametrize(("name", "cure"), [("cuda:1", "--gpu_ids"), ("mps", "launch one")])
def test_processes_that_share_work_may_not_share_a_named_gpu(machine, name, cure):
    machine(WORLD_SIZE=2, LOCAL_RANK=0)
    assert pick_device(name).type in name
    with pytest.raises(InputError, match=cure):
        own_device(name)


@pytest.mark.parametrize("name", ["mps:0", "cuda:1"])
def test_a_gpu_is_seeded_and_then_put_back(monkeypatch, name):
    device, generator = torch.device(name), torch.Generator()
    module = torch.get_device_module(device)
    monkeypatch.setattr(module, "get_rng_state", lambda _: generator.get_state())
    monkeypatch.setattr(module, "set_rng_state", lambda state, _: generator.set_state(state))
    monkeypatch.setattr(torch.mps, "manual_seed", generator.manual_seed)
    monkeypatch.setattr(torch.cuda, "default_generators", (None, generator))
    before = generator.manual_seed(1).get_state(), torch.get_rng_state()
    with seeded(7, device):
        assert generator.initial_seed() == torch.initial_seed() == 7
    torch.testing.assert_close((generator.get_state(), torch.get_rng_state()), before)
