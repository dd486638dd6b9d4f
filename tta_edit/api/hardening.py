"""`tta_edit.harden`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tta_edit.api.arguments import AdversarySource, grouped, open_adversary, paths_among
from tta_edit.data.load import Data
from tta_edit.errors import InputError
from tta_edit.hardening.settings import HARDEN_GROUPS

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
    """Train a reader on edited copies, and compare it with a control.

    The control is the same reader, trained on the unedited data.

    Args:
        data: A path, a hub id, rows or a data frame.
        reader: The folder or hub id of a QA model or a bare encoder.
        output: A new or empty folder for the model.
        dev: The data to test on. Without it, `data` is split by document.
        adversary: "shipped", "uniform", a run's folder, a hub id or a `Mutator`.
        avoid_words: Words and phrases whose sentences get no false answer. A ready `Mutator` takes its own.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
        resume: Whether to continue a run that was cut short.
        workers: How many processes edit. None takes one for each core on Linux, if the data is big enough.
        **settings: The flags of `tta-edit harden`, such as `max_steps=100`, `seed=1` or
            `leave_out="hearsay"`.

    Returns:
        A result with the `verdict`, the scores of the `control` and the `hardened` reader, their
        `difference`, and `to_dict()`.
    """
    own, mix, learning, reading, options = grouped(settings, *HARDEN_GROUPS)
    options = options.require_spans()
    if avoid_words and not isinstance(adversary, str | Path):
        raise InputError("avoid_words is for an adversary that is given by name: give them to your Mutator")
    from tta_edit.hardening import job, mixing, sides
    from tta_edit.runtime.processes import Processes
    from tta_edit.training.checkpoints import Unfinished
    from tta_edit.training.finetune import Finetuning

    work = Unfinished(Path(output), paths_among([data, dev]), resume)
    chosen = sides.choose_sides(data, dev, own, options)
    finetuning = Finetuning(str(reader), own.finetuning, learning, reading, Processes(device))
    mutator = open_adversary(adversary, avoid_words=avoid_words, device=device)
    mixer = mixing.Mixer(mutator, mix, own.seed, work.folder, workers)
    return job.harden(chosen, finetuning, mixer, work)
