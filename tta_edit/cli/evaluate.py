"""`tta-edit evaluate`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console

from tta_edit.cli.options import Json, MutatorOptions, settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.evaluation.cases import Subset
from tta_edit.models.reader_settings import DEFAULT_READERS, ReaderSettings


@settings_as_flags
def evaluate(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, scored as one.")],
    editing: MutatorOptions,
    reader_settings: ReaderSettings,
    read_options: ReadOptions,
    reader: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A QA model's folder or hub id. By default the two default readers."
        ),
    ] = None,
    only: Annotated[Subset | None, typer.Option(help="Score these questions alone.")] = None,
    max_questions: Annotated[int | None, typer.Option(min=1, metavar="N", help="Score a random N.")] = None,
    worst_case: Annotated[
        bool, typer.Option("--worst-case", help="Add each question's lowest score over its attacked copies.")
    ] = False,
    variants: Annotated[int, typer.Option(min=1, metavar="N", help="Mutations of each paragraph.")] = 1,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Fixes the subset, the edits and the intervals.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Score readers by exact match and F1.

    With --adversary, or any other flag for editing, also score them on mutated text and give the paired drop.
    """
    from tta_edit.api import evaluating

    result = evaluating.evaluate(
        data,
        reader or DEFAULT_READERS,
        editing.build if variants > 1 or editing != MutatorOptions(device=editing.device) else None,
        variants=variants,
        only=only,
        max_questions=max_questions,
        worst_case=worst_case,
        seed=seed,
        device=editing.device,
        **asdict(reader_settings),
        **asdict(read_options),
    )
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        result.show(Console())
