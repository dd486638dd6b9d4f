"""How one probe is drawn from scored offers."""

from collections import Counter

import numpy as np
import pytest

from tta_edit import Edit
from tta_edit.adversary.choice import FORM_CAP, Chooser
from tta_edit.adversary.scored import AIMED, COLUMNS, ScoredOffers
from tta_edit.kinds.offers import Filling, Offers, Place

DRAWS = 1000
#: Three standard deviations of a share in that many draws.
NOISE = 0.05


def scored(form, *scores):
    """Offers of one form, each of whose wordings is its own score."""
    site = Edit("distractor", 0, 0, "", form=form)
    offers = Offers(site, (Filling({}),), tuple(map(str, scores)), (Place("in", 0),))
    return ScoredOffers(offers, np.outer(scores, np.ones(len(COLUMNS))))


def shares(probes, temperature=2.0, column=AIMED, of="form"):
    chooser = Chooser(np.random.default_rng(0), temperature, column)
    drawn = (chooser.draw_form(chooser.winners(probes, lambda edit: True)) for _ in range(DRAWS))
    return {name: count / DRAWS for name, count in Counter(getattr(edit, of) for edit in drawn).items()}


@pytest.mark.parametrize("seed", range(8))
def test_no_form_has_a_chance_above_the_cap_where_there_is_another(seed):
    rng = np.random.default_rng(seed)
    scores = np.sort(rng.exponential(20, size=rng.integers(2, 6)))
    probes = [scored(f"form {number}", score) for number, score in enumerate(scores)]
    found = shares(probes, temperature=(0, 0.5, 2, 10)[seed % 4])
    assert max(found.values()) < FORM_CAP + NOISE


def test_the_strongest_form_reaches_the_cap_and_a_lone_one_is_always_drawn():
    found = shares([scored("weak", 1), scored("strong", 90), scored("weaker", 0.5)])
    assert found == pytest.approx({"strong": FORM_CAP, "weak": 0.16, "weaker": 0.14}, abs=NOISE)
    assert shares([scored("lone", 1), scored("unwanted", -1)]) == {"lone": 1}


def test_within_a_form_the_softmax_of_the_scores_above_zero_decides():
    found = shares([scored("one", 1, -1), scored("one", 3)], of="text")
    assert found == pytest.approx({"1": 1 / (1 + np.e), "3": np.e / (1 + np.e)}, abs=NOISE)


def test_uniform_choice_gives_each_form_one_chance_whatever_its_scores_and_its_size():
    probes = [scored("large", *range(90, 99)), scored("weak", 1), scored("unwanted", -9)]
    expected = dict.fromkeys(["large", "weak", "unwanted"], 1 / 3)
    assert shares(probes, column=None) == pytest.approx(expected, abs=NOISE)


def test_a_refused_offer_gives_way_to_the_next_best():
    chooser, probes = Chooser(np.random.default_rng(0), 0, AIMED), [scored("one", 1, 3, 2), scored("two", 3)]
    assert [(edit.form, score) for edit, score in chooser.winners(probes, lambda e: e.text != "3")] == [
        ("one", 2)
    ]
