"""The file formats. Each reads a `Layout` and rows, and writes records back in that layout."""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, cast

from tta_edit.data.formats import arrow, delimited, excel, json_files
from tta_edit.data.formats.base import Kind, Layout, Row
from tta_edit.data.formats.streams import is_gzipped, suffix_of, unpacked_size
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Record
from tta_edit.errors import InputError

KINDS: dict[str, Kind] = {
    ".json": "json",
    ".jsonl": "lines",
    ".ndjson": "lines",
    ".csv": "csv",
    ".tsv": "csv",
    ".xlsx": "excel",
    ".parquet": "arrow",
}
READERS = {
    "json": json_files.read_json,
    "lines": json_files.read_json,
    "csv": delimited.read_csv,
    "excel": excel.read_excel,
    "arrow": arrow.read_parquet,
}
WRITERS: dict[str, Callable[[IO[bytes], Layout, Iterable[Record]], int | None]] = {
    "json": json_files.write_json,
    "lines": json_files.write_lines,
    "csv": delimited.write_csv,
    "excel": excel.write_excel,
    "arrow": arrow.write_parquet,
}


def kind_of(path: Path) -> Kind:
    if suffix_of(path) not in KINDS:
        raise InputError(f"{path}: the extension names no format that we know: use {', '.join(KINDS)}")
    return KINDS[suffix_of(path)]


def open_source(source: str | Path, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    path = Path(source)
    if path.is_dir() or (not path.exists() and is_hub_id(source)):
        return arrow.read_dataset(str(source), options)
    if not path.is_file():
        raise InputError(f"{source}: there is no such file: check the path")
    read = READERS[kind_of(path)]
    try:
        size = unpacked_size(path)
        if not size:
            raise InputError(f"{source}: the file is empty: export it again")
        return read(path, size, options)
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
    if not is_gzipped(path):
        return WRITERS[layout.kind](stream, layout, records) or 0
    # The same records give the same bytes, so gzip gets no date.
    with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
        return WRITERS[layout.kind](cast(IO[bytes], packed), layout, records) or 0
