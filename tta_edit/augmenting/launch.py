"""Sharing a job among the processes of `accelerate launch`. Only the first one touches any file."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tta_edit.augmenting.copy_maker import CopyMaker, Made
from tta_edit.augmenting.summary import AugmentSummary
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph
from tta_edit.runtime.forks import batched
from tta_edit.runtime.processes import Processes

if TYPE_CHECKING:
    from tta_edit.augmenting.job import Job

#: How many times longer a round is if each process has workers, since they are forked anew for each.
_LONGER_WITH_WORKERS = 4


def run_in_launch(job: "Job") -> AugmentSummary | None:
    """The first process runs the job. The others edit the rounds that it sends, until it sends None."""
    processes, summary = Processes(job.device), None

    def load_shared() -> SharedCopies:
        return SharedCopies(job.load_maker(), processes, job.save_every)

    if processes.is_first:
        try:
            # The launcher has already shared out the cores.
            summary = replace(job, load_maker=load_shared, workers=job.workers or 1).read_edit_write()
        except InputError:  # After other errors the processes may be out of step: the launcher ends them.
            processes.gather(None)
            processes.finish()
            raise
        summary.processes *= processes.count
        processes.gather(None)
    else:
        shared = load_shared()
        while task := processes.gather(None)[0]:
            shared.edit_round(*task)
    processes.finish()
    return summary


class SharedCopies:
    """A `CopyMaker` that gives each process `share` paragraphs a round."""

    def __init__(self, maker: CopyMaker, processes: Processes, share: int) -> None:
        self.maker, self.settings, self.processes, self.share = maker, maker.settings, processes, share

    def each(self, paragraphs: Iterable[Paragraph], seed: int, workers: int = 1) -> Made:
        count = self.processes.count
        size = self.share * count * (1 if workers == 1 else workers * _LONGER_WITH_WORKERS)
        for batch in batched(paragraphs, size):
            shares = self.edit_round(*self.processes.gather((batch, seed, workers, self.settings))[0])
            for share in shares:
                if isinstance(share, InputError):
                    raise share
            yield from ((paragraph, shares[n % count][n // count]) for n, paragraph in enumerate(batch))

    def edit_round(self, batch: list[Paragraph], seed: int, workers: int, settings: Any) -> list[Any]:
        """Edit this process's share. Returns each process's outcomes, or the error that it met."""
        index, count = self.processes.index, self.processes.count
        mine: Any
        try:
            if self.settings != settings:
                raise InputError(f"process {index} has another adversary or other flags: give all the same")
            mine = [outcomes for _, outcomes in self.maker.each(batch[index::count], seed, workers)]
        except InputError as error:
            mine = error
        return self.processes.gather(mine)
