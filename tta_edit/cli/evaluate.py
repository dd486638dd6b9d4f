"""`tta-edit evaluate`."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from tta_edit.cli.augment import Workers
from tta_edit.cli.options import (
    ComparedMutators,
    Json,
    Overwrite,
    Predictions,
    Readers,
    interruptible,
    settings_as_flags,
)
from tta_edit.data.options import ReadOptions
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import PROFILE_QUESTIONS, Subset
from tta_edit.models.reader_settings import AnyReaderSettings


@settings_as_flags
def evaluate(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, scored as one.")],
    editing: ComparedMutators,
    reader_settings: AnyReaderSettings,
    read_options: ReadOptions,
    reader: Readers = None,
    predictions: Predictions = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Your own score(question, reply, golds), from 0 to 1."),
    ] = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Exit with status 3 if a reader loses more.")
    ] = None,
    only: Annotated[Subset | None, typer.Option(help="Score these questions alone.")] = None,
    max_questions: Annotated[int | None, typer.Option(min=1, metavar="N", help="Score a random N.")] = None,
    profile_questions: Annotated[
        int, typer.Option(min=0, metavar="N", help="Try each skill alone on a random N of them.")
    ] = PROFILE_QUESTIONS,
    worst_case: Annotated[
        bool, typer.Option("--worst-case", help="Add each question's lowest score over its attacked copies.")
    ] = False,
    variants: Annotated[int, typer.Option(min=1, metavar="N", help="Mutations of each paragraph.")] = 1,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Fixes the subset, the edits and the intervals.")
    ] = 0,
    rows: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every answer, as .csv, .jsonl and so on.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score nothing: write the questions that --predictions needs."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    workers: Workers = None,
) -> None:
    """Score readers, by default the two default ones, and say where they fail.

    With --adversary, or any other flag for editing, also score them on mutated text, skill by skill.
    """
    from tta_edit.api import evaluating

    if fail_above is not None and not 0 <= fail_above <= 100:
        raise InputError(f"--fail-above is {fail_above}: give points from 0 to 100")
    is_editing = variants > 1 or fail_above is not None or editing != ComparedMutators(device=editing.device)
    settings: dict[str, Any] = {
        "adversary": editing.builders() if is_editing else None,
        "variants": variants,
        "only": only,
        "max_questions": max_questions,
        "profile_questions": profile_questions,
        "worst_case": worst_case,
        "seed": seed,
        "device": editing.device,
        "overwrite": overwrite,
        "workers": workers,
        **asdict(read_options),
    }
    if export:
        if reader or predictions or rows or as_json:
            raise InputError("--export scores nothing: leave out --reader, --predictions, --rows and --json")
        if metric or fail_above is not None:
            raise InputError("--export scores nothing: leave out --metric and --fail-above")
        with interruptible("nothing was written"):
            count = evaluating.export_questions(data, export, **settings)
        print(f"Wrote {counted(count, 'question')} to {export}.")
        print("Answer them, then run this again with --predictions FILE in place of --export.")
        return
    settings |= {"metric": metric, **asdict(reader_settings)}
    # What a user's function prints is no part of the result.
    with interruptible("nothing was written"), redirect_stdout(sys.stderr):
        result = evaluating.evaluate(data, reader, predictions=predictions or (), rows=rows, **settings)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        result.show(Console())
    if fail_above is not None:
        name, drop = max(zip(result.names, result.drops, strict=True), key=lambda pair: pair[1])
        if round(drop, 6) > fail_above:
            print(f"Failed: {name} loses {drop:.1f} points, more than {fail_above:g}.", file=sys.stderr)
            raise typer.Exit(3)
