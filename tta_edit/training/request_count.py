"""How many requests a run will make of a function or an endpoint."""

from collections.abc import Iterable, Sequence

from tta_edit.data.survey import counted
from tta_edit.labels.examples import Paragraph
from tta_edit.progress import progress_bar, untracked
from tta_edit.runtime.processes import Processes
from tta_edit.training.credit import CreditAssigner
from tta_edit.training.log import RunLog
from tta_edit.training.metered import MeteredReader


def announce_requests(
    assigner: CreditAssigner,
    batches: Iterable[Sequence[Paragraph]],
    processes: Processes,
    log: RunLog,
    held_out: int = 0,
) -> None:
    """Say the most that the run will ask of each such reader. Every process must call it.

    `batches` are those that this process has yet to train on. `held_out` is the most that scoring adds.
    """
    readers = [reader for reader in assigner.readers if isinstance(reader, MeteredReader)]
    if not readers or not assigner.cache:
        return
    paragraphs = list(dict.fromkeys(paragraph for batch in batches for paragraph in batch))
    track = progress_bar if processes.is_first else untracked
    trials = assigner.trials_ahead(track(paragraphs, "counting requests"))
    for reader in readers:
        count = len(set().union(*processes.gather(reader.unpaid(trials, assigner.cache))))
        parts = f": {count:,} to train, and {held_out:,} to score held-out questions" if held_out else ""
        if processes.is_first:
            log.say(
                f"This run will make at most {counted(count + held_out, 'request')} of {reader.name}{parts}."
            )
