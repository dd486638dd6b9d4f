"""A text's candidates with every probe written out, whatever an adversary would choose among them."""

import torch

from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.screening import accepted
from tta_edit.english.analysis import passages
from tta_edit.english.lexicon import words_pattern
from tta_edit.kinds.proposals import proposal_for
from tta_edit.kinds.registry import BUILT_IN_KINDS
from tta_edit.kinds.strength import full_repertoire


def proposals(text, kinds=BUILT_IN_KINDS, avoided=()):
    """What the rules propose for each passage, in every form and wording."""
    return [proposal_for(one, full_repertoire(kinds)) for one in passages(text, words_pattern(avoided))]


def gated_proposals(text, kinds=BUILT_IN_KINDS, avoided=()):
    """What the judge leaves of them. Only now are there deferrals."""
    return [accepted(shipped_judge(torch.device("cpu")), one) for one in proposals(text, kinds, avoided)]


def written_out(found):
    return [edit.shifted(one.offset) for one in found for edits in (one.edits, *one.offers) for edit in edits]


def proposed(*arguments, **settings):
    return written_out(proposals(*arguments, **settings))


def gated(*arguments, **settings):
    return written_out(gated_proposals(*arguments, **settings))
