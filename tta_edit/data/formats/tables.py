"""What CSV files and Excel sheets share: finding the header, and going between cells and rows."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import median_high
from typing import Any

from tta_edit.data.formats.base import Layout, Row
from tta_edit.data.formats.json_files import to_json
from tta_edit.data.options import ReadOptions
from tta_edit.data.rows.cells import is_blank
from tta_edit.data.rows.columns import find_columns, no_such_column
from tta_edit.data.rows.gold import columns_of
from tta_edit.errors import InputError

Cells = Sequence[Any]
#: The header and the rows below it, each with its place in the file.
Table = list[tuple[str, Cells]]
#: How far down the header may stand, below titles and notes.
HEADER_WITHIN = 50


def names_columns(cells: Cells, options: ReadOptions) -> bool:
    """Whether a row is the header."""
    names = tuple(cell for cell in cells if isinstance(cell, str) and len(cell) < 200)
    columns = find_columns(names, options)
    return bool(columns.context and columns.question)


def likely_header(table: Sequence[Cells]) -> tuple[int, int, list[str]]:
    """The first row about as full as those below it, after two counts that say how tabular `table` is."""
    rows = [cells for cells in table[:HEADER_WITHIN] if not all(map(is_blank, cells))] or [[]]
    filled = [[str(cell) for cell in cells if not is_blank(cell)] for cells in rows]
    usual = median_high(map(len, filled))
    index = next(n for n, cells in enumerate(filled) if len(cells) >= max(usual - 1, min(usual, 2)))
    return sum(len(cells) == len(rows[index]) > 1 for cells in rows), len(filled[index]), filled[index]


def no_header(path: Path, tables: Iterable[Sequence[Cells]], options: ReadOptions) -> InputError:
    """`tables` are a workbook's sheets, or the ways to cut one text into cells."""
    *_, names = max(map(likely_header, tables), default=(0, 0, []))
    role = "question" if find_columns(tuple(names), options).context else "context"
    return InputError(f"{path}: {no_such_column(role, names, options)}")


def read_table(path: Path, table: Table, options: ReadOptions) -> tuple[dict[str, str], list[Row]]:
    """The headings and the rows, without empty rows, and without empty columns that have no heading."""
    (_, header), *body = table
    body = [(place, cells) for place, cells in body if not all(map(is_blank, cells))]
    used = {index for _, cells in body for index, cell in enumerate(cells) if not is_blank(cell)}
    keys: dict[int, str] = {}
    headings: dict[str, str] = {}
    for index, cell in enumerate(header):
        heading = "" if is_blank(cell) else str(cell)
        if heading in headings and heading in columns_of(dict.fromkeys(headings), options):
            raise InputError(f"{path}: two columns are headed {heading!r}: rename one")
        if heading or index in used:
            keys[index] = heading if heading and heading not in headings else f"Unnamed: {index}"
            headings[keys[index]] = heading
    rows = []
    for place, cells in body:
        fields = {keys[i]: cell for i, cell in zip_longest(range(len(header)), cells) if i in keys}
        if surplus := [cell for cell in cells[len(header) :] if not is_blank(cell)]:
            problem = "it has more cells than the header: put quotes around text that holds the separator"
            rows.append(Row({**fields, "surplus": surplus}, place, problem=problem))
        else:
            rows.append(Row(fields, place))
    return headings, rows


def as_table(layout: Layout, rows: list[dict[str, Any]]) -> list[list[Any]]:
    """The header, then the rows' cells. New fields come after the columns that the input had."""
    keys = list(dict.fromkeys([*layout.headings, *(key for row in rows for key in row)]))
    body = [[as_cell(row.get(key)) for key in keys] for row in rows]
    return [[layout.headings.get(key, key) for key in keys], *body]


def as_cell(value: Any) -> Any:
    return to_json(value) if isinstance(value, list | dict) else value
