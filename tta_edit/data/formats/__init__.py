"""The file formats. Each reads a `Layout` and rows, and writes records back in that layout."""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO

from tta_edit.data.formats import arrow, json_files, tables
from tta_edit.data.formats.streams import is_gzipped, suffix_of, unpacked_size
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Format, Layout, Record, Row
from tta_edit.errors import InputError

#: For each extension: its kind, its reader and its writer.
FORMATS: dict[str, tuple[Format, Callable[..., tuple[Layout, Iterator[Row]]], Callable[..., int | None]]] = {
    ".json": ("json", json_files.read_json, json_files.write_json),
    ".jsonl": ("lines", json_files.read_json, json_files.write_json),
    ".ndjson": ("lines", json_files.read_json, json_files.write_json),
    ".csv": ("csv", tables.read_csv, tables.write_csv),
    ".tsv": ("csv", tables.read_csv, tables.write_csv),
    ".xlsx": ("excel", tables.read_excel, tables.write_excel),
    ".parquet": ("arrow", arrow.read_parquet, arrow.write_parquet),
}


def format_of(path: Path) -> Format:
    """The format that a file's extension names. An unknown one is an error."""
    if suffix_of(path) not in FORMATS:
        raise InputError(f"{path}: the extension names no format that we know: use {', '.join(FORMATS)}")
    return FORMATS[suffix_of(path)][0]


def open_source(source: str | Path, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    path = Path(source)
    if path.is_dir() or (not path.exists() and is_hub_id(source)):
        return arrow.read_dataset(str(source), options)
    if not path.is_file():
        raise InputError(f"{source}: there is no such file: check the path")
    format_of(path)
    _, read, _ = FORMATS[suffix_of(path)]
    try:
        if not (size := unpacked_size(path)):
            raise InputError(f"{source}: the file is empty: export it again")
        layout, rows = read(path, size, options)
        return replace(layout, suffix=suffix_of(path)), rows
    except PermissionError as error:
        raise InputError(f"{source}: {error.strerror}: make it readable") from error


def is_hub_id(source: str | Path) -> bool:
    """A mistyped path is not looked up on the hub."""
    path = Path(source)
    named_like_file = re.fullmatch(r"\.[a-z]+", path.suffix.lower())
    in_folder = len(path.parts) > 1 and path.parent.is_dir()
    return bool(re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", str(source))) and not named_like_file and not in_folder


def write_records(stream: IO[bytes], path: Path, layout: Layout, records: Iterable[Record]) -> int:
    """Write what will be the file `path`, and count the cells escaped so that they run as no formula."""
    _, _, write = FORMATS[suffix_of(path)]
    # The same records give the same bytes, so gzip gets no date.
    with gzip.GzipFile("", "wb", 6, stream, mtime=0) if is_gzipped(path) else nullcontext(stream) as target:
        return write(target, layout, records) or 0
