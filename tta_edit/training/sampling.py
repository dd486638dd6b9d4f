"""The candidates that training sees: every plain edit, and one probe drawn from each phrase's offers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tta_edit.adversary.gate import Gate
from tta_edit.adversary.hashing import slot
from tta_edit.adversary.scored import Scored, ScoredOffers
from tta_edit.adversary.screening import accepted
from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import passages
from tta_edit.english.lexicon import words_pattern
from tta_edit.kinds.offers import Ready
from tta_edit.kinds.proposals import Proposal, proposal_for
from tta_edit.kinds.registry import is_aimed
from tta_edit.kinds.strength import full_repertoire
from tta_edit.training.config import TrainConfig


def sampled_proposals(context: str, config: TrainConfig, gate: Gate) -> Iterator[Proposal]:
    """The heads add up a probe's parts, so what they learn from a few combinations serves for all."""
    repertoire = full_repertoire(sorted(config.kinds))
    for passage in passages(context, words_pattern(config.avoid_words)):
        proposal = accepted(gate, proposal_for(passage, repertoire))
        # By the offers' own words, so that a change in the other candidates spoils few cached losses.
        drawn = (one[slot(f"{one.site} {one.site.slot} {one.shape}", len(one))] for one in proposal.offers)
        if edits := tuple(dict.fromkeys((*proposal.edits, *drawn))):
            yield replace(proposal, edits=edits, offers=())


def as_scored(context: str, edits: list[Edit], table: np.ndarray) -> Scored:
    """The sampled edits and their scores, in the shape that mutations are drawn from."""
    is_probe = np.array([is_aimed(edit) for edit in edits], bool)
    probes = [ScoredOffers(Ready.of(edits[row]), table[[row]]) for row in np.flatnonzero(is_probe)]
    return Scored(context, [edits[row] for row in np.flatnonzero(~is_probe)], table[~is_probe], probes)
