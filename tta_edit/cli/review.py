"""`tta-edit report` and `filter`, the two steps of reviewing copies."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tta_edit.cli.options import Device, Output, Overwrite, Predictions, Readers, settings_as_flags
from tta_edit.data.edit_log import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.survey import counted
from tta_edit.filtering.filter import filter_file
from tta_edit.models.reader_settings import AnyReaderSettings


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


@settings_as_flags
def report(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The HTML page to write.")],
    reader_settings: AnyReaderSettings,
    read_options: ReadOptions,
    augmented: Annotated[
        Path | None,
        typer.Argument(
            metavar="[AUGMENTED]",
            help="A file from `augment`, with its edit log beside it. With --run it may be left out.",
        ),
    ] = None,
    reader: Readers = None,
    predictions: Predictions = None,
    max_questions: Annotated[
        int, typer.Option(min=1, metavar="N", help="The readers answer a random N of the mutated questions.")
    ] = 200,
    run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A training run's folder, to show how it went.")
    ] = None,
    sample: Annotated[int, typer.Option(min=1, metavar="N", help="Questions in the sample to review.")] = 50,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the samples and the intervals.")] = 0,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """Write one self-contained HTML page to review an augmented data set, a training run, or both."""
    from tta_edit.api.files import write_report

    copies, read = write_report(
        augmented,
        output,
        list(dict.fromkeys(reader or [])),
        predictions=predictions or (),
        max_questions=max_questions,
        run=run,
        sample=sample,
        seed=seed,
        device=device,
        overwrite=overwrite,
        **asdict(reader_settings),
        **asdict(read_options),
    )
    if read is not None and read < copies:
        print(f"The readers got {read:,} of the mutated questions: --max-questions sets how many.")
    subject = run if augmented is None else counted(copies, "mutated question")
    print(f"The report on {subject} is in {output}.")
