"""`tta-edit split`."""

from pathlib import Path
from typing import Annotated

import typer

from tta_edit.cli.options import Overwrite, Source, settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_path
from tta_edit.data.survey import counted
from tta_edit.splitting.sides import SplitSettings
from tta_edit.splitting.split import mutated_path, split_file


@settings_as_flags
def split(
    source: Source,
    train: Annotated[Path, typer.Option(metavar="OUT", help="The file to train on.")],
    test: Annotated[Path, typer.Option(metavar="OUT", help="The file to test on.")],
    settings: SplitSettings,
    read_options: ReadOptions,
    overwrite: Overwrite = False,
) -> None:
    """Split a data set. A document, its mutated copies and its near-duplicates stay on one side."""
    summary = split_file(source, train, test, settings, read_options, overwrite)
    for line in summary.read.lines():
        print(line)
    if summary.fields:
        print(f"Told documents apart by {', '.join(map(repr, summary.fields))}.")
    elif settings.by == "document":
        print("No field tells documents apart: if there is one, name it with --document-column.")
    share = 1 - summary.train / (summary.train + summary.test + summary.mutated)
    print(f"Split {summary.families:,} groups of related paragraphs: the test side has {share:.0%}.")
    print(f"Questions: {summary.train:,} in {train}, and {summary.test:,} in {test}.")
    if summary.mutated:
        print(f"Mutated questions of the test side: {summary.mutated:,} in {mutated_path(test)}.")
    if summary.escaped:
        print(f"Escaped {counted(summary.escaped, 'cell')} that a spreadsheet would run as formulas.")
    if summary.logs:
        print(f"The parts of the edit log are in {', '.join(map(str, summary.logs))}.")
    if summary.read.set_aside:
        print(f"What was set aside is in {set_aside_path(train)}.")
