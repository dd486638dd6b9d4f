"""Choosing a device and a precision."""

import torch

from tta_edit.errors import InputError


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, or CUDA when present."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"device '{name}' is not available here: use cpu, or leave the device out"
        ) from error


def usable_device(name: str | None) -> torch.device:
    """As `pick_device`, but the CPU in a process forked from one that uses CUDA, where CUDA cannot start."""
    return pick_device("cpu" if torch.cuda._is_in_bad_fork() else name)


def fast_dtype(device: torch.device) -> torch.dtype:
    """The quickest type to compute in. Where bf16 is only emulated it is five times slower than fp32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    has = torch.cpu.get_capabilities()
    native = device.type == "cpu" and (has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """For training: bf16 where the hardware has it. fp16 would need its gradients scaled, so is not used."""
    return torch.autocast(
        device.type, torch.bfloat16, enabled=enabled and fast_dtype(device) == torch.bfloat16
    )
