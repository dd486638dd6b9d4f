"""The gate rejects what the rules cannot tell is wrong."""

import numpy as np
import pytest
import torch
from tiny import tiny_encoder

from tta_edit import Mutator
from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.gate import shipped_gate
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import save_adversary
from tta_edit.data.load import load_paragraphs
from tta_edit.kinds.proposals import propose
from tta_edit.kinds.registry import BUILT_IN_KINDS
from tta_edit.training.starting import SAMPLE

TEXTS = [paragraph.context for paragraph in load_paragraphs(SAMPLE)[:6]]


def odds_of(word, text):
    (proposal,) = propose(text, ["swap"])
    odds = shipped_gate(torch.device("cpu")).odds(proposal)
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
    assert odds_of(word, text) < shipped_gate(torch.device("cpu")).thresholds["swap"]
    assert not any(edit.text.endswith(word) for edit in mutator.candidates(text))


def test_candidates_are_those_that_the_gate_accepts(mutator):
    gate, rejected = shipped_gate(torch.device("cpu")), 0
    for text in TEXTS:
        (proposal,) = propose(text, mutator.kinds)
        accepted, odds = gate.accepted(proposal)
        assert mutator.candidates(text) == list(accepted.edits)
        assert np.all(odds >= [gate.thresholds[edit.kind] for edit in accepted.edits])
        rejected += len(proposal.edits) - len(accepted.edits)
    assert rejected
    assert set(gate.thresholds) == set(BUILT_IN_KINDS)


def test_an_adversary_on_another_encoder_has_the_same_gate(mutator, tmp_path):
    encoder = tiny_encoder(tmp_path / "encoder")
    save_adversary(Adversary(AdversaryConfig(encoder=str(encoder))), tmp_path / "other")
    other = Mutator.from_pretrained(tmp_path / "other")
    assert [other.candidates(text) for text in TEXTS] == [mutator.candidates(text) for text in TEXTS]


def test_a_later_paragraph_is_judged_as_it_would_be_alone(mutator):
    offset = len(TEXTS[0]) + 2
    later = [edit for edit in mutator.candidates(f"{TEXTS[0]}\n\n{TEXTS[1]}") if edit.start >= offset]
    alone = [edit.shifted(offset) for edit in mutator.candidates(TEXTS[1]) if edit.kind == "swap"]
    assert [edit for edit in later if edit.kind == "swap"] == alone != []
