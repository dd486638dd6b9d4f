"""`tta_edit.train` and `tta_edit.finetune`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tta_edit.api.arguments import grouped, listed_data, listed_readers, paths_among
from tta_edit.augmenting.decoys import decoy_ids
from tta_edit.data.load import Data, load_paragraphs, name_of
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.models.address import is_url
from tta_edit.models.function import names_function
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.model_folder import check_unused
from tta_edit.models.opening import open_reader
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.training.config import load_config
from tta_edit.training.finetune_settings import FinetuneSettings

if TYPE_CHECKING:
    from tta_edit.training.finetune import Losses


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
    is_named = data is not None and all(isinstance(source, str | Path) for source in listed_data(data))
    if device is not None:
        settings["device"] = str(device)  # It may be a `torch.device`.
    given = settings.pop("readers", settings.pop("reader", None))
    readers = [
        str(one) if isinstance(one, str | Path) else open_reader(one)
        for one in listed_readers(() if given is None else given)
    ]
    if given is not None:
        settings["reader"] = [one if isinstance(one, str) else one.name for one in readers]
    chosen = load_config(config, settings | ({"data": data} if is_named else {}))
    has_objects = not all(isinstance(one, str) for one in readers)
    if chosen.co_train and (has_objects or any(is_url(one) or names_function(one) for one in chosen.reader)):
        raise InputError(
            "--co-train changes the readers' weights, which a function, an endpoint or a ready reader does "
            "not offer: leave it out, or give models by name"
        )
    paragraphs = (
        None
        if data is None or is_named
        else load_paragraphs(listed_data(data)[0], options=chosen.files.require_spans())
    )
    from tta_edit.training import loop

    return loop.train(chosen, resume, readers if has_objects else None, paragraphs)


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
    schedule, learning, reading, options = grouped(
        settings, FinetuneSettings, LearnerSettings, ReaderSettings, ReadOptions
    )
    spans_only = options.require_spans()
    if not resume:
        check_unused(Path(output))
    sources = listed_data(data)
    paragraphs = [
        paragraph for source in sources for paragraph in load_paragraphs(source, options=spans_only)
    ]
    decoys = {name for source in sources for name in decoy_ids(source, options)}
    from tta_edit.training.finetune import finetune as train_reader

    held_out = []
    if dev is not None:
        from tta_edit.training.dev import unseen  # It brings in spaCy.

        held_out = unseen(load_paragraphs(dev, options=spans_only), paragraphs, name_of(dev))
    return train_reader(
        paragraphs,
        str(reader),
        Path(output),
        schedule,
        learning,
        reading,
        decoys,
        held_out,
        resume,
        device,
        paths_among(sources),
    )
