"""Splitting a data set so that no text of one side is on the other, mutated or not."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tta_edit.data.convert import convert
from tta_edit.data.families import document_of, find_families
from tta_edit.data.formats import kind_of, write_records
from tta_edit.data.ids import Ids, digest
from tta_edit.data.load import read_records
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs, set_aside_path, write_set_aside
from tta_edit.data.records import Record
from tta_edit.data.scratch import scratch_database
from tta_edit.data.survey import Survey
from tta_edit.errors import InputError


@dataclass(frozen=True)
class SplitSettings:
    test_size: float = field(
        default=0.2, metadata={"help": "The share of the questions to test on.", "metavar": "SHARE"}
    )
    by: Literal["document", "paragraph"] = field(
        default="document", metadata={"help": "What stays together, besides copies and near-duplicates."}
    )
    document_column: str | None = field(
        default=None,
        metadata={
            "help": "The field that names a row's document. By default its id or title.",
            "metavar": "NAME",
        },
    )
    similarity: float = field(
        default=0.3,
        metadata={"help": "Near-duplicates share this much of their three-word phrases.", "metavar": "SHARE"},
    )
    seed: int = field(default=0, metadata={"help": "Another seed gives another split.", "metavar": "N"})

    def __post_init__(self) -> None:
        if not 0 < self.test_size < 1:
            raise InputError(f"--test-size is {self.test_size}: give a share between 0 and 1")
        if not 0 < self.similarity <= 1:
            raise InputError(f"--similarity is {self.similarity}: give a share above 0, up to 1")


@dataclass(frozen=True)
class SplitSummary:
    read: Survey
    families: int
    train: int
    test: int


def split_file(
    source: str | Path,
    train: Path,
    test: Path,
    settings: SplitSettings | None = None,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> SplitSummary:
    settings, paths = settings or SplitSettings(), [train, test, set_aside_path(train)]
    for path in (train, test):
        kind_of(path)
    outputs = Outputs([Path(source)], paths, overwrite, paths[2:])
    outputs.check()
    layout, unread = read_records(source, options or ReadOptions())
    records = list(unread)
    survey = Survey.of(str(source), records).require_usable(allow_unlabelled=True)
    survey.warn()
    with scratch_database() as database:
        labelled = list(map(Ids(database, records).label, records))
    pairs = [(record, kept) for record, kept in zip(records, labelled, strict=True) if kept.entries]
    family = family_by_context(source, [record for record, _ in pairs], settings)
    sizes: Counter[Hashable] = Counter()
    for _, record in pairs:
        sizes[family[record.context]] += len(record.entries)
    tested = choose_tested(source, sizes, settings)
    with outputs.open() as (*streams, set_aside):
        for stream, path, is_test in zip(streams, (train, test), (False, True), strict=True):
            side = [record for _, record in pairs if (family[record.context] in tested) == is_test]
            write_records(stream, path, *convert(layout, side, path))
        write_set_aside(set_aside, records)
    in_test = sum(sizes[name] for name in tested)
    return SplitSummary(survey, len(sizes), sizes.total() - in_test, in_test)


def family_by_context(source: str | Path, records: list[Record], settings: SplitSettings) -> dict[str, str]:
    """Each family is named after one of its contexts, which does not depend on the order of the rows."""
    column = settings.document_column
    if column and not any(document_of(record, column) for record in records):
        raise InputError(f"{source}: no row has a {column!r}: check --document-column")
    families = find_families(records, column, settings.by == "document", settings.similarity)
    names: dict[Hashable, str] = {}
    contexts = sorted({record.context for record in records})
    return {context: names.setdefault(families.find(context), context) for context in contexts}


def choose_tested(source: str | Path, sizes: Counter[Hashable], settings: SplitSettings) -> set[Hashable]:
    if len(sizes) < 2:
        cure = "pass --by paragraph" if settings.by == "document" else "add data, or raise --similarity"
        raise InputError(f"{source}: all of it is one document or its near-duplicates: {cure}")
    order = sorted(sizes, key=lambda name: digest(settings.seed, name))
    tested: set[Hashable] = set()
    wanted = settings.test_size * sizes.total()
    for name in order:
        if sizes[name] < 2 * wanted and len(tested) < len(order) - 1:  # It brings the size closer.
            tested.add(name)
            wanted -= sizes[name]
    return tested or {min(order, key=sizes.__getitem__)}
