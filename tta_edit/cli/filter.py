"""`tta-edit filter`."""

from pathlib import Path
from typing import Annotated

import typer

from tta_edit.cli.options import Output, Overwrite, settings_as_flags
from tta_edit.data.edit_log import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.survey import counted
from tta_edit.filtering.filter import filter_file


@settings_as_flags
def filter_copies(
    augmented: Annotated[
        Path, typer.Argument(metavar="AUGMENTED", help="A file from `augment`, with its edit log beside it.")
    ],
    verdicts: Annotated[
        list[Path],
        typer.Option(metavar="FILE", help="The marks from the report. Of several files, a later one wins."),
    ],
    output: Output,
    read_options: ReadOptions,
    overwrite: Overwrite = False,
) -> None:
    """Write an augmented data set and its edit log without the copies that were marked bad."""
    summary = filter_file(augmented, verdicts, output, read_options, overwrite)
    print(
        f"Dropped {counted(summary.dropped, 'mutated question')} marked bad. Kept {summary.good:,} marked "
        f"good, {summary.unmarked:,} with no mark and {counted(summary.originals, 'original')}."
    )
    if summary.escaped:
        print(f"Escaped {counted(summary.escaped, 'cell')} that a spreadsheet would run as formulas.")
    print(f"The data is in {output}, and the edit log in {log_path(output)}.")
