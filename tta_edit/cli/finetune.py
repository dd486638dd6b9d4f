"""`tta-edit finetune`."""

from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from tta_edit.cli.options import settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import ReaderSettings
from tta_edit.training.finetune_settings import FinetuneSettings


@settings_as_flags
def finetune(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, used as one.")],
    reader: Annotated[
        str, typer.Option(metavar="NAME", help="The folder or hub id of a QA model, or of a bare encoder.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder for the model.")
    ],
    settings: FinetuneSettings,
    learning: LearnerSettings,
    reading: ReaderSettings,
    read_options: ReadOptions,
) -> None:
    """Train a reader, and save it as an ordinary Hugging Face model."""
    from tta_edit.api import training

    given = asdict(settings) | asdict(learning) | asdict(reading) | asdict(read_options)
    losses = training.finetune(data, reader, output, **given)
    tenth = max(1, len(losses) // 10)
    first, last = fmean(losses[:tenth]), fmean(losses[-tenth:])
    print(f"The loss went from {first:.2f} to {last:.2f} in {len(losses):,} steps.")
    print(f"The reader is in {output}. Score it with: tta-edit evaluate DATA --reader {output}")
