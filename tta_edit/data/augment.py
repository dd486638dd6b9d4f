"""Augmenting rows in memory: what `Mutator.augment` does."""

from contextlib import closing
from typing import TYPE_CHECKING, Any

from tta_edit.augmenting.copies import AugmentSummary, Copier
from tta_edit.augmenting.copy_maker import BestOf, MutatedCopies, MutationSource, draw_seed
from tta_edit.augmenting.plan import Outcomes, Plan, within_limit
from tta_edit.data.formats.json_files import items_of
from tta_edit.data.ids import Ids
from tta_edit.data.load import Data, name_of, records_in
from tta_edit.data.log_file import LogEntry
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import set_aside_rows
from tta_edit.data.scratch import scratch_database
from tta_edit.data.survey import Survey
from tta_edit.runtime.forks import worker_count

if TYPE_CHECKING:
    import pandas


class Augmented(list[dict[str, Any]]):
    """The list of rows that `augment` returns.

    Attributes:
        summary: The seed, and the counts of copies and edits. It prints as the command's does.
        log: The entries of the edit log.
        set_aside: The rows that could not be used, with the reasons.
    """

    summary: AugmentSummary
    log: list[LogEntry]
    set_aside: list[dict[str, Any]]

    def to_pandas(self) -> "pandas.DataFrame":
        """Convert the rows to a data frame.

        Returns:
            A pandas data frame, with the rows in order.
        """
        import pandas

        return pandas.DataFrame(self)


def augment_rows(
    mutator: MutationSource,
    rows: Data,
    seed: int | None = None,
    variants: int = 1,
    originals: bool = True,
    *,
    options: ReadOptions | None = None,
    best_of: BestOf | None = None,
    require_usable: bool = True,
    workers: int | None = 1,
) -> Augmented:
    """Do what `Mutator.augment` does, as a function.

    Args:
        mutator: The `Mutator` that edits.
        rows: A path, a hub id, rows or a data frame.
        seed: Fixes the result. By default one is drawn, and recorded in the summary.
        variants: The most copies of each question.
        originals: Whether the input's own questions are in the output too.
        options: How to read the data, as a `ReadOptions`, for unusual columns and the like.
        best_of: A way to choose among several mutations with readers, as `--best-of` does.
        require_usable: Whether it is an error if there are rows and none is usable.
        workers: How many processes edit. None takes one for each core on Linux, if the data is big enough.

    Returns:
        An `Augmented`: each row followed by its copies, in the shape that they came in.
    """
    maker, options = MutatedCopies(mutator, variants, best_of), options or ReadOptions()
    records = list(within_limit(records_in(rows, options)))
    survey = Survey.of(name_of(rows), records)
    if records and require_usable:
        survey.require_usable()
    survey.warn()

    result = Augmented()
    result.summary = AugmentSummary(draw_seed() if seed is None else seed, survey)
    result.log, result.set_aside = [], list(set_aside_rows(records))
    with scratch_database() as database:
        plan, outcomes, ids = Plan(database, records), Outcomes(database), Ids(database, records)
        count = result.summary.processes = worker_count(workers, len(plan))
        with closing(maker.each(plan, result.summary.seed, count)) as made:
            for paragraph, own in made:
                outcomes.add(paragraph, own)
        result += items_of(Copier(plan, outcomes, ids, result.summary, originals, result.log.append)(records))
    return result
