"""`tta-edit attack`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tta_edit.augmenting.copy_maker import CopyMaker
from tta_edit.cli.augment import Overwrite, Source
from tta_edit.cli.evaluate import track
from tta_edit.cli.options import Seed, settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.models.reader_settings import ReaderSettings

if TYPE_CHECKING:
    from tta_edit.augmenting.job import Job

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Write a data set under one of Jia and Liang's attacks."
)

Output = Annotated[
    Path, typer.Option("-o", "--output", metavar="OUT", help="Another extension asks for another layout.")
]
Variants = Annotated[int, typer.Option(min=1, metavar="N", help="The most copies of each question.")]
Originals = Annotated[bool, typer.Option(help="Write the input's own questions too.")]
MaxQuestions = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Attack a random N answerable questions, and write no others."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Continue a run that was cut short.")]

show_progress = partial(track, job="Attacking")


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
        Literal["fixed", "varied"], typer.Option(help="One false answer for each type, or others at random.")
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
    from tta_edit.attacks.attack import AttackedCopies
    from tta_edit.augmenting.job import Job

    def load_maker() -> CopyMaker:
        return AttackedCopies(AddSent(position, false_answers), variants)

    job = partial(Job, source, output, load_maker, seed, originals, overwrite, resume, read_options)
    run_job(job(show_progress, suffix="addsent", sample=max_questions))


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
    device: Annotated[
        str | None, typer.Option(help="cpu, cuda and so on. By default CUDA when present.")
    ] = None,
    seed: Seed = None,
    overwrite: Overwrite = False,
    resume: Resume = False,
) -> None:
    """Search for ten words that, once appended, make a reader answer wrongly."""
    from tta_edit.attacks.addany import AddAny
    from tta_edit.attacks.attack import AttackedCopies
    from tta_edit.augmenting.job import Job

    def load_maker() -> CopyMaker:
        from tta_edit.models.reader import Reader

        return AttackedCopies(AddAny(Reader(reader, reader_settings, device), queries))

    job = partial(Job, source, output, load_maker, seed, originals, overwrite, resume, read_options)
    run_job(job(show_progress, suffix="addany", sample=max_questions, save_often=True))


def run_job(job: "Job") -> None:
    if (summary := job.run()) is not None:
        written = [str(path) for path in job.paths if path.exists()]
        print(summary, f"The files are {', '.join(written)}.", sep="\n")
