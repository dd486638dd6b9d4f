"""Dealing families of records to the sides of a split."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from tta_edit.data.documents import Name, document_names, names_in, without_titles
from tta_edit.data.families import SIMILARITY, find_families
from tta_edit.data.formats.json_files import to_json
from tta_edit.data.ids import digest, find_originals
from tta_edit.data.records import Entry, Record
from tta_edit.errors import InputError

#: The files of a split, in their order.
TRAIN, TEST, MUTATED = range(3)


@dataclass(frozen=True)
class SplitSettings:
    """The settings of `split_file`.

    Args:
        test_size: The share of the questions to test on.
        by: What stays together besides copies and near-duplicates: a "document" or a "paragraph".
        document_column: The one field that names a row's document, such as "metadata.doc_id". By default all
            such fields count.
        similarity: The share of their three-word phrases that near-duplicates have in common.
        seed: Another seed gives another split.
    """

    test_size: float = field(
        default=0.2, metadata={"help": "The share of the questions to test on.", "metavar": "SHARE"}
    )
    by: Literal["document", "paragraph"] = field(
        default="document", metadata={"help": "What stays together, besides copies and near-duplicates."}
    )
    document_column: str | None = field(
        default=None,
        metadata={
            "help": "The one field that names a row's document, such as metadata.doc_id. By default, all.",
            "metavar": "NAME",
        },
    )
    similarity: float = field(
        default=SIMILARITY,
        metadata={"help": "Near-duplicates share this much of their three-word phrases.", "metavar": "SHARE"},
    )
    seed: int = field(default=0, metadata={"help": "Another seed gives another split.", "metavar": "N"})

    def __post_init__(self) -> None:
        if not 0 < self.test_size < 1:
            raise InputError(f"--test-size is {self.test_size}: give a share between 0 and 1")
        if not 0 < self.similarity <= 1:
            raise InputError(f"--similarity is {self.similarity}: give a share above 0, up to 1")


def copy_test(records: list[Record]) -> Callable[[Entry], bool]:
    copies = find_originals(entry.question for record in records for entry in record.entries)
    return lambda entry: entry.question.id in copies


def documents_of(records: list[Record], settings: SplitSettings) -> list[set[Name]]:
    if settings.by == "paragraph":
        return [set() for _ in records]
    return document_names(records, settings.document_column)


def document_fields(records: list[Record], settings: SplitSettings) -> list[str]:
    """The fields that the split goes by."""
    return sorted(
        {x.field for names in documents_of(records, settings) for x in without_titles(names) or names}
    )


def family_names(source: str | Path, records: list[Record], settings: SplitSettings) -> list[str]:
    """Each record's family, named after a context that depends on neither the order nor the copies."""
    column = settings.document_column
    if column and not any(names_in(record, column) for record in records):
        raise InputError(f"{source}: no row has a {column!r}: check --document-column")
    by_article = settings.by == "document" and not column
    families = find_families(records, documents_of(records, settings), by_article, settings.similarity)
    candidates, is_copy = defaultdict(list), copy_test(records)
    for index, record in enumerate(records):
        text = record.context or to_json(record.paragraph)
        candidates[families.find(index)].append((all(map(is_copy, record.entries)), text))
    names = {root: min(texts)[1] for root, texts in candidates.items()}
    return [names[families.find(index)] for index in range(len(records))]


def tested_families(
    source: str | Path, records: list[Record], families: list[str], settings: SplitSettings
) -> set[str]:
    """Copies are not tested on, so they count only where there is nothing else to split."""
    is_copy = copy_test(records)
    entries = [(name, x) for name, record in zip(families, records, strict=True) for x in record.entries]
    originals, every = Counter(name for name, x in entries if not is_copy(x)), Counter(n for n, _ in entries)
    tested = choose_tested(source, originals if len(originals) > 1 else every, settings)
    unasked = set(families) - set(every)
    return tested | {x for x in unasked if digest(settings.seed, x)[0] < 256 * settings.test_size}


def deal(records: list[Record], families: list[str], tested: set[str]) -> list[list[Record]]:
    parts: list[list[Record]] = [[], [], []]
    is_copy = copy_test(records)
    for record, family in zip(records, families, strict=True):
        if family not in tested:
            parts[TRAIN].append(record)
            continue
        if copies := tuple(filter(is_copy, record.entries)):
            parts[MUTATED].append(replace(record, entries=copies))
        if (originals := tuple(x for x in record.entries if not is_copy(x))) or not copies:
            parts[TEST].append(replace(record, entries=originals))
    return parts


def choose_tested(source: str | Path, sizes: Counter[str], settings: SplitSettings) -> set[str]:
    if len(sizes) < 2:
        cure = (
            "pass --document-column or --by paragraph"
            if settings.by == "document"
            else "add data, or raise --similarity"
        )
        raise InputError(f"{source}: all of it is one document or its near-duplicates: {cure}")
    order = sorted(sizes, key=lambda name: digest(settings.seed, name))
    tested: set[str] = set()
    wanted = settings.test_size * sizes.total()
    for name in order:
        if sizes[name] < 2 * wanted and len(tested) < len(order) - 1:  # It brings the size closer.
            tested.add(name)
            wanted -= sizes[name]
    return tested or {min(order, key=sizes.__getitem__)}
