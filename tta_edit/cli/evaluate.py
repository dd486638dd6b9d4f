"""`tta-edit evaluate`."""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer
from rich import progress
from rich.console import Console
from rich.markup import escape

from tta_edit.cli.options import Json, MutatorOptions, settings_as_flags
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Subset, choose_cases, mutate_cases
from tta_edit.models.reader_settings import DEFAULT_READERS, ReaderSettings


@settings_as_flags
def evaluate(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, scored as one.")],
    editing: MutatorOptions,
    reader_settings: ReaderSettings,
    read_options: ReadOptions,
    reader: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A QA model's folder or hub id. By default the two default readers."
        ),
    ] = None,
    only: Annotated[Subset | None, typer.Option(help="Score these questions alone.")] = None,
    max_questions: Annotated[int | None, typer.Option(min=1, metavar="N", help="Score a random N.")] = None,
    worst_case: Annotated[
        bool, typer.Option("--worst-case", help="Add each question's lowest score over its attacked copies.")
    ] = False,
    variants: Annotated[int, typer.Option(min=1, metavar="N", help="Mutations of each paragraph.")] = 1,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Fixes the subset, the edits and the intervals.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Score readers by exact match and F1.

    With --adversary, or any other flag for editing, also score them on mutated text and give the paired drop.
    """
    from tta_edit.data.load import load_paragraphs

    paragraphs = [paragraph for source in data for paragraph in load_paragraphs(source, options=read_options)]
    cases = choose_cases(paragraphs, only, max_questions, seed, whole_families=worst_case)
    if not cases:
        raise InputError(
            f"{', '.join(data)}: no {only or 'labelled'} questions to score: give data with some"
        )

    from tta_edit.evaluation.result import score_readers
    from tta_edit.models.reader import Reader

    readers = [Reader(name, reader_settings, editing.device) for name in reader or DEFAULT_READERS]
    if variants > 1 or editing != MutatorOptions(device=editing.device):
        cases = mutate_cases(cases, paragraphs, editing.build(), variants, seed, track)
    summary = score_readers(readers, cases, worst_case, seed, track)
    if as_json:
        print(json.dumps(summary.to_dict(), indent=2))
    else:
        summary.show(Console())


def track(steps: Sequence[Any], job: str) -> Iterable[Any]:
    console = Console(stderr=True)
    return progress.track(
        steps, escape(job), console=console, transient=True, disable=not console.is_terminal
    )
