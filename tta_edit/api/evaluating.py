"""`tta_edit.evaluate`, and writing its questions out for a reader that runs elsewhere."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from tta_edit.api.arguments import (
    AdversarySource,
    grouped,
    listed_data,
    listed_paths,
    listed_readers,
    open_adversary,
    open_readers,
)
from tta_edit.data.formats import kind_of
from tta_edit.data.load import Data, load_paragraphs, name_of
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import PROFILE_QUESTIONS, Case, Subset, choose_cases, mutate_cases
from tta_edit.evaluation.marking import mark_answerable
from tta_edit.evaluation.predictions import Predictions, require_distinct_ids
from tta_edit.evaluation.result import Evaluation, numbered, score_readers
from tta_edit.evaluation.rows import question_rows, write_answers, write_questions
from tta_edit.evaluation.user_metric import Metric, UserMetric
from tta_edit.labels.examples import Paragraph
from tta_edit.models.endpoint import TRIAL_REQUESTS, EndpointReader
from tta_edit.models.opening import ReaderSource
from tta_edit.models.reader_settings import DEFAULT_READERS, AnyReaderSettings
from tta_edit.progress import Track, progress_bar
from tta_edit.runtime.forks import check_workers

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

#: One adversary, a list of them, or a dict that names them.
Adversaries: TypeAlias = "AdversarySource | Sequence[AdversarySource] | Mapping[str, AdversarySource] | None"


@dataclass(frozen=True)
class Asking:
    """What decides the questions and their texts, besides the data and the adversaries."""

    variants: int = 1
    strength: str | None = None
    blind: bool = False
    forms: Sequence[str] | None = None
    only: Subset | None = None
    max_questions: int | None = None
    profile_questions: int = PROFILE_QUESTIONS
    worst_case: bool = False
    seed: int = 0
    device: str | None = None
    workers: int | None = 1

    def __post_init__(self) -> None:
        if self.only not in (None, *get_args(Subset)):
            raise InputError(f"only is {self.only!r}: give {' or '.join(get_args(Subset))}")
        if self.variants < 1 or self.max_questions is not None and self.max_questions < 1:
            raise InputError("variants and max_questions are counts: give 1 or more")
        if self.profile_questions < 0:
            raise InputError("profile_questions is a count: give 0 or more")
        if self.workers is not None:
            check_workers(self.workers)

    def named(self, adversary: Adversaries) -> "dict[str, AdversarySource]":
        if isinstance(adversary, Mapping):
            return dict(adversary)
        if adversary is None:
            is_editing = self.variants > 1 or self.blind or (self.strength, self.forms) != (None, None)
            return {"shipped": "shipped"} if is_editing else {}
        is_list = isinstance(adversary, Sequence) and not isinstance(adversary, str)
        sources: Any = adversary if is_list else [adversary]
        names = numbered([str(one) if isinstance(one, str | Path) else "adversary" for one in sources])
        return dict(zip(names, sources, strict=True))

    def chosen(self, sources: Sequence[Data], options: ReadOptions) -> tuple[list[Paragraph], list[Case]]:
        paragraphs = [one for source in sources for one in load_paragraphs(source, options=options)]
        cases = choose_cases(paragraphs, self.only, self.max_questions, self.seed, self.worst_case)
        if not cases:
            names = ", ".join(map(name_of, sources))
            raise InputError(f"{names}: no {self.only or 'labelled'} questions to score: give data with some")
        return paragraphs, cases

    def edited(
        self,
        paragraphs: list[Paragraph],
        cases: list[Case],
        adversaries: "Mapping[str, AdversarySource]",
        track: Track,
    ) -> list[Case]:
        mutators = list(map(self._opened, adversaries.values()))
        for number, mutator in enumerate(mutators):
            cases = mutate_cases(
                cases, paragraphs, mutator, self.variants, self.seed, track, number, self.workers
            )
        if not mutators:
            return cases
        from tta_edit.evaluation.skills import add_skill_trials  # It brings in spaCy.

        most = self.profile_questions
        return add_skill_trials(cases, mutators[0], most, self.seed, track, self.workers, paragraphs)

    def _opened(self, source: AdversarySource) -> "Mutator":
        from tta_edit.kinds.registry import check_forms

        mutator = copy.copy(open_adversary(source, self.strength, device=self.device))
        mutator.blind = mutator.blind or self.blind
        mutator.forms = mutator.forms if self.forms is None else check_forms(self.forms, mutator.kinds)
        return mutator


def evaluate(
    data: Data | Sequence[str | Path],
    readers: ReaderSource | Sequence[ReaderSource] | None = None,
    adversary: Adversaries = None,
    *,
    predictions: str | Path | Sequence[str | Path] = (),
    metric: Metric | str | None = None,
    rows: str | Path | None = None,
    overwrite: bool = False,
    track: Track = progress_bar,
    **settings: Any,
) -> Evaluation:
    """Score readers on clean and edited text.

    With an adversary, the result also has a verdict, and each reader's profile by skill.

    Args:
        data: A path or a list of paths, a hub id, rows or a data frame.
        readers: One reader or a list. A reader is a model's folder or hub id, an endpoint's URL, an
            `Answerer`, or a function `(question, context) -> answer` or its "MODULE:FUNCTION". By default two
            small extractive models, unless there are `predictions`.
        adversary: "shipped", "uniform", a run's folder, a hub id or a `Mutator`. Those in a list, or in a
            dict that names them, are compared. With None only clean text is scored, unless `strength`,
            `variants`, `blind` or `forms` asks for edits.
        predictions: A file of answers by id, in SQuAD's format, or a list of such files. Each counts as a
            reader.
        metric: A function `(question, reply, golds) -> 0 to 1`, or its "MODULE:FUNCTION", by which the
            verdict then goes.
        rows: A file to write every answer to.
        overwrite: Whether `rows` may replace an existing file.
        track: A function `(steps, title) -> steps` that shows progress. By default, a bar on a terminal.
        **settings: The flags of `tta-edit evaluate`, such as `max_questions=200`, `model="llama"` or
            `context_column="body"`. Of the editing flags only `strength`, `variants`, `blind`, `forms` and
            `device` are keywords: give the others to a `Mutator`.

    Returns:
        An `Evaluation`.
    """
    asking, reading, options = grouped(settings, Asking, AnyReaderSettings, ReadOptions)
    files = listed_paths(predictions)
    wanted = listed_readers((() if files else DEFAULT_READERS) if readers is None else readers)
    if not wanted and not files:
        raise InputError("there is no reader to score: give one or more")
    sources, adversaries = listed_data(data), asking.named(adversary)
    scorer = None if metric is None else UserMetric(metric)
    outputs = None if rows is None else checked_outputs(Path(rows), [*sources, *files], overwrite)

    paragraphs, cases = asking.chosen(sources, options)
    if files:
        require_distinct_ids(cases)
    stored = list(map(Predictions, files))
    opened = open_readers(wanted, reading, asking.device)
    shortest = sorted(cases, key=lambda case: len(case.context))[:TRIAL_REQUESTS]
    for reader in opened:
        if isinstance(reader, EndpointReader):  # A wrong URL or key should cost no editing.
            mark_answerable(reader, [(case.context, case.question) for case in shortest])
    cases = asking.edited(paragraphs, cases, adversaries, track)
    for file in stored:
        file.require_mutated(cases)
    result = score_readers(
        [*opened, *stored], cases, asking.worst_case, asking.seed, track, list(adversaries), scorer
    )
    if outputs:
        with outputs.open() as (stream,):
            write_answers(stream, outputs.paths[0], result.rows())
    return result


def export_questions(
    data: Data | Sequence[str | Path],
    output: str | Path,
    adversary: Adversaries = None,
    *,
    overwrite: bool = False,
    track: Track = progress_bar,
    **settings: Any,
) -> int:
    """Write out the questions that `evaluate` would ask.

    This is `tta-edit evaluate --export`, for a reader that runs elsewhere. Its answers to this file are what
    `evaluate(predictions=...)` needs, with the same other arguments.

    Args:
        data: As for `evaluate`.
        output: The data set to write.
        adversary: As for `evaluate`.
        overwrite: Whether existing files may be replaced.
        track: A function `(steps, title) -> steps` that shows progress. By default, a bar on a terminal.
        **settings: As for `evaluate`, without those for readers.

    Returns:
        The number of questions written.
    """
    asking, options = grouped(settings, Asking, ReadOptions)
    sources = listed_data(data)
    outputs = checked_outputs(Path(output), sources, overwrite)
    paragraphs, cases = asking.chosen(sources, options)
    require_distinct_ids(cases)
    rows = question_rows(asking.edited(paragraphs, cases, asking.named(adversary), track))
    with outputs.open() as (stream,):
        write_questions(stream, Path(output), rows)
    return len(rows)


def checked_outputs(path: Path, sources: Sequence[Data], overwrite: bool) -> Outputs:
    kind_of(path)
    outputs = Outputs([Path(one) for one in sources if isinstance(one, str | Path)], [path], overwrite)
    outputs.check()
    return outputs
