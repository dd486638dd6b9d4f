"""`tta-edit attack`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tta_edit.cli.options import (
    Device,
    Originals,
    Output,
    Overwrite,
    Resume,
    Seed,
    Source,
    Variants,
    settings_as_flags,
)
from tta_edit.data.log_file import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_path
from tta_edit.models.reader_settings import ReaderSettings

if TYPE_CHECKING:
    from tta_edit.attacks.attack import Attack

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Write a data set under one of Jia and Liang's attacks."
)

MaxQuestions = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Attack a random N answerable questions, and write no others."),
]


@app.command()
@settings_as_flags
def addsent(
    source: Source,
    output: Output,
    read_options: ReadOptions,
    position: Annotated[
        Literal["end", "start", "random"], typer.Option(help="Where the sentence goes.")
    ] = "end",
    false_answers: Annotated[
        Literal["fixed", "varied"], typer.Option(help="The same few false answers, or others at random.")
    ] = "fixed",
    variants: Variants = 1,
    max_questions: MaxQuestions = None,
    originals: Originals = True,
    seed: Seed = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Add a sentence that resembles the question and holds a false answer."""
    from tta_edit.attacks.addsent import AddSent

    run(
        source,
        output,
        AddSent(position, false_answers),
        variants=variants,
        max_questions=max_questions,
        originals=originals,
        seed=seed,
        overwrite=overwrite,
        resume=resume,
        **asdict(read_options),
    )


@app.command()
@settings_as_flags
def addany(
    source: Source,
    output: Output,
    reader: Annotated[str, typer.Option(metavar="NAME", help="The QA model to fool: a folder or hub id.")],
    reader_settings: ReaderSettings,
    read_options: ReadOptions,
    queries: Annotated[
        int, typer.Option(min=2, metavar="N", help="The most readings of each question.")
    ] = 200,
    max_questions: MaxQuestions = None,
    originals: Originals = True,
    device: Device = None,
    seed: Seed = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Search for ten words that, once appended, make a reader answer wrongly."""
    from tta_edit.attacks.addany import AddAny
    from tta_edit.models.opening import open_reader
    from tta_edit.runtime.devices import own_device

    attack = AddAny(open_reader(reader, reader_settings, str(own_device(device))), queries)
    run(
        source,
        output,
        attack,
        max_questions=max_questions,
        originals=originals,
        seed=seed,
        overwrite=overwrite,
        resume=resume,
        **asdict(read_options),
    )


def run(source: str, output: Path, attack: "Attack", **settings: Any) -> None:
    from tta_edit.api.files import attack_file

    if (summary := attack_file(source, output, attack, **settings)) is not None:
        written = [str(path) for path in (output, log_path(output), set_aside_path(output)) if path.exists()]
        print(summary, f"The files are {', '.join(written)}.", sep="\n")
