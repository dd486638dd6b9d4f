"""`tta_edit.evaluate`, and writing its questions out for a reader that runs elsewhere."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from tta_edit.api import arguments
from tta_edit.api.arguments import AdversarySource
from tta_edit.data.convert import NO_OFFSET, convert
from tta_edit.data.formats import format_of, write_records
from tta_edit.data.load import Data, load_paragraphs, name_of, records_in
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs
from tta_edit.data.records import Layout, Record, moved
from tta_edit.edits.joined import is_joined, readable_passages
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case, Settings, choose_cases, mutate_cases
from tta_edit.evaluation.marking import mark_answerable
from tta_edit.evaluation.predictions import Predictions, require_distinct_ids
from tta_edit.evaluation.result import CachedMetric, Evaluation, score_readers
from tta_edit.evaluation.scoring import numbered
from tta_edit.labels.examples import Paragraph
from tta_edit.models.endpoint import TRIAL_REQUESTS, EndpointReader
from tta_edit.models.opening import ReaderSource, import_function, names_function
from tta_edit.models.reader_settings import DEFAULT_READERS, AnyReaderSettings
from tta_edit.progress import Track, progress_bar
from tta_edit.runtime.forks import check_workers

#: One adversary, a list of them, or a dict that names them.
Adversaries: TypeAlias = "AdversarySource | Sequence[AdversarySource] | Mapping[str, AdversarySource] | None"
#: From a question, a reply and the gold answers to a score from 0 to 1.
Metric = Callable[[str, str, list[str]], float]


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
    own, reading, options = arguments.grouped(settings, Settings, AnyReaderSettings, ReadOptions)
    files = arguments.listed(predictions)
    wanted = arguments.listed((() if files else DEFAULT_READERS) if readers is None else readers)
    if not wanted and not files:
        raise InputError("there is no reader to score: give one or more")
    sources, adversaries = arguments.listed_data(data), named(adversary, own)
    score = None if metric is None else open_metric(metric)
    outputs = None if rows is None else checked_outputs(Path(rows), [*sources, *files], overwrite)

    paragraphs, cases = load_cases(sources, options, own)
    if files:
        require_distinct_ids(cases)
    stored = list(map(Predictions, files))
    opened = arguments.open_readers(wanted, reading, own.device)
    shortest = sorted(cases, key=lambda case: len(case.context))[:TRIAL_REQUESTS]
    for reader in opened:
        if isinstance(reader, EndpointReader):  # A wrong URL or key should cost no editing.
            mark_answerable(reader, [(case.context, case.question) for case in shortest])
    cases = edit_cases(cases, paragraphs, adversaries, own, track)
    for file in stored:
        file.require_mutated(cases)
    result = score_readers([*opened, *stored], cases, own.worst_case, own.seed, track, [*adversaries], score)
    if outputs:
        (path,) = outputs.paths
        layout = Layout(format_of(path), separator="\t" if ".tsv" in path.name.lower() else ",")
        with outputs.open() as (stream,):
            write_records(stream, path, layout, (Record("", (), row) for row in result.rows()))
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
    own, options = arguments.grouped(settings, Settings, ReadOptions)
    sources, path = arguments.listed_data(data), Path(output)
    outputs = checked_outputs(path, sources, overwrite)
    paragraphs, cases = load_cases(sources, options, own)
    require_distinct_ids(cases)
    rows = question_rows(edit_cases(cases, paragraphs, named(adversary, own), own, track))
    records = records_in(rows, ReadOptions(free_form=True))
    with outputs.open() as (stream,):
        write_records(stream, path, *convert(Layout("lines", ".jsonl"), records, path))
    return len(rows)


def named(adversary: Adversaries, own: Settings) -> dict[str, Any]:
    """Give each adversary a name. If there is none, a setting for editing asks for the shipped one."""
    if isinstance(adversary, Mapping):
        return dict(adversary)
    if adversary is None:
        is_editing = own.variants > 1 or own.blind or (own.strength, own.forms) != (None, None)
        return {"shipped": "shipped"} if is_editing else {}
    sources = arguments.listed(adversary)
    names = numbered([str(one) if isinstance(one, str | Path) else "adversary" for one in sources])
    return dict(zip(names, sources, strict=True))


def load_cases(data: list[Data], options: ReadOptions, own: Settings) -> tuple[list[Paragraph], list[Case]]:
    """Load the data, and choose the questions to score."""
    if own.workers is not None:
        check_workers(own.workers)
    paragraphs = [one for source in data for one in load_paragraphs(source, options=options)]
    if not (cases := choose_cases(paragraphs, own.only, own.max_questions, own.seed, own.worst_case)):
        names = ", ".join(map(name_of, data))
        raise InputError(f"{names}: no {own.only or 'labelled'} questions to score: give data with some")
    return paragraphs, cases


def edit_cases(
    cases: list[Case], paragraphs: list[Paragraph], adversaries: dict[str, Any], own: Settings, track: Track
) -> list[Case]:
    """Give the cases each adversary's mutations, and the first one's edits skill by skill."""
    if not adversaries:
        return cases
    from tta_edit.evaluation.profile import add_skill_trials  # It brings in spaCy.
    from tta_edit.kinds.registry import check_forms

    opened = (arguments.open_adversary(one, own.strength, device=own.device) for one in adversaries.values())
    mutators = list(map(copy.copy, opened))
    for mutator in mutators:
        mutator.blind = mutator.blind or own.blind
        mutator.forms = mutator.forms if own.forms is None else check_forms(own.forms, mutator.kinds)
    for number, mutator in enumerate(mutators):
        cases = mutate_cases(cases, paragraphs, mutator, own.variants, own.seed, track, number, own.workers)
    return add_skill_trials(cases, paragraphs, mutators[0], own, track)


def checked_outputs(path: Path, sources: Sequence[Data], overwrite: bool) -> Outputs:
    """Refuse a file that could not be written, before any work is done."""
    format_of(path)
    outputs = Outputs(arguments.paths_among(sources), [path], overwrite)
    outputs.check()
    return outputs


def question_rows(cases: Sequence[Case]) -> list[dict[str, Any]]:
    """List each distinct text with its question, under the id by which its prediction is looked up."""
    rows = {}
    for case in cases:
        for trial, (context, question) in zip(case.clean_and_trials, case.asked, strict=True):
            placed = () if is_joined(context) else moved(question, trial.mutation).answers
            spans = [(one.text, one.start) for one in placed] or [(x, NO_OFFSET) for x in question.golds]
            answers = {"text": [text for text, _ in spans], "answer_start": [start for _, start in spans]}
            cell = readable_passages(context) if is_joined(context) else context
            row = {"id": question.id, "context": cell, "question": question.text, "answers": answers}
            rows[question.id, context] = row
    return list(rows.values())


def open_metric(source: Metric | str) -> CachedMetric:
    """Load the user's metric. It is asked once about each reply, since a judge is slow and may waver."""
    metric = import_function(source) if isinstance(source, str) and names_function(source) else source
    if not callable(metric):
        cure = "give a function of question, reply and golds, or MODULE:FUNCTION"
        raise InputError(f"the metric is {source!r}: {cure}")

    @cache
    def checked(question: str, reply: str, golds: tuple[str, ...]) -> float:
        score = metric(question, reply, list(golds))
        if not (hasattr(score, "__float__") and 0 <= float(score) <= 1):
            raise InputError(f"the metric returned {score!r:.60}: return a number from 0 to 1")
        return float(score)

    return checked
