"""Splitting a data set so that no text of one side is on the other, mutated or not."""

from dataclasses import dataclass
from pathlib import Path

from tta_edit.data.convert import convert
from tta_edit.data.edit_log import log_of, log_path, questions_of
from tta_edit.data.families import without_titles
from tta_edit.data.formats import format_of, write_records
from tta_edit.data.formats.streams import is_gzipped
from tta_edit.data.load import read_records, with_ids
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs, set_aside_path, write_set_aside
from tta_edit.data.records import Record
from tta_edit.data.survey import Survey
from tta_edit.splitting.sides import MUTATED, TRAIN, SplitSettings, deal, documents_of, family_names


@dataclass(frozen=True)
class SplitSummary:
    read: Survey
    families: int
    train: int
    test: int
    #: The test side's copies, which are not among `test`.
    mutated: int
    logs: list[Path]
    #: Cells of CSV files that a spreadsheet would have run as formulas.
    escaped: int
    #: The fields that named the documents.
    fields: list[str]


def mutated_path(test: Path) -> Path:
    """`test.mutated.jsonl.gz` for `test.jsonl.gz`."""
    extension = "".join(test.suffixes[-2:]) if is_gzipped(test) else test.suffix
    return test.with_name(f"{test.name.removesuffix(extension)}.mutated{extension}")


def split_file(
    source: str | Path,
    train: str | Path,
    test: str | Path,
    settings: SplitSettings | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> SplitSummary:
    """Split a file into train and test sides.

    This is `tta-edit split`. Copies and near-duplicates stay on one side, and an edit log is split too.

    Args:
        source: The data set to split.
        train: The file for the train side.
        test: The file for the test side. Its edited copies go to a third file, such as test.mutated.jsonl.
        settings: How to split, as a `SplitSettings`.
        options: How to read the data, as a `ReadOptions`, for unusual columns and the like.
        overwrite: Whether existing files may be replaced.

    Returns:
        A summary with the numbers of `train`, `test` and `mutated` questions.
    """
    settings, options = settings or SplitSettings(), options or ReadOptions()
    files = [Path(train), Path(test), mutated_path(Path(test))]
    for path in files:
        format_of(path)
    paths = [*files, *map(log_path, files), set_aside_path(files[TRAIN])]
    outputs = Outputs([Path(source), log_path(source)], paths, overwrite, optional=paths[MUTATED:])
    outputs.check()
    layout, unread = read_records(source, options)
    records = list(unread)
    survey = Survey.of(str(source), records).require_usable(allow_unlabelled=True)
    survey.warn()
    labelled, families, parts = split_records(source, records, settings)
    log = log_of(source, questions_of(labelled), options) if log_path(source).is_file() else None
    used, escaped = files if parts[MUTATED] else files[:MUTATED], 0
    homes = {name: side for side, part in enumerate(parts) for name in questions_of(part)}
    with outputs.open() as streams:
        for side, path in enumerate(used):
            written, converted = convert(layout, parts[side], path)
            escaped += write_records(streams[side], path, written, converted)
            if log:
                # An entry goes with its copy, or else its question. One that names no row goes with train.
                entries = (x for x in log if homes.get(x["id"] or x["source_id"], TRAIN) == side)
                log.write(streams[len(files) + side], written, entries)
        write_set_aside(streams[-1], records)
    train_size, test_size, mutated = (sum(len(record.entries) for record in part) for part in parts)
    logs = list(map(log_path, used)) if log else []
    fields = sorted({x.field for own in documents_of(labelled, settings) for x in without_titles(own) or own})
    return SplitSummary(survey, len(set(families)), train_size, test_size, mutated, logs, escaped, fields)


def split_records(
    source: str | Path, records: list[Record], settings: SplitSettings
) -> tuple[list[Record], list[str], list[list[Record]]]:
    """The records that are not set aside, with ids; each one's family; and the parts that `deal` makes."""
    pairs = zip(records, with_ids(records), strict=True)
    kept = [(record, named) for record, named in pairs if named.entries or not record.entries]
    labelled = [named for _, named in kept]
    families = family_names(source, [record for record, _ in kept], settings)
    return labelled, families, deal(source, labelled, families, settings)
