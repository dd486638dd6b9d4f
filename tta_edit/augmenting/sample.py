"""A seeded sample of a file's answerable questions."""

import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from tta_edit.data.records import Entry, Record
from tta_edit.errors import InputError


def draw_sample(records: Iterable[Record], size: int, seed: int) -> list[Record]:
    """The records cut down to `size` answerable questions, in their order. It reads `records` twice."""
    total = sum(is_answerable(entry) for record in records for entry in record.entries)
    if not total:
        raise InputError("there are no answerable questions to draw from: give data with some")
    chosen, numbers = set(random.Random(seed).sample(range(total), min(size, total))), count()
    return [
        replace(record, entries=entries)
        for record in records
        if (entries := tuple(e for e in record.entries if is_answerable(e) and next(numbers) in chosen))
    ]


def is_answerable(entry: Entry) -> bool:
    return entry.usable and bool(entry.question.answers)
