"""A text's candidates with the policy's scores. No question has had any part in the scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Self

import numpy as np

from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation
from tta_edit.edits.protection import Protected
from tta_edit.kinds.offers import Offers
from tta_edit.labels.examples import Question

if TYPE_CHECKING:
    import pandas as pd

#: How many of the probes on one phrase, in one form, are written out for a user to see.
SHOWN = 3
#: The columns of every table of scores, which has a row for each candidate. See `heads.PolicyOutput`.
COLUMNS = ("blind", "aimed", "harm", "bearing")
BLIND, AIMED = 0, 1


@dataclass(frozen=True)
class ScoredOffers:
    """The probes of one form on one phrase, with a row of scores for each."""

    offers: Offers
    scores: np.ndarray
    #: The offset of their passage.
    passage: int = 0

    @cached_property
    def example(self) -> Edit:
        """Enough of one probe to tell its form, and which questions it bears on."""
        return self.offers.filled(self.offers.fillings[0])


@dataclass(frozen=True)
class ScoredText:
    """All the candidates of one text that the judge accepted, with their scores."""

    context: str
    #: The candidates that are no probes, and their scores.
    edits: list[Edit] = field(default_factory=list)
    scores: np.ndarray = field(default_factory=lambda: np.zeros((0, len(COLUMNS))))
    probes: list[ScoredOffers] = field(default_factory=list)
    addsent: dict[Question, list[Edit]] = field(default_factory=dict)
    #: The sentences about which nothing may be invented.
    closed: list[Span] = field(default_factory=list)
    #: Probes are checked against these spans only once they are written out.
    protected: Protected = Protected()
    #: The stretches that questions rest on, and that are never edited.
    fixed: list[Span] = field(default_factory=list)

    @classmethod
    def joined(cls, context: str, parts: Sequence[Self]) -> Self:
        """A text's candidates, from those of its passages."""
        return cls(
            context,
            [edit for part in parts for edit in part.edits],
            np.concatenate([cls(context).scores, *(part.scores for part in parts)]),
            [probes for part in parts for probes in part.probes],
            {question: edits for part in parts for question, edits in part.addsent.items()},
            [span for part in parts for span in part.closed],
            fixed=[span for part in parts for span in part.fixed],
        )

    def where(self, wanted: Callable[[Edit], bool]) -> Self:
        """Only the candidates of the wanted sorts."""
        probes = [one for one in self.probes if wanted(one.example)]
        addsent = {question: list(filter(wanted, edits)) for question, edits in self.addsent.items()}
        return replace(self._edits_where(wanted), probes=probes, addsent=addsent)

    def sparing(self, spans: Sequence[Span]) -> Self:
        """Only the candidates that leave these spans whole."""
        protected = Protected(spans)
        return replace(self._edits_where(protected.allows), protected=protected)

    def lowered(self, bias: float) -> Self:
        """With `bias` taken off every blind and aimed score."""
        shift = np.array([bias, bias, 0, 0])
        probes = [replace(one, scores=one.scores - shift) for one in self.probes]
        return replace(self, scores=self.scores - shift, probes=probes)

    def examples(self) -> Iterator[Edit]:
        """An edit of every kind and form on offer."""
        yield from self.edits
        yield from (probes.example for probes in self.probes)
        yield from (edit for edits in self.addsent.values() for edit in edits)

    def shortlist(self, most: int | None) -> dict[Edit, np.ndarray]:
        """The edits, and the best few probes of each phrase and form, each with its scores."""
        found = dict(zip(self.edits, self.scores, strict=True))
        for probes in self.probes:
            for number in np.argsort(-probes.scores[:, AIMED], kind="stable")[:most].tolist():
                if self.protected.allows(edit := probes.offers[number]):
                    found.setdefault(edit, probes.scores[number])
        return found

    def _edits_where(self, wanted: Callable[[Edit], bool]) -> Self:
        mask = np.array([wanted(edit) for edit in self.edits], bool)
        return replace(self, edits=list(compress(self.edits, mask)), scores=self.scores[mask])


def explanation(scored: ScoredText, mutation: Mutation) -> "pd.DataFrame":
    """The candidates and their scores as a table, for `Mutator.explain`."""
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


def _scores_of(edit: Edit, scored: ScoredText) -> np.ndarray:
    """The scores of a chosen probe that is not among the best few of its phrase."""
    return scored.where(lambda one: (one.slot, one.form) == (edit.slot, edit.form)).shortlist(None)[edit]
