"""Augmenting rows in memory: which rows can be edited, and the list that comes back."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from tta_edit.data.edit_log import LogEntry
from tta_edit.data.load import Data
from tta_edit.data.records import Record
from tta_edit.english.analysis import MAX_CHARACTERS

if TYPE_CHECKING:
    import pandas

    from tta_edit.augmenting.summary import AugmentSummary
    from tta_edit.mutator import Mutator


class Augmented(list[dict[str, Any]]):
    """The list of rows that `augment` returns.

    Attributes:
        summary: The seed, and the counts of copies and edits. It prints as the command's does.
        log: The entries of the edit log.
        set_aside: The rows that could not be used, with the reasons.
    """

    summary: "AugmentSummary"
    log: list[LogEntry]
    set_aside: list[dict[str, Any]]

    def to_pandas(self) -> "pandas.DataFrame":
        """Convert the rows to a data frame.

        Returns:
            A pandas data frame, with the rows in order.
        """
        import pandas

        return pandas.DataFrame(self)


def augment_rows(mutator: "Mutator", rows: Data, *arguments: Any, **settings: Any) -> Augmented:
    """Do what `Mutator.augment` does, as a function.

    Args:
        mutator: The `Mutator` that edits.
        rows: A path, a hub id, rows or a data frame.
        *arguments: `seed`, `variants` and `originals`, as for `Mutator.augment`.
        **settings: Any other arguments of `Mutator.augment`, such as `options` and `workers`.

    Returns:
        An `Augmented`: each row followed by its copies, in the shape that they came in.
    """
    return mutator.augment(rows, *arguments, **settings)


def within_limit(records: Iterable[Record]) -> Iterator[Record]:
    """Set aside a context that is too long to edit, before any work is spent on the others."""
    problem = f"the context has over {MAX_CHARACTERS:,} characters: cut it into paragraphs"
    for record in records:
        if len(record.context) > MAX_CHARACTERS:
            entries = tuple(replace(entry, problem=problem, unlabelled=False) for entry in record.entries)
            record = replace(record, entries=entries)
        yield record
