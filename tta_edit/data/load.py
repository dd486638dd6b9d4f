"""Paragraphs and their questions, from any source that we read."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tta_edit.data.formats import open_source
from tta_edit.data.formats.json_files import rows_of
from tta_edit.data.ids import Ids
from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import parse
from tta_edit.data.records import Layout, Record
from tta_edit.data.rows.cells import as_rows
from tta_edit.data.scratch import scratch_database
from tta_edit.data.survey import Survey
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph, Question

logger = logging.getLogger(__name__)

#: A file, a data set folder or a hub id; or rows, a dict of lists or a pandas data frame.
Data = str | Path | Iterable[Mapping[str, Any]] | Mapping[str, Any]


def read_records(source: str | Path, options: ReadOptions) -> tuple[Layout, Iterator[Record]]:
    layout, rows = open_source(source, options)
    return layout, (parse(row, options) for row in rows)


def records_in(data: Data, options: ReadOptions) -> Iterator[Record]:
    if isinstance(data, str | Path):
        return read_records(data, options)[1]
    items = (dict(item) if isinstance(item, Mapping) else item for item in _items(data))
    return (parse(row, options) for row in rows_of(items))


def _items(data: Any) -> Iterable[Any]:
    # Whoever holds a data frame has imported pandas, and nobody else should wait for it.
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        if data.columns.has_duplicates:
            repeated = data.columns[data.columns.duplicated()][0]
            raise InputError(f"the data frame has two columns named {repeated!r}: rename one")
        named = [name for name in data.index.names if name is not None and name not in data.columns]
        return (data.reset_index(named) if named else data).to_dict("records")
    return as_rows(dict(data)) if isinstance(data, Mapping) else data


def name_of(data: Data) -> str:
    return str(data) if isinstance(data, str | Path) else "rows"


def load_paragraphs(
    source: Data, split: str | None = None, options: ReadOptions | None = None
) -> list[Paragraph]:
    """Read a data set's labelled questions.

    Offsets are mended and ids made unique. What was mended or left out is logged as a warning.

    Args:
        source: A path, a hub id, rows or a data frame.
        split: The split of a hub data set or a data set folder, in place of that in `options`.
        options: How to read the data, as a `ReadOptions`, for unusual columns and the like.

    Returns:
        A `Paragraph` for each distinct context.
    """
    options = options or ReadOptions()
    records = records_in(source, replace(options, split=split or options.split))
    return paragraphs_of(with_ids(surveyed(name_of(source), records)))


def surveyed(name: str, unread: Iterable[Record]) -> list[Record]:
    """Read all the records, and log what was mended or left out. It is an error if none is usable."""
    records = list(unread)
    survey = Survey.of(name, records).require_usable()
    survey.warn()
    for line in survey.lines():
        logger.warning("%s: %s", survey.name, line)
    return records


def with_ids(records: list[Record]) -> list[Record]:
    with scratch_database() as database:
        return list(map(Ids(database, records).label, records))


def paragraphs_of(records: Iterable[Record]) -> list[Paragraph]:
    groups: dict[str, list[Question]] = {}
    for record in records:
        if questions := [entry.question for entry in record.entries if entry.usable]:
            groups.setdefault(record.context, []).extend(questions)
    return [Paragraph(context, tuple(questions)) for context, questions in groups.items()]
