"""A text's candidates and their scores as a table, for `Mutator.explain`."""

from typing import TYPE_CHECKING

import numpy as np

from tta_edit.adversary.scored import COLUMNS, Scored
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation

if TYPE_CHECKING:
    import pandas as pd

#: How many of the probes on one phrase, in one form, are written out for a user to see.
SHOWN = 3


def explanation(scored: Scored, mutation: Mutation) -> "pd.DataFrame":
    import pandas as pd  # Slow to import, and editing does without it.

    candidates, context = scored.shortlist(SHOWN), scored.context
    candidates |= {edit: _scores_of(edit, scored) for edit in mutation.edits if edit not in candidates}
    names, rows = ["kind", "form", "start", "end", "old", "new", "soundness", *COLUMNS, "chosen"], []
    for edit, scores in candidates.items():
        old, new = context[slice(*edit.reach)], edit.rewritten(context)
        soundness = np.nan if edit.soundness is None else round(1 / (1 + np.exp(-edit.soundness)), 3)
        rows.append((edit.kind, edit.form, *edit.reach, old, new, soundness, *scores, edit in mutation.edits))
    table = pd.DataFrame(rows, columns=names).astype({"chosen": bool})
    table = table.sort_values(["chosen", "blind"], ascending=False, kind="stable", ignore_index=True)
    table.attrs["mutation"] = mutation.to_dict()
    return table


def _scores_of(edit: Edit, scored: Scored) -> np.ndarray:
    """The scores of a chosen probe that is not among the best few of its phrase."""
    return scored.where(lambda one: (one.slot, one.form) == (edit.slot, edit.form)).shortlist(None)[edit]
