"""`tta_edit.evaluate`."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from tta_edit.api.arguments import AdversarySource, grouped, listed_data, listed_readers, open_adversary
from tta_edit.data.load import Data, load_paragraphs, name_of
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Subset, choose_cases, mutate_cases
from tta_edit.evaluation.result import Evaluation, score_readers
from tta_edit.kinds.registry import check_forms
from tta_edit.models.opening import ReaderSource, open_reader
from tta_edit.models.reader_settings import DEFAULT_READERS, ReaderSettings
from tta_edit.progress import Track, progress_bar


def evaluate(
    data: Data | Sequence[str | Path],
    readers: ReaderSource | Sequence[ReaderSource] = DEFAULT_READERS,
    adversary: "AdversarySource | None" = None,
    *,
    variants: int = 1,
    blind: bool = False,
    forms: Sequence[str] | None = None,
    only: Subset | None = None,
    max_questions: int | None = None,
    worst_case: bool = False,
    seed: int = 0,
    device: str | None = None,
    track: Track = progress_bar,
    **settings: Any,
) -> Evaluation:
    """Score readers by exact match and F1. With an `adversary`, score mutated text too, and give the drop.

    `data` is a path or a list of paths, a hub id, rows or a data frame. A reader is a model's folder or hub
    id, a function `(question, context) -> answer`, or an `Answerer`. `adversary` is "shipped", "uniform",
    a folder, a hub id or a `Mutator`. Other keywords are named as the flags of `tta-edit evaluate` for
    readers and files are, such as `window=256` or `context_column="body"`.
    """
    reading, options = grouped(settings, ReaderSettings, ReadOptions)
    sources, wanted = listed_data(data), listed_readers(readers)
    if not wanted:
        raise InputError("there is no reader to score: give one or more")
    if only not in (None, *get_args(Subset)):
        raise InputError(f"only is {only!r}: give {' or '.join(get_args(Subset))}")
    if variants < 1 or max_questions is not None and max_questions < 1:
        raise InputError("variants and max_questions are counts: give 1 or more")
    if (variants > 1 or blind or forms is not None) and adversary is None:
        adversary = "shipped"

    paragraphs = [paragraph for source in sources for paragraph in load_paragraphs(source, options=options)]
    cases = choose_cases(paragraphs, only, max_questions, seed, whole_families=worst_case)
    if not cases:
        names = ", ".join(map(name_of, sources))
        raise InputError(f"{names}: no {only or 'labelled'} questions to score: give data with some")
    opened = [open_reader(reader, reading, device) for reader in wanted]
    if adversary is not None:
        mutator = open_adversary(adversary, device=device)
        if blind or forms is not None:
            mutator = copy.copy(mutator)
            mutator.blind = mutator.blind or blind
            mutator.forms = mutator.forms if forms is None else check_forms(forms, mutator.kinds)
        cases = mutate_cases(cases, paragraphs, mutator, variants, seed, track)
    return score_readers(opened, cases, worst_case, seed, track)
