"""The method works where the right answer is known."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
import small_world
from tiny import tiny_encoder

from recipes.studies.rows import write_rows
from tta_edit import Budget, Mutator
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import find_folder, load_adversary
from tta_edit.data.load import load_paragraphs
from tta_edit.models.protocol import Item, Reading
from tta_edit.training import trials
from tta_edit.training.config import TrainConfig
from tta_edit.training.discriminator import read_candidates
from tta_edit.training.loop import train
from tta_edit.training.starting import SAMPLE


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


class Distance:
    """A reader that takes what is near the question's words: its loss is how far the answer is from them."""

    name = fingerprint = cache_key = "distance"
    can_abstain = False

    def read(self, items):
        return [Reading("", None, self.loss(item)) for item in items]

    def loss(self, item):
        asked = set(re.findall(r"\w{4,}", item.question.lower()))
        found = [word.start() for word in re.finditer(r"\w+", item.context.lower()) if word[0] in asked]
        return min((abs(start - item.answers[0][0]) for start in found), default=0) / 15


class Length(Distance):
    """A reader that tires of a long text."""

    name = fingerprint = cache_key = "length"

    def loss(self, item):
        return len(item.context) / 15


@pytest.fixture(scope="module")
def on_the_sample(tmp_path_factory, encoder):
    """Trains the built-in kinds behind the shipped judge, on two thirds of the sample. Gives the rest too."""
    paragraphs = [
        replace(one, questions=tuple(q for q in one.questions if q.answers))
        for one in load_paragraphs(SAMPLE)
    ]
    short = {
        "dev_questions": 0,
        "encoder": str(encoder),
        "max_steps": 24,
        "batch_size": 4,
        "enemy_weight": 1.0,
    }

    write_rows(paragraphs[:16], data := tmp_path_factory.mktemp("data") / "rows.jsonl")

    def run(**settings):
        config = TrainConfig(output_dir=str(tmp_path_factory.mktemp("run")), **short | settings)
        return train(config, readers=(Distance(), Length()), data=data)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "sampled_proposals", cache_by_context(trials.sampled_proposals))
        yield run, paragraphs[16:]


def cache_by_context(propose):
    known = {}
    return lambda context, *rest: known.get(context) or known.setdefault(context, [*propose(context, *rest)])


def losses_under(mutator, paragraphs):
    """[question, reader], for the aimed choices that `augment` makes."""
    items = [
        Item(question.text, mutation.text, (mutation.map_span(*question.answers[0].span),))
        for paragraph, (version,) in zip(paragraphs, mutator.guarded_many(paragraphs, seed=0), strict=True)
        for question, (mutation, *_) in zip(paragraph.questions, version, strict=True)
    ]
    return np.array([[reader.loss(item) for reader in (Distance(), Length())] for item in items])


def test_training_beats_uniform_choice_and_each_team_hurts_its_own_enemy(on_the_sample):
    run, held_out = on_the_sample
    folder, forms = (
        run(learning_rate=0.015, temperature=0.5),
        ["defer", "correction", "retraction", "hearsay", "negation"],
    )
    first, second = (losses_under(Mutator(folder, team=team, forms=forms), held_out) for team in "AB")
    uniform = losses_under(Mutator.uniform(folder, forms=forms), held_out)
    (a_ally, a_enemy), (b_enemy, b_ally) = ((own - uniform).mean(axis=0) for own in (first, second))
    assert a_enemy > max(0, a_ally) + 0.2
    assert b_enemy > max(0, b_ally) + 0.2


def test_the_judges_penalty_falls_on_the_probes_that_it_spots(on_the_sample, mutator):
    """From the shipped weights, whose discriminator already tells a deferral from a swap."""
    run, held_out = on_the_sample

    def score_of_deferrals(mu):
        brief = {"max_steps": 10, "batch_size": 1, "judge_warmup_steps": 0, "ally_weight": 0}
        folder = run(encoder=TrainConfig.encoder, judge_weight=mu, enemy_weight=0, **brief)
        table = Mutator(folder, team="A").explain(held_out[0].context, seed=0)
        return table[table.form == "defer"].aimed.mean()

    assert score_of_deferrals(4) < score_of_deferrals(0) - 3

    shipped, found = load_adversary(find_folder(None)), defaultdict(list)
    for context in (paragraph.context for paragraph in held_out):
        edits = mutator.candidates(context)
        _, penalties = read_candidates(shipped, context, edits, np.random.default_rng(0))
        for edit, penalty in zip(edits, penalties, strict=True):
            found[edit.form if edit.is_probe else edit.kind].append(penalty)
    assert np.nanmean(found["defer"]) > 2 * np.nanmean(found["swap"] + found["reorder"])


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
