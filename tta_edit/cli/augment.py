"""`tta-edit augment`."""

from dataclasses import asdict, dataclass
from typing import Annotated

import typer

from tta_edit.cli.options import (
    MutatorOptions,
    Originals,
    Output,
    Overwrite,
    Resume,
    Seed,
    Source,
    Variants,
    resumable,
    settings_as_flags,
)
from tta_edit.data.edit_log import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_path
from tta_edit.flags import help_from_docstring
from tta_edit.models.reader_settings import AnyReaderSettings

Workers = Annotated[
    int | None,
    typer.Option(
        min=1, metavar="N", help="Processes that edit. By default, one on each core for a big file."
    ),
]


@help_from_docstring
@dataclass(frozen=True)
class BestOfOptions:
    """The flags with which two readers choose the copies.

    Args:
        best_of (N): Draw N variants, and keep what the ally still answers and the enemy finds hardest.
        ally (NAME|MODULE:FUNCTION|URL): With --best-of: the reader that must still answer.
        enemy (NAME|MODULE:FUNCTION|URL): With --best-of: the reader to fool.
    """

    best_of: int | None = None
    ally: str | None = None
    enemy: str | None = None


@settings_as_flags
def augment(
    source: Source,
    output: Output,
    editing: MutatorOptions,
    choosing: BestOfOptions,
    reader_settings: AnyReaderSettings,
    read_options: ReadOptions,
    variants: Variants = 1,
    originals: Originals = True,
    seed: Seed = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
    workers: Workers = None,
) -> None:
    """Write a data set with mutated copies of its questions, and an edit log beside it."""
    from tta_edit.api.files import augment_file

    with resumable():
        summary = augment_file(
            source,
            output,
            editing.build,
            variants=variants,
            originals=originals,
            seed=seed,
            device=editing.device,
            overwrite=overwrite,
            resume=resume,
            workers=workers,
            **asdict(choosing),
            **asdict(reader_settings),
            **asdict(read_options),
        )
    if summary is not None:
        print(summary)
        print(f"The data is in {output}, and the edit log in {log_path(output)}.")
        if summary.read.set_aside:
            print(f"What was set aside is in {set_aside_path(output)}.")
