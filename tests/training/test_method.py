"""The method works where the right answer is known."""

from collections import Counter

import pytest
import small_world
from tiny import tiny_encoder

from tta_edit import Budget, Mutator
from tta_edit.adversary.network import Adversary
from tta_edit.training.loop import train


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"), initializer_range=0.02)


def trained(folder, encoder, **settings):
    return train(small_world.config(folder, encoder, **settings), readers=small_world.READERS)


def shares(run, team, **dials):
    """The share of the 60 slots of unseen texts that get each word."""
    mutator = Mutator.from_pretrained(run, team=team, budget=Budget(swap=1), **{"temperature": 0.5, **dials})
    made = Counter(
        edit.text for m in mutator.edit_many(small_world.contexts(30, 1), seed=0) for edit in m.edits
    )
    return {word: made[word] / 60 for word in small_world.WORDS}


def test_the_warm_start_teaches_both_teams_to_keep_their_input(tmp_path, encoder):
    warm = trained(tmp_path / "warm", encoder, max_steps=0)
    cold = trained(tmp_path / "cold", encoder, max_steps=0, warm_start_steps=0)
    for team in "AB":
        # Without noise, this asks that every candidate's log-odds be below -4.
        assert sum(shares(warm, team, temperature=0, keep_bias=-4).values()) == 0
        assert sum(shares(cold, team).values()) > 0.5


def test_each_team_learns_the_edit_that_hurts_only_its_enemy_and_the_judge_drives_one_out(tmp_path, encoder):
    free = trained(tmp_path / "free", encoder)
    first, second = shares(free, "A"), shares(free, "B")
    assert first["red"] + first["loud"] > 0.9
    assert second["blue"] > 0.9
    assert first["loud"] > 0.2

    # The judge must first learn to spot "loud", and only then can the team learn to tell it from "red".
    # A blind score counts harm for three questions, and these paragraphs have one.
    longer = {"max_steps": 150, "warm_start_steps": 0, "enemy_weight": 1 / 3, "ally_weight": 1 / 3}
    judged = shares(trained(tmp_path / "judged", encoder, judge_weight=3, **longer), "A")
    assert judged["loud"] < 0.05
    assert judged["red"] > 0.6


def test_no_question_or_answer_reaches_the_policy(tmp_path, encoder, monkeypatch):
    def inputs(name, **labels):
        seen = []
        encode, policy = Adversary.encode, Adversary.policy
        with monkeypatch.context() as patch:
            patch.setattr(Adversary, "encode", lambda *args: seen.append(args[1:]) or encode(*args))
            patch.setattr(
                Adversary, "policy", lambda *args: seen.append(list(map(vars, args[3]))) or policy(*args)
            )
            trained(tmp_path / name, encoder, max_steps=3, warm_start_steps=1, **labels)
        return seen

    first = inputs("first", question="What was by it?", answer="mill")
    assert first
    assert first == inputs("second", question="Which red town is xyzzy?", answer="mill was")
