"""Tables: finding the header of a CSV file or an Excel sheet, and going between its cells and rows."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, time, timedelta
from functools import partial
from itertools import zip_longest
from pathlib import Path
from statistics import median_high
from typing import IO, Any

from tta_edit.data.formats.json_files import to_json
from tta_edit.data.formats.shown import Shown, shown
from tta_edit.data.formats.streams import MOST_LINE, check_expansion, check_fits_memory, open_bytes, open_text
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Layout, Record, Row
from tta_edit.data.rows.answers import answer_value, move_answers
from tta_edit.data.rows.cells import Fields, as_text, is_blank
from tta_edit.data.rows.columns import find_columns, no_such_column
from tta_edit.data.rows.gold import columns_of
from tta_edit.edits.edit import Edit
from tta_edit.errors import InputError
from tta_edit.labels.examples import Answer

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


SEPARATORS = ",;\t|"
#: What a spreadsheet would run as a formula. A signed number is harmless.
FORMULA = re.compile(r"'*(?![-+]?(?:[$€£]?[\d.,]*(?:(?<=[\d.])[eE][-+]?\d+)? ?%?|inf)\Z)[\t\r]*[-=+@]")


def read_csv(path: Path, size: int, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    check_fits_memory(path, size)
    with open_text(path, options.encoding, newline="") as stream:
        lines, is_header = list(stream), partial(names_columns, options=options)
    if not (found := find_table(path, lines, is_header)):
        # A spreadsheet that opened the file with another separator saves each line as one cell.
        inner = [cells[0].rstrip(";") for cells in first_rows(lines, ",") if cells and not any(cells[1:])]
        if any(is_header(cells) for separator in SEPARATORS for cells in first_rows(inner, separator)):
            raise InputError(f"{path}: each line is one quoted cell: use a spreadsheet's Text to Columns")
        raise no_header(path, [list(first_rows(lines, x)) for x in SEPARATORS], options)
    separator, table = found
    headings, rows = read_table(path, table, options)
    with open_bytes(path) as raw:
        encoding = "utf-8-sig" if raw.read(3) == codecs.BOM_UTF8 else options.encoding
    layout = Layout("csv", headings=headings, separator=separator, encoding=encoding)
    return layout, (without_apostrophes(row, options) for row in rows)


def first_rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    """The cells of the lines that may be the header. Each is read alone, since a title may open a quote."""
    with suppress(csv.Error):
        yield from (next(csv.reader([line], delimiter=separator)) for line in lines[:HEADER_WITHIN])


def find_table(path: Path, lines: list[str], is_header: Callable[..., Any]) -> tuple[str, Table] | None:
    """The separator with which one of the first lines is a header, and the table that begins there."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE))
    for separator in SEPARATORS:
        for index, cells in enumerate(first_rows(lines, separator)):
            if is_header(cells):
                # Otherwise a leading space belongs to its text, and the offsets count it.
                padded = all(cell.startswith(" ") for cell in cells[1:] if cell)
                reader = csv.reader(lines[index:], delimiter=separator, skipinitialspace=padded, strict=True)
                return separator, [*numbered_rows(path, reader, index + 1)]
    return None


def numbered_rows(path: Path, reader: Any, first: int) -> Iterator[tuple[str, list[str]]]:
    place = f"line {first}"
    try:
        for cells in reader:
            yield place, cells
            place = f"line {first + reader.line_num}"
    except csv.Error as error:
        cure = "quote the cell, and double the quotes in it"
        raise InputError(f"{path}, {place}: broken quoting ({error}): {cure}") from None


def without_apostrophes(row: Row, options: ReadOptions) -> Row:
    """Undo what `write_csv` did to text that looks like a formula."""
    columns = columns_of(row.fields, options)
    marked = {key: cell[1:] for key, cell in row.fields.items() if is_formula(cell) and cell[0] == "'"}
    # The context's own comes off once the offsets that count it are known.
    is_escaped = marked.pop(columns.context, None) is not None
    fields = row.fields | marked
    context, answer = fields.get(columns.context) or "", fields.get(columns.answer)

    def narrow(text: str, start: int | None) -> Answer | None:
        if start == 0 and is_escaped and context.startswith(text, 1):
            return Answer(text, 1)
        is_wide = text[0] == " " and context.startswith(text, start)
        return Answer(text[1:], start + 1) if start is not None and is_wide else None

    if answer and is_formula(answer.removeprefix(" ")):
        fields = move_answers(fields, columns, context, narrow)
    return replace(row, fields=fields, is_escaped=is_escaped)


def with_apostrophes(record: Record) -> Fields:
    """The row with nothing that a spreadsheet would run. Any reader still finds the answer in the context."""

    def widen(text: str, start: int | None) -> Answer | None:
        if start and (context[start - 1] == " " or context[:start] == "'" and is_formula(context)):
            return Answer(context[start - 1] + text, start - 1)
        return None

    before = record.to_fields()
    if is_formula(record.context) and is_formula(record.cell):
        record = record.shifted(Edit("insert", 0, 0, "'"))
    context, fields = record.context, record.to_fields()
    entry = record.entries[0] if record.paragraph is None else None
    if entry and entry.usable and is_formula(answer_value(fields, entry.columns, context)):
        fields = move_answers(fields, entry.columns, context, widen)
    return {key: escaped(cell) if cell == before.get(key) else cell for key, cell in fields.items()}


def write_csv(stream: IO[bytes], layout: Layout, records: Iterable[Record]) -> int:
    records, text = list(records), io.StringIO(newline="")
    header, *body = as_table(layout, list(map(with_apostrophes, records)))
    csv.writer(text, delimiter=layout.separator).writerows([map(escaped, header), *body])
    try:
        stream.write(text.getvalue().encode(layout.encoding))
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise InputError(f"{layout.encoding} cannot hold {letter!r}: write a .jsonl file instead") from None
    return sum(is_formula(cell) for record in records for cell in record.to_fields().values())


def is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and FORMULA.match(cell) is not None


def escaped(cell: Any) -> Any:
    return "'" + cell if is_formula(cell) else cell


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
    layout = Layout("excel", headings=headings, sheet=title, encoding="utf-8-sig")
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
