"""`tta-edit evaluate`."""

import json
import shutil
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from tta_edit.cli import options
from tta_edit.cli.augment import Workers
from tta_edit.data.options import ReadOptions
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import QuestionSettings
from tta_edit.models.reader_settings import AnyReaderSettings


@options.settings_as_flags
def evaluate(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, scored as one.")],
    questions: QuestionSettings,
    editing: options.ComparedMutators,
    reader_settings: AnyReaderSettings,
    read_options: ReadOptions,
    reader: options.Readers = None,
    predictions: options.Predictions = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Your own score(question, reply, golds), from 0 to 1."),
    ] = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Exit with status 3 if a reader loses more.")
    ] = None,
    rows: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every answer, as a table.")] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score nothing: write the questions that --predictions needs."),
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    workers: Workers = None,
) -> None:
    """Score readers, by default the two default ones, and say where they fail.

    With --adversary, or any other flag for editing, also score them on mutated text, skill by skill.
    """
    from tta_edit.api import evaluating
    from tta_edit.evaluation.printing import summary

    if fail_above is not None and not 0 <= fail_above <= 100:
        raise InputError(f"--fail-above is {fail_above}: give points from 0 to 100")
    is_editing = fail_above is not None or editing != options.ComparedMutators(device=editing.device)
    adversary = editing.builders() if is_editing else None
    settings: dict[str, Any] = {"device": editing.device, "workers": workers, "overwrite": overwrite}
    settings |= asdict(questions) | asdict(read_options)
    if export:
        if reader or predictions or rows or as_json or metric or fail_above is not None:
            flags = "--reader, --predictions, --rows, --json, --metric and --fail-above"
            raise InputError(f"--export scores nothing: leave out {flags}")
        with options.interruptible("nothing was written"):
            count = evaluating.export_questions(data, export, adversary, **settings)
        print(f"Wrote {counted(count, 'question')} to {export}.")
        print("Answer them, then run this again with --predictions FILE in place of --export.")
        return
    settings |= asdict(reader_settings) | {"predictions": predictions or (), "metric": metric, "rows": rows}
    # What a user's function prints is no part of the result.
    with options.interruptible("nothing was written"), redirect_stdout(sys.stderr):
        result = evaluating.evaluate(data, reader, adversary, **settings)
    width = shutil.get_terminal_size().columns
    print(json.dumps(result.to_dict(), indent=2) if as_json else summary(result, width))
    if fail_above is not None:
        drop, name = max(zip(result.drops, result.names, strict=True))
        if round(drop, 6) > fail_above:
            print(f"Failed: {name} loses {drop:.1f} points, more than {fail_above:g}.", file=sys.stderr)
            raise typer.Exit(3)
