"""`tta-edit attack`."""

from dataclasses import asdict
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tta_edit.cli import options
from tta_edit.data.edit_log import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_path
from tta_edit.models.reader_settings import ReaderSettings

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Write a data set under one of Jia and Liang's attacks."
)

MaxQuestions = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Attack a random N answerable questions, and write no others."),
]
Position = Annotated[Literal["end", "start", "random"], typer.Option(help="Where the sentence goes.")]
FalseAnswers = Annotated[
    Literal["fixed", "varied"], typer.Option(help="The same few false answers, or others at random.")
]
#: The flags that both attacks pass on to `attack_file`.
SHARED = [
    Parameter("source", Parameter.KEYWORD_ONLY, annotation=options.Source),
    Parameter("output", Parameter.KEYWORD_ONLY, annotation=options.Output),
    Parameter("max_questions", Parameter.KEYWORD_ONLY, annotation=MaxQuestions, default=None),
    Parameter("originals", Parameter.KEYWORD_ONLY, annotation=options.Originals, default=True),
    Parameter("seed", Parameter.KEYWORD_ONLY, annotation=options.Seed, default=None),
    Parameter("overwrite", Parameter.KEYWORD_ONLY, annotation=options.Overwrite, default=False),
    Parameter("resume", Parameter.KEYWORD_ONLY, annotation=options.Resume, default=False),
]


@app.command()
@options.settings_as_flags
@options.with_flags(SHARED)
def addsent(
    read_options: ReadOptions,
    position: Position = "end",
    false_answers: FalseAnswers = "fixed",
    variants: options.Variants = 1,
    **shared: Any,
) -> None:
    """Add a sentence that resembles the question and holds a false answer."""
    from tta_edit.attacks.addsent import AddSent

    run(attack=AddSent(position, false_answers), variants=variants, **shared, **asdict(read_options))


@app.command()
@options.settings_as_flags
@options.with_flags(SHARED)
def addany(
    reader: Annotated[str, typer.Option(metavar="NAME", help="The QA model to fool: a folder or hub id.")],
    reader_settings: ReaderSettings,
    read_options: ReadOptions,
    queries: Annotated[int, typer.Option(min=2, metavar="N", help="The most readings of a question.")] = 200,
    device: options.Device = None,
    **shared: Any,
) -> None:
    """Search for ten words that, once appended, make a reader answer wrongly."""
    from tta_edit.attacks.addany import AddAny
    from tta_edit.models.opening import open_reader
    from tta_edit.runtime.devices import own_device

    opened = open_reader(reader, reader_settings, str(own_device(device)))
    run(attack=AddAny(opened, queries), **shared, **asdict(read_options))


def run(output: Path, **settings: Any) -> None:
    from tta_edit.api.files import attack_file

    if (summary := attack_file(output=output, **settings)) is not None:
        written = [str(path) for path in (output, log_path(output), set_aside_path(output)) if path.exists()]
        print(summary, f"The files are {', '.join(written)}.", sep="\n")
