"""`tta-edit finetune`."""

from dataclasses import asdict
from statistics import fmean
from typing import Annotated

import typer

from tta_edit.cli.options import BaseReader, Device, ModelFolder, Resume, resumable, settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.training.finetune_settings import FinetuneSettings


@settings_as_flags
def finetune(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, used as one.")],
    reader: BaseReader,
    output: ModelFolder,
    settings: FinetuneSettings,
    learning: LearnerSettings,
    reading: ReaderSettings,
    read_options: ReadOptions,
    dev: Annotated[
        str | None, typer.Option(metavar="DATA", help="Held-out data, to score before and after training.")
    ] = None,
    device: Device = None,
    resume: Resume = False,
) -> None:
    """Train a reader, and save it as an ordinary Hugging Face model."""
    from tta_edit.api import training

    given = asdict(settings) | asdict(learning) | asdict(reading) | asdict(read_options)
    with resumable():
        losses = training.finetune(data, reader, output, dev=dev, device=device, resume=resume, **given)
    tenth = max(1, len(losses) // 10)
    first, last = fmean(losses[:tenth]), fmean(losses[-tenth:])
    print(f"The loss went from {first:.2f} to {last:.2f} in {len(losses):,} steps.")
    if losses.dev:
        print(f"\n{losses.dev}\n")
    print(f"The reader is in {output}. Score it with: tta-edit evaluate DATA --reader {output}")
