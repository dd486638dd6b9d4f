"""Sharing paragraphs among the processes of `accelerate launch`. Only the first one touches any file."""

import os
from datetime import timedelta
from typing import Any, Self

from tta_edit.augmenting.copy_maker import CopyMaker, Outcome
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph

#: The others wait while the first process reads the whole input.
PATIENCE = timedelta(hours=12)


class Workers:
    def __init__(self) -> None:
        self.count, self.index, self.state = 1, 0, None
        if int(os.environ.get("WORLD_SIZE", "1")) > 1 and "RANK" in os.environ:
            from accelerate import PartialState

            from tta_edit.runtime.devices import pick_device

            self.state = PartialState(cpu=pick_device().type == "cpu", timeout=PATIENCE)
            self.count, self.index = self.state.num_processes, self.state.process_index

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # After any other fault the processes may be out of step, and the launcher ends them.
        if kind is None or (self.index == 0 and issubclass(kind, InputError)):
            self.dismiss()

    def dismiss(self) -> None:
        if self.state is not None:
            if self.index == 0:
                self.broadcast(None)
            self.state.destroy_process_group()
            self.state = None

    def broadcast(self, task: Any) -> Any:
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([task])[0]

    def edit(self, maker: CopyMaker, paragraphs: list[Paragraph], seed: int) -> list[list[Outcome]]:
        if self.state is None:
            return [maker(paragraph, seed) for paragraph in paragraphs]
        shares = self.share(maker, *self.broadcast((paragraphs, seed, maker.settings)))
        for share in shares:
            if isinstance(share, InputError):
                raise share
        return [shares[n % self.count][n // self.count] for n in range(len(paragraphs))]

    def serve(self, maker: CopyMaker) -> None:
        """What each of the other processes does, until the first one dismisses it."""
        while task := self.broadcast(None):
            self.share(maker, *task)

    def share(self, maker: CopyMaker, paragraphs: list[Paragraph], seed: int, settings: Any) -> list[Any]:
        from accelerate.utils import gather_object

        mine: list[list[Outcome]] | InputError
        try:
            if maker.settings != settings:
                raise InputError(
                    f"process {self.index} has another adversary or other flags: give all the same"
                )
            mine = [maker(paragraph, seed) for paragraph in paragraphs[self.index :: self.count]]
        except InputError as error:
            mine = error
        return gather_object([mine])
