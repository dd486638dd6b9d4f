"""Augmenting rows in memory: what `Mutator.augment` does."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tta_edit.augmenting.copies import AugmentSummary, Copier
from tta_edit.augmenting.copy_maker import BestOf, MutatedCopies, MutationSource
from tta_edit.augmenting.plan import Outcomes, Plan
from tta_edit.data.formats.json_files import items_of, rows_in
from tta_edit.data.ids import Ids
from tta_edit.data.log_file import LogEntry
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_rows
from tta_edit.data.parse import parse
from tta_edit.data.records import Record
from tta_edit.data.rows.cells import as_rows
from tta_edit.data.scratch import scratch_database
from tta_edit.data.survey import Survey
from tta_edit.english.analysis import MAX_CHARACTERS


class Augmented(list[dict[str, Any]]):
    """The rows, with the `summary`, the edit `log`, and the rows that were `set_aside` with the reasons."""

    summary: AugmentSummary
    log: list[LogEntry]
    set_aside: list[dict[str, Any]]


def augment_rows(
    mutator: MutationSource,
    rows: Iterable[Mapping[str, Any]] | Mapping[str, Any],
    seed: int | None = None,
    variants: int = 1,
    originals: bool = True,
    *,
    options: ReadOptions | None = None,
    best_of: BestOf | None = None,
    require_usable: bool = True,
) -> Augmented:
    """Each row, followed by its mutated copies. `rows` may also be a batch: a dict of lists.

    If there are rows and none is usable, that is an error, unless `require_usable` is off.
    """
    maker, options = MutatedCopies(mutator, variants, best_of), options or ReadOptions()
    items = as_rows(dict(rows)) if isinstance(rows, Mapping) else rows
    items = (dict(item) if isinstance(item, Mapping) else item for item in items)
    unchecked = (row for n, item in enumerate(items, 1) for row in rows_in(item, n, f"row {n}"))
    records = list(within_limit(parse(row, options) for row in unchecked))
    survey = Survey.of("rows", records)
    if records and require_usable:
        survey.require_usable()
    survey.warn()

    result = Augmented()
    result.summary = AugmentSummary(draw_seed() if seed is None else seed, survey)
    result.log, result.set_aside = [], list(set_aside_rows(records))
    with scratch_database() as database:
        plan, outcomes, ids = Plan(database, records), Outcomes(database), Ids(database, records)
        for paragraph in plan:
            outcomes.add(paragraph, maker(paragraph, result.summary.seed))
        result += items_of(Copier(plan, outcomes, ids, result.summary, originals, result.log.append)(records))
    return result


def draw_seed() -> int:
    return secrets.randbits(32)


def within_limit(records: Iterable[Record]) -> Iterator[Record]:
    """Sets aside a context that is too long to edit, before any work is spent on the others."""
    problem = f"the context has over {MAX_CHARACTERS:,} characters: cut it into paragraphs"
    for record in records:
        if len(record.context) > MAX_CHARACTERS:
            entries = tuple(replace(entry, problem=problem, unlabelled=False) for entry in record.entries)
            record = replace(record, entries=entries)
        yield record
