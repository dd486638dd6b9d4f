"""Dealing families of records to the sides of a split."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tta_edit.data.families import SIMILARITY, Name, document_names, find_families, names_in
from tta_edit.data.formats.json_files import to_json
from tta_edit.data.ids import digest, find_originals
from tta_edit.data.records import Record
from tta_edit.errors import InputError
from tta_edit.flags import help_from_docstring

#: The files of a split, in their order.
TRAIN, TEST, MUTATED = range(3)


@help_from_docstring
@dataclass(frozen=True)
class SplitSettings:
    """The settings of `split_file`.

    Args:
        test_size (SHARE): The share of the questions to test on.
        by: What stays together besides copies and near-duplicates: a "document" or a "paragraph".
        document_column (NAME): The one field that names a row's document, such as metadata.doc_id. By default
            all such fields count.
        similarity (SHARE): The share of their three-word phrases that near-duplicates have in common.
        seed (N): Another seed gives another split.
    """

    test_size: float = 0.2
    by: Literal["document", "paragraph"] = "document"
    document_column: str | None = None
    similarity: float = SIMILARITY
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.test_size < 1:
            raise InputError(f"--test-size is {self.test_size}: give a share between 0 and 1")
        if not 0 < self.similarity <= 1:
            raise InputError(f"--similarity is {self.similarity}: give a share above 0, up to 1")


def copy_ids(records: list[Record]) -> dict[str, str]:
    return find_originals(entry.question for record in records for entry in record.entries)


def documents_of(records: list[Record], settings: SplitSettings) -> list[set[Name]]:
    if settings.by == "paragraph":
        return [set() for _ in records]
    return document_names(records, settings.document_column)


def family_names(source: str | Path, records: list[Record], settings: SplitSettings) -> list[str]:
    """Each record's family, named after a context that depends on neither the order nor the copies."""
    column = settings.document_column
    if column and not any(names_in(record, column) for record in records):
        raise InputError(f"{source}: no row has a {column!r}: check --document-column")
    by_article = settings.by == "document" and not column
    families = find_families(records, documents_of(records, settings), by_article, settings.similarity)
    candidates, copies = defaultdict(list), copy_ids(records)
    for index, record in enumerate(records):
        is_copy = all(entry.question.id in copies for entry in record.entries)
        candidates[families.find(index)].append((is_copy, record.context or to_json(record.paragraph)))
    names = {root: min(texts)[1] for root, texts in candidates.items()}
    return [names[families.find(index)] for index in range(len(records))]


def deal(
    source: str | Path, records: list[Record], families: list[str], settings: SplitSettings
) -> list[list[Record]]:
    """The records of each of the three files. `families` has each record's."""
    pairs, copies = list(zip(records, families, strict=True)), copy_ids(records)
    asked = [(family, entry.question.id) for record, family in pairs for entry in record.entries]
    every = Counter(family for family, _ in asked)
    originals = Counter(family for family, question in asked if question not in copies)
    # Copies are not tested on, so they count only where there is nothing else to split.
    tested = choose_tested(source, originals if len(originals) > 1 else every, settings)
    unasked = set(families) - set(every)
    tested |= {family for family in unasked if digest(settings.seed, family)[0] < 256 * settings.test_size}
    parts = [[record for record, family in pairs if family not in tested], [], []]
    for record in (record for record, family in pairs if family in tested):
        if copied := tuple(x for x in record.entries if x.question.id in copies):
            parts[MUTATED].append(replace(record, entries=copied))
        if (own := tuple(x for x in record.entries if x.question.id not in copies)) or not copied:
            parts[TEST].append(replace(record, entries=own))
    return parts


def choose_tested(source: str | Path, sizes: Counter[str], settings: SplitSettings) -> set[str]:
    if len(sizes) < 2:
        by_document = settings.by == "document"
        cure = "pass --document-column or --by paragraph" if by_document else "raise --similarity"
        raise InputError(f"{source}: all of it is one document or its near-duplicates: {cure}")
    order = sorted(sizes, key=lambda name: digest(settings.seed, name))
    tested: set[str] = set()
    wanted = settings.test_size * sizes.total()
    for name in order:
        if sizes[name] < 2 * wanted and len(tested) < len(order) - 1:  # It brings the size closer.
            tested.add(name)
            wanted -= sizes[name]
    return tested or {min(order, key=sizes.__getitem__)}
