"""The processes that share a run, and the device of this one."""

import atexit
import os
from collections.abc import Collection
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object, reduce

from tta_edit.errors import InputError
from tta_edit.runtime.devices import own_device
from tta_edit.runtime.launchers import current_launch

T = TypeVar("T")

#: The others wait while the first process scores the dev data, or reads the whole input.
_PATIENCE = timedelta(hours=12)


class Processes:
    """The processes of a launch. Accelerate only carries their messages, and a lone process skips it.

    An `Accelerator` would fix one device and precision for the rest of the caller's program, and reset the
    gradient accumulation of the caller's own.
    """

    def __init__(self, device: str | torch.device | None = None) -> None:
        self.device = own_device(device)
        self.count, self.index = 1, 0
        if launch := current_launch():
            launch.announce()
            self._owns_group = not torch.distributed.is_initialized()
            if self._owns_group and self.device.type != "cpu" and not os.environ.get("MASTER_ADDR"):
                raise InputError(
                    "the processes may be on several machines: set MASTER_ADDR to the first one's"
                )
            self._state = PartialState(cpu=self.device.type == "cpu", timeout=_PATIENCE)
            self.count, self.index = self._state.num_processes, self._state.process_index
            if self.count == 1:
                raise InputError(
                    f"{launch.size} processes were launched, but Accelerate has started as one: "
                    "use `accelerate launch`, or make your Accelerator after this call"
                )

    @property
    def is_first(self) -> bool:
        return self.index == 0

    def gather(self, value: T) -> list[T]:
        """Each process's value, in order."""
        return gather_object([value]) if self.count > 1 else [value]

    def average_gradients(self, weights: Collection[torch.nn.Parameter], step: int) -> None:
        """Give each weight the mean of its gradients in all the processes.

        DistributedDataParallel would do this, but cannot follow adapters that switch within a step.
        """
        gradients = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        if self.count > 1:
            flat = torch.cat([gradient.flatten() for gradient in gradients])
            # A group that the caller started may talk through another kind of device.
            mean = reduce(flat.to(self._state.device), "mean").to(flat.device)
            gradients = list(mean.split([weight.numel() for weight in weights]))
        if not torch.nn.utils.get_total_norm(gradients).isfinite():
            raise InputError(f"the loss is not finite at step {step}: check the learning rates and readers")
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = gradient.view_as(weight)

    def wait(self) -> None:
        if self.count > 1:
            self._state.wait_for_everyone()

    def finish(self) -> None:
        """The group lasts until the program ends, since Accelerate cannot start it a second time."""
        self.wait()
        if self.count > 1 and self._owns_group:
            atexit.register(self._state.destroy_process_group)
