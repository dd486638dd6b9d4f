"""`tta_edit.train`, `finetune` and `harden`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from tta_edit.api.arguments import AdversarySource, grouped, listed, listed_data, open_adversary, paths_among
from tta_edit.data.edit_log import decoy_ids
from tta_edit.data.load import Data, load_paragraphs, name_of
from tta_edit.errors import InputError
from tta_edit.hardening.settings import HARDEN_GROUPS
from tta_edit.models.opening import open_reader
from tta_edit.training.config import load_config
from tta_edit.training.finetune_settings import FINETUNE_GROUPS

if TYPE_CHECKING:
    from tta_edit.hardening.result import Hardening
    from tta_edit.training.finetune import Losses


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


def train(
    data: Data | Sequence[str | Path] | None = None,
    *,
    config: str | Path | None = None,
    device: str | None = None,
    resume: bool = False,
    **settings: Any,
) -> Path:
    """Train an adversary.

    It prints its scores on held-out questions as it goes. The loss of a reader that is a function or an
    endpoint is 1 − F1, and the run says how many requests it will make before it makes one.

    Args:
        data: A path or a list of paths, a hub id, rows or a data frame. By default the bundled sample.
        config: A YAML file of settings. The keywords override it.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
        resume: Whether to continue from the checkpoint in the run's folder.
        **settings: The flags of `tta-edit train`, such as `max_steps=400`, `output_dir="my-run"` or
            `readers=[first, second]`. A reader is a model's folder or hub id, an endpoint's URL, an
            `Answerer`, or a function `(question, context) -> answer` or its "MODULE:FUNCTION".

    Returns:
        The run's folder, which `Mutator.from_pretrained` opens.
    """
    if data is not None and all(isinstance(source, str | Path) for source in listed_data(data)):
        settings["data"], data = data, None
    if device is not None:
        settings["device"] = device
    readers = []
    if (given := settings.pop("readers", settings.pop("reader", None))) is not None:
        readers = [str(x) if isinstance(x, str | Path) else open_reader(x) for x in listed(given)]
        settings["reader"] = [one if isinstance(one, str) else one.name for one in readers]
    chosen = load_config(config, settings)
    from tta_edit.training import loop

    are_named = all(isinstance(one, str) for one in readers)
    return loop.train(chosen, resume, () if are_named else readers, cast("Data | None", data))


def finetune(
    data: Data | Sequence[str | Path],
    reader: str | Path,
    output: str | Path,
    *,
    dev: Data | None = None,
    device: str | None = None,
    resume: bool = False,
    **settings: Any,
) -> "Losses":
    """Fine-tune an extractive reader.

    Args:
        data: A path or a list of paths, a hub id, rows or a data frame.
        reader: The folder or hub id of a QA model or a bare encoder.
        output: A new or empty folder for the model.
        dev: Held-out data, on which the reader is scored before and after.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
        resume: Whether to continue a run that was cut short.
        **settings: The flags of `tta-edit finetune`, such as `epochs=2` or `reader_lora_rank=8`.

    Returns:
        A list of the loss at each step. With `dev`, the list's attribute `dev` has the scores.
    """
    schedule, learning, reading, options = grouped(settings, *FINETUNE_GROUPS)
    from tta_edit.runtime.processes import Processes
    from tta_edit.training.checkpoints import Unfinished
    from tta_edit.training.finetune import Finetuning
    from tta_edit.training.held_out import unseen

    spans_only, sources = options.require_spans(), listed_data(data)
    work = Unfinished(Path(output), paths_among(sources), resume, may_restart=True)
    paragraphs = [one for source in sources for one in load_paragraphs(source, options=spans_only)]
    decoys = {name for source in sources for name in decoy_ids(source, options)}
    held_out = []
    if dev is not None:
        held_out = unseen(load_paragraphs(dev, options=spans_only), paragraphs, name_of(dev))
    job = Finetuning(str(reader), schedule, learning, reading, Processes(device))
    return job.run(work, paragraphs, held_out, decoys)
