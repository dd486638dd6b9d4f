"""`tta_edit.harden`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tta_edit.api.arguments import AdversarySource, grouped, open_adversary, paths_among
from tta_edit.data.load import Data
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.hardening.settings import HardenSettings, Mix
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.runtime.forks import check_workers

if TYPE_CHECKING:
    from tta_edit.hardening.result import Hardening


def harden(
    data: Data,
    reader: str | Path,
    output: str | Path,
    *,
    dev: Data | None = None,
    adversary: AdversarySource = "shipped",
    avoid_words: Iterable[str] = (),
    device: str | None = None,
    resume: bool = False,
    workers: int | None = 1,
    **settings: Any,
) -> "Hardening":
    """Train a reader on a mix of copies, save it in the new folder `output`, and compare it with a control.

    `data` and `dev` are each a path, a hub id, rows or a data frame. Without `dev`, `data` is split by
    document. `reader` is the folder or hub id of a QA model or a bare encoder. `workers` is the number of
    processes that edit, or None for one on each core. Other keywords are named as the flags of
    `tta-edit harden` are, such as `max_steps=100`, `seed=1` or `leave_out="hearsay"`.
    """
    hardening, mix, learning, reading, options = grouped(
        settings, HardenSettings, Mix, LearnerSettings, ReaderSettings, ReadOptions
    )
    options = options.require_spans()
    if workers is not None:
        check_workers(workers)
    if avoid_words and not isinstance(adversary, str | Path):
        raise InputError("avoid_words is for an adversary that is given by name: give them to your Mutator")
    from tta_edit.hardening import job, sides
    from tta_edit.runtime.processes import Processes
    from tta_edit.training.finetune import Finetuning
    from tta_edit.training.unfinished import Unfinished

    run = Unfinished(Path(output), "harden", resume)
    chosen = sides.choose_sides(data, dev, hardening, options)
    finetuning = Finetuning(str(reader), hardening.finetuning, learning, reading, Processes(device))
    mutator = open_adversary(adversary, avoid_words=avoid_words, device=device)
    return job.harden(chosen, finetuning, mutator, mix, run, paths_among([data, dev]), workers)
