"""CSV and TSV."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.base import Layout, Row
from tta_edit.data.formats.streams import MOST_LINE, check_fits_memory, open_bytes, open_text, suffix_of
from tta_edit.data.formats.tables import HEADER_WITHIN, as_table, find_header, no_header, read_table
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.data.rows.answers import answer_value, move_answers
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
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE))
    with open_text(path, options.encoding, newline="") as stream:
        top = list(islice(stream, HEADER_WITHIN))
        tops = {separator: cells_by_line(top, separator) for separator in SEPARATORS}
        for separator, table in tops.items():  # noqa: B007
            if (index := find_header(table, options)) is not None:
                break
        else:
            check_not_quoted_whole(path, tops[","], options)
            raise no_header(str(path), tops.values(), options)
        # Otherwise a leading space belongs to its text, and the offsets count it.
        padded = all(cell.startswith(" ") for cell in table[index][1:] if cell)
        lines = [*top[index:], *stream]
    (_, header), *body = cells_by_row(path, lines, index, delimiter=separator, skipinitialspace=padded)
    headings, rows = read_table(str(path), header, body, options)
    with open_bytes(path) as raw:
        encoding = "utf-8-sig" if raw.read(3) == codecs.BOM_UTF8 else options.encoding
    layout = Layout("csv", suffix_of(path), headings=headings, separator=separator, encoding=encoding)
    return layout, (without_apostrophes(row, options) for row in rows)


def check_not_quoted_whole(path: Path, table: list[list[str]], options: ReadOptions) -> None:
    """A spreadsheet that opened the file with another separator saves it so."""
    lines = [cells[0].rstrip(";") for cells in table if cells and not any(cells[1:])]
    if any(find_header(cells_by_line(lines, separator), options) is not None for separator in SEPARATORS):
        raise InputError(
            f"{path}: each line is one quoted cell: split it with a spreadsheet's Text to Columns, "
            "and save it again"
        )


def cells_by_line(lines: list[str], separator: str) -> list[list[str]]:
    table = []
    with suppress(csv.Error):
        for line in lines:
            table.append(next(csv.reader([line], delimiter=separator)))
    return table


def cells_by_row(path: Path, lines: list[str], above: int, **dialect: Any) -> Iterator[tuple[str, Any]]:
    reader, line = csv.reader(lines, strict=True, **dialect), above + 1
    try:
        for cells in reader:
            yield f"line {line}", cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: broken quoting ({error}): quote the cell, and double the quotes in it"
        ) from None


def without_apostrophes(row: Row, options: ReadOptions) -> Row:
    """Undo what `write_csv` did to text that looks like a formula."""
    marked = [
        key for key, x in row.fields.items() if isinstance(x, str) and x[:1] == "'" and FORMULA.match(x)
    ]
    columns = columns_of(row.fields, options)
    # The context's own comes off once the offsets that count it are known.
    fields = row.fields | {key: row.fields[key][1:] for key in marked if key != columns.context}
    context, shift = fields.get(columns.context or "") or "", int(columns.context in marked)

    def narrow(text: str, start: int | None) -> Answer | None:
        if start == 0 and shift and context.startswith(text, 1):
            return Answer(text, 1)
        is_wide = start is not None and text[0] == " " and context.startswith(text, start)
        return Answer(text[1:], start + 1) if start is not None and is_wide else None

    answer = fields.get(columns.answer or "")
    if isinstance(answer, str) and FORMULA.match(answer.removeprefix(" ")):
        fields = move_answers(fields, columns, context, narrow)
    return replace(row, fields=fields, shift=shift)


def keep_offsets_right(record: Record) -> Record:
    """Defuse a context and an answer that look like formulas, so that any reader finds one in the other."""
    if FORMULA.match(record.context) and FORMULA.match(str(record.cell)):
        record = record.shifted(Mutation(record.context, (Edit("insert", 0, 0, "'"),)))
    if record.paragraph is not None:
        return record
    entry = record.entries[0]
    context, answer = record.context, answer_value(entry.fields, entry.columns, record.context)
    if not (entry.usable and isinstance(answer, str) and FORMULA.match(answer)):
        return record

    def widen(text: str, start: int | None) -> Answer | None:
        if start and (context[start - 1] == " " or context[:start] == "'" and FORMULA.match(context)):
            return Answer(context[start - 1] + text, start - 1)
        return None

    return replace(
        record, entries=(replace(entry, fields=move_answers(entry.fields, entry.columns, context, widen)),)
    )


def write_csv(stream: IO[bytes], layout: Layout, records: Iterable[Record]) -> int:
    rows, escaped = [], 0
    for record in records:
        safe = keep_offsets_right(record).to_fields()
        before = record.to_fields()
        escaped += sum(as_text_cell(cell) is not cell for cell in before.values())
        rows.append(
            {key: as_text_cell(cell) if cell == before.get(key) else cell for key, cell in safe.items()}
        )
    header, *body = as_table(layout, rows)
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=layout.separator).writerows([list(map(as_text_cell, header)), *body])
    try:
        stream.write(text.getvalue().encode(layout.encoding))
    except UnicodeEncodeError as error:
        letter = error.object[error.start]
        raise InputError(
            f"{layout.encoding} cannot hold {letter!r}: write to a .jsonl file instead"
        ) from None
    return escaped


def as_text_cell(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and FORMULA.match(cell) else cell
