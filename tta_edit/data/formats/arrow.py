"""Parquet files, and data sets of the `datasets` library, on the hub or in a folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.json_files import items_of, rows_of
from tta_edit.data.formats.streams import open_bytes
from tta_edit.data.formats.tables import as_cell
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Layout, Record, Row
from tta_edit.data.rows.cells import as_text
from tta_edit.data.rows.columns import shorten
from tta_edit.errors import InputError

BATCH = 256


def first_line(error: BaseException) -> str:
    return next(iter(str(error.__cause__ or error).splitlines()), type(error).__name__)[:300].rstrip(". ")


def read_parquet(path: Path, size: int, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    def schema_then_items() -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with open_bytes(path) as stream:
            try:
                yield (file := pq.ParquetFile(stream)).schema_arrow
                yield from (item for batch in file.iter_batches(BATCH) for item in batch.to_pylist())
            except (pa.ArrowException, OSError) as error:
                raise InputError(
                    f"{path}: not readable Parquet ({first_line(error)}): copy it again"
                ) from None

    parts = schema_then_items()
    return Layout("arrow", schema=next(parts)), rows_of(parts)


def read_dataset(source: str, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    import datasets

    saved = any((Path(source) / name).exists() for name in ("dataset_dict.json", "state.json"))
    try:
        data = datasets.load_from_disk(source) if saved else datasets.load_dataset(source, options.subset)
    except Exception as error:  # The hub, the network and each file format fail in their own ways.
        cure = "name one of its files" if Path(source).is_dir() else "check the path or hub id, and --subset"
        raise InputError(f"{source}: cannot load it as a data set ({first_line(error)}): {cure}") from error
    if isinstance(data, dict):
        split = options.split or (next(iter(data)) if len(data) == 1 else "train")
        if split not in data:
            raise InputError(f"{source}: there is no split {split!r}: pass --split {' or '.join(data)}")
        data = data[split]
    items = (item for batch in data.with_format("arrow").iter(BATCH) for item in batch.to_pylist())
    return Layout("arrow", schema=data.features.arrow_schema), rows_of(items)


def write_parquet(stream: IO[bytes], layout: Layout, records: Iterable[Record]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = list(items_of(records))
    types = {field.name: field.type for field in layout.schema or []}
    names = dict.fromkeys([*types, *(name for row in rows for name in row)])
    try:
        table = pa.table({name: as_array([row.get(name) for row in rows], types.get(name)) for name in names})
    except UnicodeEncodeError as error:
        near = shorten(error.object[max(error.start - 30, 0) : error.end])
        raise InputError(f"Parquet cannot hold half of a UTF-16 character in {near}: write .jsonl") from None
    # The features of `datasets` name class labels. pandas' own notes would describe the old index and ids.
    features = (layout.schema.metadata or {}).get(b"huggingface") if layout.schema else None
    pq.write_table(table.replace_schema_metadata({b"huggingface": features} if features else None), stream)


def as_array(values: list[Any], known: Any) -> Any:
    """In the input's type where that still holds the values. A column of mixed types becomes text."""
    import pyarrow as pa

    for kind in (known, None) if known else (None,):
        try:
            array = pa.array(values, kind)
        except (pa.ArrowException, OverflowError, TypeError):
            continue
        # A struct type drops, in silence, a field that it does not know. Parquet cannot hold an empty one.
        is_whole = kind is None or not pa.types.is_nested(kind) or repr(array.to_pylist()) == repr(values)
        if is_whole and "struct<>" not in str(array.type):
            return array
    return pa.array([None if value is None else as_text(as_cell(value)) for value in values])
