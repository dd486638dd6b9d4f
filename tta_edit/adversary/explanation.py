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
    rows = [
        (
            edit.kind,
            edit.form,
            *edit.reach,
            context[slice(*edit.reach)],
            edit.rewritten(context),
            np.nan if edit.soundness is None else round(1 / (1 + np.exp(-edit.soundness)), 3),
            *scores,
            edit in mutation.edits,
        )
        for edit, scores in candidates.items()
    ]
    names = ["kind", "form", "start", "end", "old", "new", "soundness", *COLUMNS, "chosen"]
    table = pd.DataFrame(rows, columns=names).astype({"chosen": bool})
    table = table.sort_values(["chosen", "blind"], ascending=False, kind="stable", ignore_index=True)
    table.attrs["mutation"] = mutation.to_dict()
    return table


def _scores_of(edit: Edit, scored: Scored) -> np.ndarray:
    """Those of a chosen probe that is not among the best few of its phrase."""
    own = (one for one in scored.probes if (one.example.slot, one.example.form) == (edit.slot, edit.form))
    return next(
        row for one in own for offer, row in zip(one.offers, one.scores, strict=False) if offer == edit
    )
