"""Sharing paragraphs among the processes of `accelerate launch`. Only the first one touches any file."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

from tta_edit.augmenting.copy_maker import CopyMaker, Made, Outcome
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph
from tta_edit.runtime.launchers import current_launch

#: How many times longer a round is if each process has workers, since they are forked anew for each.
_LONGER_WITH_WORKERS = 4


class Launch:
    def __init__(self, device: str | None = None) -> None:
        self.count, self.index, self.processes = 1, 0, None
        if current_launch():
            from tta_edit.runtime.processes import Processes

            self.processes = Processes(device)
            self.count, self.index = self.processes.count, self.processes.index

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # After any other fault the processes may be out of step, and the launcher ends them.
        if kind is None or (self.index == 0 and issubclass(kind, InputError)):
            self.dismiss()

    def dismiss(self) -> None:
        if self.processes is not None:
            if self.index == 0:
                self.broadcast(None)
            self.processes.finish()
            self.processes = None

    def broadcast(self, task: Any) -> Any:
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([task])[0]

    def edit(
        self, maker: CopyMaker, waiting: Iterator[Paragraph], seed: int, workers: int, each: int
    ) -> Made:
        """A launch goes in rounds, with `each` paragraphs for a process."""
        if self.processes is None:
            yield from maker.each(waiting, seed, workers)
            return
        size = each * self.count * (1 if workers == 1 else workers * _LONGER_WITH_WORKERS)
        while paragraphs := list(islice(waiting, size)):
            shares = self.share(maker, *self.broadcast((paragraphs, seed, workers, maker.settings)))
            for share in shares:
                if isinstance(share, InputError):
                    raise share
            yield from ((one, shares[n % self.count][n // self.count]) for n, one in enumerate(paragraphs))

    def serve(self, maker: CopyMaker) -> None:
        """What each of the other processes does, until the first one dismisses it."""
        while task := self.broadcast(None):
            self.share(maker, *task)

    def share(
        self, maker: CopyMaker, paragraphs: list[Paragraph], seed: int, workers: int, settings: Any
    ) -> list[Any]:
        from accelerate.utils import gather_object

        mine: list[list[Outcome]] | InputError
        try:
            if maker.settings != settings:
                raise InputError(
                    f"process {self.index} has another adversary or other flags: give all the same"
                )
            mine = [own for _, own in maker.each(paragraphs[self.index :: self.count], seed, workers)]
        except InputError as error:
            mine = error
        return gather_object([mine])
