"""CSV and TSV."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.base import Layout, Row
from tta_edit.data.formats.streams import MOST_LINE, check_fits_memory, open_bytes, open_text, suffix_of
from tta_edit.data.formats.tables import HEADER_WITHIN, Table, as_table, names_columns, no_header, read_table
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.data.rows.answers import answer_value, move_answers
from tta_edit.data.rows.cells import Fields
from tta_edit.data.rows.gold import columns_of
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.labels.examples import Answer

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
    layout = Layout("csv", suffix_of(path), headings=headings, separator=separator, encoding=encoding)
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
        record = record.shifted(Mutation(record.context, (Edit("insert", 0, 0, "'"),)))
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
