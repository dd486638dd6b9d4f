"""`tta-edit augment`."""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tta_edit.augmenting.copy_maker import BestOf, MutatedCopies
from tta_edit.cli.evaluate import track
from tta_edit.cli.options import MutatorOptions, Seed, flag, settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.labels.examples import Question

if TYPE_CHECKING:
    from tta_edit.augmenting.best_of import Score
    from tta_edit.models.reader import Reader

Source = Annotated[str, typer.Argument(metavar="IN", help="A file, a data set folder or a hub data set.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier output.")]


@dataclass(frozen=True)
class BestOfOptions:
    best_of: int | None = flag(
        "Draw N variants, and keep what the ally still answers and the enemy finds hardest.", "N"
    )
    ally: str | None = flag("With --best-of: the reader that must still answer.", "NAME")
    enemy: str | None = flag("With --best-of: the reader to fool.", "NAME")

    def check(self, variants: int) -> None:
        given = [value is not None for value in (self.best_of, self.ally, self.enemy)]
        if any(given) and not all(given):
            raise InputError("--best-of, --ally and --enemy go together: give all three")
        if self.best_of is not None and self.best_of < variants:
            raise InputError(f"--best-of is {self.best_of}: give at least --variants, which is {variants}")

    def build(self, device: str | None) -> BestOf | None:
        if self.best_of is None or self.ally is None or self.enemy is None:
            return None
        from tta_edit.augmenting.best_of import TagTeamRanking
        from tta_edit.models.reader import Reader

        ally, enemy = Reader(self.ally, device=device), Reader(self.enemy, device=device)
        if ally.fingerprint == enemy.fingerprint:
            raise InputError("--ally and --enemy are the same model: give two different readers")
        ranking = TagTeamRanking(partial(score, ally), partial(score, enemy))
        return BestOf(self.best_of, ranking, {"ally": self.ally, "enemy": self.enemy})


def score(reader: "Reader", cases: list[tuple[str, Question]]) -> "list[Score | None]":
    from tta_edit.augmenting.best_of import Score
    from tta_edit.evaluation.metrics import f1
    from tta_edit.models.reader import Item

    asked = {n: case for n, case in enumerate(cases) if case[1].answers or reader.can_abstain}
    items = [Item(q.text, context, tuple(a.span for a in q.answers)) for context, q in asked.values()]
    scores = {
        n: Score(f1(reading.text, [answer.text for answer in question.answers]), reading.loss)
        for (n, (_, question)), reading in zip(asked.items(), reader.read(items), strict=True)
    }
    return [scores.get(n) for n in range(len(cases))]


@settings_as_flags
def augment(
    source: Source,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help="Another extension asks for another layout.")
    ],
    editing: MutatorOptions,
    choosing: BestOfOptions,
    read_options: ReadOptions,
    variants: Annotated[int, typer.Option(min=1, metavar="N", help="The most copies of each question.")] = 1,
    originals: Annotated[bool, typer.Option(help="Write the input's own questions too.")] = True,
    seed: Seed = None,
    overwrite: Overwrite = False,
    resume: Annotated[bool, typer.Option("--resume", help="Continue a run that was cut short.")] = False,
) -> None:
    """Write a data set with mutated copies of its questions, and an edit log beside it."""
    from tta_edit.augmenting.job import Job

    def load_maker() -> MutatedCopies:
        return MutatedCopies(editing.build(), variants, choosing.build(editing.device))

    choosing.check(variants)
    job = Job(
        source,
        output,
        load_maker,
        seed,
        originals,
        overwrite,
        resume,
        read_options,
        partial(track, job="Editing"),
    )
    try:
        summary = job.run()
    except KeyboardInterrupt:
        print("Interrupted: add --resume to the same command to continue.", file=sys.stderr)
        raise typer.Exit(130) from None
    if summary is not None:
        _, log, set_aside = job.paths
        print(summary)
        print(f"The data is in {output}, and the edit log in {log}.")
        if summary.read.set_aside:
            print(f"What was set aside is in {set_aside}.")
