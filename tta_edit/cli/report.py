"""`tta-edit report`."""

from pathlib import Path
from typing import Annotated

import typer

from tta_edit.cli.augment import Overwrite
from tta_edit.cli.evaluate import track
from tta_edit.cli.options import settings_as_flags
from tta_edit.data.log_file import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs
from tta_edit.data.survey import counted
from tta_edit.models.reader_settings import ReaderSettings


@settings_as_flags
def report(
    augmented: Annotated[
        Path, typer.Argument(metavar="AUGMENTED", help="A file from `augment`, with its edit log beside it.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The HTML page to write.")],
    reader_settings: ReaderSettings,
    read_options: ReadOptions,
    reader: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A QA model's folder or hub id. Give two or more to compare them."),
    ] = None,
    max_questions: Annotated[
        int, typer.Option(min=1, metavar="N", help="The readers answer a random N of the mutated questions.")
    ] = 200,
    run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A training run's folder, to draw its curves.")
    ] = None,
    sample: Annotated[int, typer.Option(min=1, metavar="N", help="Questions in the sample to review.")] = 50,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the samples and the intervals.")] = 0,
    device: Annotated[
        str | None,
        typer.Option("--device", metavar="DEVICE", help="Where the readers run, such as cpu or cuda."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write one self-contained HTML page about an augmented data set."""
    from tta_edit.report.contents import read_contents
    from tta_edit.report.curves import read_charts, run_log_path
    from tta_edit.report.page import render
    from tta_edit.report.readings import ask

    run_log = run and run_log_path(run)
    outputs = Outputs([augmented, log_path(augmented), *filter(None, [run_log])], [output], overwrite)
    outputs.check()
    charts = read_charts(run_log) if run_log else {}
    contents = read_contents(augmented, read_options)

    readings = []
    if reader:
        from tta_edit.models.reader import Reader

        # All load first, so that a mistyped name costs no reading.
        readers = [Reader(name, reader_settings, device) for name in dict.fromkeys(reader)]
        chosen = contents.sample(max_questions, seed)
        readings = [ask(model, contents.copies, chosen, track) for model in readers]
        if len(chosen) < len(contents.copies):
            print(f"The readers got {len(chosen):,} of the mutated questions: --max-questions sets how many.")
    with outputs.open() as (page,):
        page.writelines(render(contents, readings, charts, sample, seed))
    print(f"The report on {counted(len(contents.copies), 'mutated question')} is in {output}.")
