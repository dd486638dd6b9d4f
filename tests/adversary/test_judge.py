"""The judge rejects what the rules cannot tell is wrong."""

from collections import Counter

import pytest
import torch
from proposing import gated_proposals, proposals
from tiny import tiny_encoder

from tta_edit import Mutator
from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import save_adversary
from tta_edit.data.load import load_paragraphs
from tta_edit.kinds.distractor.kind import BUILT_IN_FORMS
from tta_edit.kinds.registry import BUILT_IN_KINDS
from tta_edit.training.starting import SAMPLE

TEXTS = [paragraph.context for paragraph in load_paragraphs(SAMPLE)[:6]]


def odds_of(word, text):
    (proposal,), judge = proposals(text, ["swap"]), shipped_judge(torch.device("cpu"))
    odds = judge.odds(judge.encode(text), text, proposal.edits)
    return next(value for edit, value in zip(proposal.edits, odds, strict=True) if edit.text.endswith(word))


def test_one_swap_is_likelier_in_its_right_sense():
    right, wrong = "It is almost empty.", "It looks almost like a toy."
    assert odds_of("nearly", right) > odds_of("nearly", wrong)


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("nearly", "It looks almost like a toy."),
        ("really", "The pan is not very big for my taste."),
    ],
)
def test_a_swap_in_the_wrong_sense_is_proposed_but_rejected(mutator, word, text):
    assert odds_of(word, text) < shipped_judge(torch.device("cpu")).thresholds["swap"]
    assert not any(edit.text.endswith(word) for edit in mutator.candidates(text))


def test_candidates_are_those_that_the_judge_accepts():
    judge, rejected = shipped_judge(torch.device("cpu")), Counter()
    mutator = Mutator(strength="hard", forms=["defer", *BUILT_IN_FORMS])
    for text in TEXTS:
        (proposal,), (accepted,) = proposals(text), gated_proposals(text)
        candidates = mutator.candidates(text)
        assert {edit for edit in candidates if not edit.is_probe} == set(accepted.edits)
        filled = [one.filled(filling) for one in accepted.offers for filling in one.fillings]
        assert {(e.form, e.slot, e.changes) for e in candidates if e.is_probe} <= {
            (e.form, e.slot, e.changes) for e in filled
        }
        # A deferral is held to its tag instead.
        assert all(e.soundness >= judge.thresholds[e.kind] for e in candidates if e.form != "defer")
        rejected["edits"] += len(proposal.edits) - len(accepted.edits)
        rejected["false answers"] += sum(len(one.fillings) for one in proposal.offers)
        rejected["false answers"] -= sum(edit.kind == "distractor" for edit in filled)
    assert min(rejected.values()) > 0
    assert set(judge.thresholds) == set(BUILT_IN_KINDS)


def test_an_adversary_on_another_encoder_has_the_same_judge(mutator, tmp_path):
    encoder = tiny_encoder(tmp_path / "encoder")
    save_adversary(Adversary(AdversaryConfig(encoder=str(encoder))), tmp_path / "other")

    def sites(one):
        """Which of a phrase's probes are written out is up to the adversary."""
        found = map(one.candidates, TEXTS)
        return [{(e.form, e.slot) if e.is_probe else (e, e.soundness) for e in own} for own in found]

    assert sites(Mutator.from_pretrained(tmp_path / "other")) == sites(mutator)


def test_a_later_paragraph_is_judged_as_it_would_be_alone(mutator):
    offset = len(TEXTS[0]) + 2
    later = [edit for edit in mutator.candidates(f"{TEXTS[0]}\n\n{TEXTS[1]}") if edit.start >= offset]
    alone = [edit.shifted(offset) for edit in mutator.candidates(TEXTS[1]) if edit.kind == "swap"]
    assert [edit for edit in later if edit.kind == "swap"] == alone != []
