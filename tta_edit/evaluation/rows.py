"""Every answer of an evaluation, or every text that it asks about, as rows and as a file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from tta_edit.data.convert import NO_OFFSET, convert
from tta_edit.data.formats import kind_of, write_records
from tta_edit.data.formats.base import Layout
from tta_edit.data.load import records_in
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record, moved
from tta_edit.edits.joined import is_joined, readable, readable_passages
from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation.cases import Case
from tta_edit.evaluation.marking import Mark

Row = dict[str, Any]


def answer_rows(
    reader: str, cases: Sequence[Case], by_case: Sequence[list[Mark]], adversaries: Sequence[str]
) -> Iterator[Row]:
    for case, own in zip(cases, by_case, strict=True):
        for trial, (context, question), one in zip((None, *case.trials), case.asked, own, strict=True):
            yield {
                "reader": reader,
                "id": case.question.id,
                "text": "clean" if trial is None else trial.skill.name if trial.skill else "mutated",
                "adversary": trial and adversaries[trial.adversary],
                "question": case.question.text,
                "context": readable(context),
                "golds": question.golds,
                "answer": one.text,
                "reply": one.reply,
                "exact": 100 * one.exact,
                "f1": 100 * one.f1,
                "contains": 100 * one.contains,
                "took_false": one.took_false,
            } | ({} if one.custom is None else {"custom": 100 * one.custom})


def write_answers(stream: IO[bytes], path: Path, rows: Iterable[Row]) -> None:
    layout = Layout(kind_of(path), separator="\t" if ".tsv" in path.name.lower() else ",")
    write_records(stream, path, layout, (Record("", (), row) for row in rows))


def question_rows(cases: Sequence[Case]) -> list[Row]:
    """Each distinct text with its question, under the id by which its prediction is looked up."""
    rows = {}
    for case in cases:
        mutations = (Mutation(case.context), *(trial.mutation for trial in case.trials))
        for mutation, (context, question) in zip(mutations, case.asked, strict=True):
            placed = () if is_joined(context) else moved(question, mutation).answers
            spans = [(answer.text, answer.start) for answer in placed]
            spans = spans or [(gold, NO_OFFSET) for gold in question.golds]
            answers = {"text": [text for text, _ in spans], "answer_start": [start for _, start in spans]}
            cell = readable_passages(context) if is_joined(context) else context
            row = {"id": question.id, "context": cell, "question": question.text, "answers": answers}
            rows[question.id, context] = row
    return list(rows.values())


def write_questions(stream: IO[bytes], path: Path, rows: Iterable[Row]) -> None:
    """In the usual layout for the path's extension."""
    records = records_in(rows, ReadOptions(free_form=True))
    write_records(stream, path, *convert(Layout("lines", ".jsonl"), records, path))
