"""Augmenting rows, from a file or from memory: edit each distinct context once, then add the copies."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tta_edit.augmenting.copy_maker import CopyMaker, draw_seed
from tta_edit.augmenting.journal import Outcomes, question_key
from tta_edit.augmenting.summary import AugmentSummary
from tta_edit.data.augment import Augmented, within_limit
from tta_edit.data.edit_log import LogEntry, copy_entry, skipped_entry
from tta_edit.data.formats.json_files import items_of
from tta_edit.data.ids import Ids, digest
from tta_edit.data.load import Data, name_of, records_in
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_rows
from tta_edit.data.records import Entry, Record, moved
from tta_edit.data.scratch import scratch_database
from tta_edit.data.survey import Survey
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.runtime.forks import worker_count

ALREADY_THERE = "its copy is already in the input"

Log = Callable[[LogEntry], Any]


class ContextIndex:
    """The distinct contexts of some records with their usable questions, however far apart the rows are.

    The database holds only digests and the records' positions.
    """

    def __init__(self, database: sqlite3.Connection, records: Sequence[Record]) -> None:
        self.database, self.records = database, records
        database.execute("create table questions (key blob unique, context blob, position integer)")
        for position, record in enumerate(records):
            rows = [(key, digest(record.context), position) for key in _usable_questions([record])]
            database.executemany("insert or ignore into questions values (?, ?, ?)", rows)

    def __len__(self) -> int:
        return self.database.execute("select count(distinct context) from questions").fetchone()[0]

    def __iter__(self) -> Iterator[Paragraph]:
        query = "select group_concat(distinct position) from questions group by context order by min(rowid)"
        for (listed,) in self.database.execute(query):
            positions = sorted(map(int, listed.split(",")))
            questions = _usable_questions(self.records[position] for position in positions)
            yield Paragraph(self.records[positions[0]].context, tuple(questions.values()))

    def has(self, context: str, question: Question) -> bool:
        query = "select 1 from questions where key = ?"
        return self.database.execute(query, [question_key(context, question)]).fetchone() is not None


def _usable_questions(records: Iterable[Record]) -> dict[bytes, Question]:
    return {question_key(x.context, e.question): e.question for x in records for e in x.entries if e.usable}


@dataclass
class Augmentation:
    """Makes the output from the records and their outcomes, and counts it in the summary."""

    contexts: ContextIndex
    ids: Ids
    outcomes: Outcomes
    summary: AugmentSummary
    originals: bool
    #: What a copy's id has between its source's id and its number.
    suffix: str = "tta"

    def output(self, log: Log) -> Iterator[Record]:
        """Each record, followed by its copies with new ids. `log` is given the edit log's entries."""
        for record in self.contexts.records:
            labelled = self.ids.label(record)
            if self.originals and (labelled.entries or not record.entries):
                self.summary.originals += len(labelled.entries)
                yield labelled
            by_text: dict[str, list[tuple[Entry, Mutation]]] = {}
            for entry in labelled.entries:
                for copy, mutation in self._copies(record.context, entry, log) if entry.usable else ():
                    by_text.setdefault(mutation.text, []).append((copy, mutation))
            for edited in map(labelled.edited, by_text.values()):
                self.summary.emptied.update(name for entry in edited.entries for name in entry.emptied)
                yield edited

    def _copies(self, context: str, entry: Entry, log: Log) -> list[tuple[Entry, Mutation]]:
        source, summary, copies = entry.question, self.summary, []
        outcome = self.outcomes.get(context, source)
        for variant in outcome["copies"]:
            edits = tuple(map(Edit.from_dict, variant["edits"]))
            mutation = Mutation(context, edits, variant["seed"], variant["team"])
            if self.originals and self.contexts.has(mutation.text, moved(source, mutation)):
                continue
            copy = entry.with_id(self.ids.for_copy(source.id, self.suffix))
            copies.append((copy, mutation))
            notes = variant["removed"], variant.get("decoy", False), variant.get("no_probe")
            log(copy_entry(copy.question.id, source.id, mutation, *notes))
            summary.probes.update(edit.form or edit.kind for edit in edits if edit.is_probe)
            summary.edits.update(edit.kind for edit in edits)
            summary.removed.update(edit["reason"] for edit in variant["removed"])
        summary.copies += len(copies)
        summary.mutated += bool(copies)
        if no_probe := outcome.get("no_probe"):
            summary.no_probe[no_probe] += 1
        if not copies:
            reason = outcome["skipped"] or ALREADY_THERE
            summary.skipped[reason] += 1
            summary.removed.update(edit["reason"] for edit in outcome["removed"])
            log(skipped_entry(source.id, context, reason, outcome["removed"], no_probe))
        return copies


def augment_in_memory(
    maker: CopyMaker,
    rows: Data,
    seed: int | None = None,
    originals: bool = True,
    options: ReadOptions | None = None,
    workers: int | None = 1,
    require_usable: bool = True,
) -> Augmented:
    """The work of `Mutator.augment`, which explains the arguments."""
    records = list(within_limit(records_in(rows, options or ReadOptions())))
    survey = Survey.of(name_of(rows), records)
    if records and require_usable:
        survey.require_usable()
    survey.warn()
    result, summary = Augmented(), AugmentSummary(draw_seed() if seed is None else seed, survey)
    result.summary, result.log, result.set_aside = summary, [], list(set_aside_rows(records))
    with scratch_database() as database:
        contexts, outcomes = ContextIndex(database, records), Outcomes(database)
        summary.processes = worker_count(workers, len(contexts))
        outcomes.fill(maker, contexts, summary.seed, summary.processes)
        augmentation = Augmentation(contexts, Ids(database, records), outcomes, summary, originals)
        result += items_of(augmentation.output(result.log.append))
    return result
