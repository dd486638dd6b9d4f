"""`tta-edit finetune`."""

from statistics import fmean
from typing import Annotated, Any

import typer

from tta_edit.cli.options import BaseReader, Device, ModelFolder, Resume, resumable
from tta_edit.cli.train import given, with_settings
from tta_edit.training.finetune_settings import FINETUNE_GROUPS


@with_settings(*FINETUNE_GROUPS)
def finetune(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, used as one.")],
    reader: BaseReader,
    output: ModelFolder,
    dev: Annotated[str | None, typer.Option(metavar="DATA", help="Data to score before and after.")] = None,
    device: Device = None,
    resume: Resume = False,
    **flags: Any,
) -> None:
    """Train a reader, and save it as an ordinary Hugging Face model."""
    from tta_edit.api import training as api

    with resumable():
        losses = api.finetune(data, reader, output, dev=dev, device=device, resume=resume, **given(flags))
    tenth = max(1, len(losses) // 10)
    first, last = fmean(losses[:tenth]), fmean(losses[-tenth:])
    print(f"The loss went from {first:.2f} to {last:.2f} in {len(losses):,} steps.")
    if losses.dev:
        print(f"\n{losses.dev}\n")
    print(f"The reader is in {output}. Score it with: tta-edit evaluate DATA --reader {output}")
