"""Choosing a device and a precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from tta_edit.errors import InputError
from tta_edit.runtime.launchers import current_launch

USE_CPU = "ACCELERATE_USE_CPU"
#: As Accelerate reads its variables.
_TRUE, _FALSE = ("1", "true", "t", "yes", "y", "on"), ("", "0", "false", "f", "no", "n", "off")


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """Choose the named device, or else the CPU under ACCELERATE_USE_CPU, or else CUDA when present.

    A GPU comes with its number, so that a model stays where it was put.
    """
    name = _default_type() if name is None else name
    try:
        return torch.empty(0, device=_numbered(torch.device(name))).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"device '{name}' is not available here: give another, such as cpu") from error


def _default_type() -> str:
    """Never MPS, which Accelerate would take: nothing here has been run on it."""
    use_cpu = os.environ.get(USE_CPU, "")
    if use_cpu.lower() not in _TRUE + _FALSE:
        raise InputError(f"{USE_CPU} is {use_cpu!r}: set it to true or false")
    must_use_cpu = use_cpu.lower() in _TRUE or torch.cuda._is_in_bad_fork()
    return "cpu" if must_use_cpu or not torch.cuda.is_available() else "cuda"


def _numbered(device: torch.device) -> torch.device:
    """Of several processes, each takes the GPU that Accelerate gives it."""
    if device.type == "cpu" or device.index is not None or (launch := current_launch()) is None:
        return device
    count = max(1, torch.get_device_module(device).device_count())
    return torch.device(device.type, launch.local_rank % count)


def own_device(name: str | torch.device | None = None) -> torch.device:
    """As `pick_device`, for work that the processes of a launch share: none may take another's GPU."""
    device = pick_device(name)
    if current_launch() is None or device.type == "cpu":
        return device
    if device.type == "mps":
        raise InputError("device 'mps' cannot serve several processes: launch one, or give the device cpu")
    if device != pick_device(device.type):
        raise InputError(
            f"device '{name}' is one GPU, but each process of this launch takes its own: "
            f"give the device {device.type}, and choose the GPUs with `accelerate launch --gpu_ids`"
        )
    return device


def usable_device(name: str | None) -> torch.device:
    """As `pick_device`, but the CPU in a process forked from one that uses CUDA, where CUDA cannot start."""
    return pick_device("cpu" if torch.cuda._is_in_bad_fork() else name)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Random numbers that depend on `seed` alone. The global state is left as it was."""
    with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.default_generators[device.index or 0].manual_seed(seed)
        elif device.type != "cpu":
            torch.get_device_module(device).manual_seed(seed)
        yield


def fast_dtype(device: torch.device) -> torch.dtype:
    """The quickest type to compute in. Where bf16 is only emulated it is five times slower than fp32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    return torch.bfloat16 if device.type == "cpu" and _cpu_has_bf16() else torch.float32


def _cpu_has_bf16() -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # An older torch has no public way to ask.
        return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    has = torch.cpu.get_capabilities()
    return bool(has.get("avx512_bf16") or has.get("amx_bf16"))


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """For training: bf16 where the hardware has it. fp16 would need its gradients scaled, so is not used."""
    has_bf16 = fast_dtype(device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bf16)
