"""Excel sheets."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, time, timedelta
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.base import Layout, Row
from tta_edit.data.formats.shown import Shown, shown
from tta_edit.data.formats.streams import check_expansion, check_fits_memory, open_bytes, suffix_of
from tta_edit.data.formats.tables import HEADER_WITHIN, Cells, as_table, names_columns, no_header, read_table
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.data.rows.cells import as_text
from tta_edit.data.rows.gold import columns_of
from tta_edit.errors import InputError

MOST_IN_CELL, MOST_ROWS = 32_767, 1_048_576
#: Excel spells the characters that XML cannot hold as _x000B_.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_excel(path: Path, size: int, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    check_fits_memory(path, size)
    sheets, headers = read_sheets(path, options.sheet), {}
    for title, rows in sheets.items():
        if found := [n for n, cells in enumerate(rows[:HEADER_WITHIN]) if names_columns(cells, options)]:
            headers[title] = found[0]
    if not headers:
        raise no_header(path, sheets.values(), options)
    if len(headers) > 1:
        raise InputError(f"{path}: the sheets {', '.join(headers)} all hold questions: choose with --sheet")
    ((title, index),) = headers.items()
    rows = sheets[title]
    rows[index] = [*rows[index], *[None] * (max(map(len, rows)) - len(rows[index]))]
    table = [(f"sheet {title}, row {n}", cells) for n, cells in enumerate(rows[index:], index + 1)]
    headings, body = read_table(path, table, options)
    layout = Layout("excel", suffix_of(path), headings=headings, sheet=title, encoding="utf-8-sig")
    return layout, (with_shown_answer(row, options) for row in body)


def with_shown_answer(row: Row, options: ReadOptions) -> Row:
    """Someone who types 5% as an answer means that text, though Excel stores 0.05."""
    columns = columns_of(row.fields, options)
    fields = {name: cell.value if isinstance(cell, Shown) else cell for name, cell in row.fields.items()}
    if columns.answer and isinstance(answer := row.fields[columns.answer], Shown):
        context = str(fields.get(columns.context or ""))
        # A column's format may show the year 1851 as 1,851.
        if answer in context or as_text(answer.value) not in context:
            fields[columns.answer] = answer
    return replace(row, fields=fields)


def read_sheets(path: Path, wanted: str | None) -> dict[str, list[Cells]]:
    from openpyxl import load_workbook

    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        check_expansion(path, path.stat().st_size, size)
        check_fits_memory(path, size)
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            values, typed = (load_workbook(content, read_only=True, data_only=only) for only in (True, False))
            if wanted is not None and wanted not in values.sheetnames:
                raise InputError(f"{path}: there is no sheet {wanted!r}: use {', '.join(values.sheetnames)}")
            visible = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return {x: read_sheet(values[x], typed[x]) for x in ([wanted] if wanted else visible)}
    except InputError:
        raise
    # A damaged workbook fails in the zip, XML or Excel layer, each in its own way.
    except Exception as error:
        raise InputError(f"{path}: not a readable workbook ({error!r}): save it again as .xlsx") from error


def read_sheet(values: Any, typed: Any) -> list[Cells]:
    """pandas stores text that starts with = as a formula with no value, so that text is what was meant."""
    values.reset_dimensions()  # Some tools record the size wrongly.
    typed.reset_dimensions()
    rows = zip(values.iter_rows(), typed.iter_rows(values_only=True), strict=True)
    return [[read_cell(*pair) for pair in zip(*row, strict=True)] for row in rows]


def read_cell(cell: Any, typed: Any) -> Any:
    from openpyxl.utils.escape import unescape

    # A formula that gave an empty text has the type "str".
    value = typed if cell.value is None and cell.data_type != "str" else cell.value
    if isinstance(value, str):
        return unescape(value)
    return value if value is None or cell.number_format == "General" else shown(value, cell.number_format)


def write_excel(stream: IO[bytes], layout: Layout, records: Iterable[Record]) -> None:
    from openpyxl import Workbook

    table = as_table(layout, [record.to_fields() for record in records])
    if len(table) > MOST_ROWS:
        raise InputError(f"{len(table):,} rows are more than an Excel sheet holds: write to a .csv file")
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title = layout.sheet
    for row, cells in enumerate(table, 1):
        for column, value in enumerate(cells, 1):
            cell = sheet.cell(row, column, writable(value.value if isinstance(value, Shown) else value, row))
            if isinstance(value, Shown):
                cell.number_format = value.number_format
            if isinstance(cell.value, str):
                cell.data_type, cell.quotePrefix = "s", cell.value.startswith(("=", "+", "-", "@"))
    workbook.save(stream)


def writable(value: Any, row: int) -> Any:
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
        return value
    if isinstance(value, date | time | timedelta) and getattr(value, "tzinfo", None) is None:
        return value
    text = UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(text) > MOST_IN_CELL:
        raise InputError(f"row {row} has a text too long for Excel's {MOST_IN_CELL:,}: write to a .csv file")
    return text
