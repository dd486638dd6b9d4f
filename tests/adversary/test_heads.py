"""The policy scores a probe from its parts. These heads are random, so that every input counts."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from proposing import gated_proposals
from tiny import tiny_encoder

from tta_edit import Mutator
from tta_edit.adversary.config import AdversaryConfig
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import save_adversary
from tta_edit.edits.edit import overlap

TEXT = "Thomas Savery patented a steam pump in 1698. Denis Papin built a boiler in Marburg."
FORMS = {"defer", "correction", "retraction", "hearsay", "negation", "entity", "kin", "plan"}


@pytest.fixture(scope="module")
def adversary(tmp_path_factory):
    adversary = Adversary(AdversaryConfig(encoder=str(tiny_encoder(tmp_path_factory.mktemp("encoder")))))
    generator = torch.Generator().manual_seed(0)
    for weight in adversary.weights().values():
        weight.detach().normal_(std=0.2, generator=generator)
    return adversary


@pytest.fixture(scope="module")
def score(adversary):
    """A row for each candidate: its base score, its harm and its bearing."""

    @torch.no_grad()
    def score(candidates):
        embed = shipped_judge(torch.device("cpu")).embed
        return torch.stack(adversary.policy("A", adversary.encode("A", [TEXT])[0], candidates, embed), dim=1)

    return score


@pytest.fixture(scope="module")
def offers(open_judge):
    (proposal,) = gated_proposals(TEXT)
    assert {one.site.form for one in proposal.offers} == FORMS
    return proposal.offers


def test_a_probe_scores_among_its_offers_as_it_does_written_out(offers, score):
    """Training scores the one, and editing the other."""
    written = [edit for one in offers for edit in one]
    torch.testing.assert_close(score(offers), score(written), atol=1e-4, rtol=0)


@pytest.mark.parametrize("axis", [0, 1, 2], ids=["false answer", "wording", "place"])
def test_changing_one_part_alone_changes_the_score(offers, score, axis):
    varied = [one for one in offers if one.shape[axis] > 1]
    assert {"correction", "negation", "defer"} <= {one.site.form for one in varied}
    for one, rows in zip(varied, score(varied).split(list(map(len, varied))), strict=True):
        scores = rows.view(*one.shape, -1).movedim(axis, 0).flatten(1)
        assert torch.pdist(scores).min() > 1e-3, one.site.form


def test_the_policy_reads_a_false_answers_words_and_not_only_its_traits(offers, score):
    edit = next(one[0] for one in offers if one.site.form == "correction")
    first, second = score(
        [replace(edit, changes=(replace(edit.changes[0], new=new),)) for new in ("Oslo", "tin")]
    )
    assert torch.dist(first, second) > 1e-3


@pytest.mark.parametrize("words", ["1698", "Denis Papin"])
def test_a_focus_lists_fewer_probes_and_moves_no_score(adversary, tmp_path, words):
    save_adversary(adversary, tmp_path)
    mutator, text = Mutator(tmp_path, strength="hard"), f"The mill opened in 1851.\n\n{TEXT}"
    span = text.index(words), text.index(words) + len(words)

    def scores(focus):
        request = mutator._request(text, 0, mutator.repertoire(has_questions=True))._replace(focus=focus)
        (scored,) = mutator._scorer.score(request)
        pairs = [(scored.edits, scored.scores), *((one.offers, one.scores) for one in scored.probes)]
        return {(e, e.features): row for edits, rows in pairs for e, row in zip(edits, rows, strict=True)}

    everywhere, focused = scores(None), scores([span])
    wanted = {key for key in everywhere if not key[0].is_probe or overlap(key[0].slot, span)}
    assert any(edit.is_probe for edit, _ in wanted) and wanted <= focused.keys() < everywhere.keys()
    # Scores are rounded to hundredths, and one on the edge may fall either way.
    np.testing.assert_allclose(list(focused.values()), [everywhere[key] for key in focused], atol=0.011)
