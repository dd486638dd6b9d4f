"""Paragraphs and their questions, from any source that we read."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tta_edit.data.formats import open_source
from tta_edit.data.formats.base import Layout
from tta_edit.data.ids import Ids
from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import parse
from tta_edit.data.records import Record
from tta_edit.data.scratch import scratch_database
from tta_edit.data.survey import Survey
from tta_edit.labels.examples import Paragraph, Question

logger = logging.getLogger(__name__)


def read_records(source: str | Path, options: ReadOptions) -> tuple[Layout, Iterator[Record]]:
    layout, rows = open_source(source, options)
    return layout, (parse(row, options) for row in rows)


def load_paragraphs(
    source: str | Path, split: str | None = None, options: ReadOptions | None = None
) -> list[Paragraph]:
    """The labelled questions of a file, a data set folder or a hub data set, grouped by context.

    Offsets are mended and ids made unique. What was mended or left out is logged as a warning.
    """
    options = options or ReadOptions()
    records = list(read_records(source, replace(options, split=split or options.split))[1])
    survey = Survey.of(str(source), records).require_usable()
    survey.warn()
    for line in survey.lines():
        logger.warning("%s: %s", source, line)
    groups: dict[str, list[Question]] = {}
    with scratch_database() as database:
        for record in map(Ids(database, records).label, records):
            for entry in record.entries:
                if entry.usable:
                    groups.setdefault(record.context, []).append(entry.question)
    return [Paragraph(context, tuple(questions)) for context, questions in groups.items()]
