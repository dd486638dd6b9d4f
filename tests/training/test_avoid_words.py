"""`train --avoid-words`."""

import json

import pytest
from tiny import tiny_encoder, tiny_reader

from tta_edit import InputError, train
from tta_edit.models.learner import Learner
from tta_edit.training import held_out, loop
from tta_edit.training.command import main
from tta_edit.training.config import load_config

pytestmark = pytest.mark.usefixtures("open_judge")


def rows(name):
    context = f"Peter {name} built the mill in 1851."
    return [{"context": context, "question": f"When did Peter {name} build the mill?", "answer": "1851"}]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "dev.jsonl").write_text(json.dumps(rows("Talbot")[0]))
    return {
        "readers": [tiny_reader(folder / str(seed), seed=seed) for seed in (0, 1)],
        "encoder": tiny_encoder(folder / "encoder"),
        "kinds": "distractor",
        "growth": 5,
        "max_steps": 1,
        "warm_start_steps": 0,
        "batch_size": 4,
        "dev": folder / "dev.jsonl",
    }


@pytest.mark.parametrize(("avoided", "invents"), [("bridge", True), ("Mills", False)])
def test_no_reader_meets_an_invention_on_an_avoided_topic(settings, tmp_path, monkeypatch, avoided, invents):
    taught, scored, learn, mark = set(), set(), Learner.learn, held_out.mark

    def learning(learner, items, seed):
        taught.update(item.context for item in items)
        return learn(learner, items, seed)

    def marking(reader, asked, cache):
        scored.update(text for text, _ in asked)
        return mark(reader, asked, cache=cache)

    monkeypatch.setattr(Learner, "learn", learning)
    monkeypatch.setattr(held_out, "mark", marking)
    run = train(
        rows("Lindau"), **settings, co_train=True, clean_share=0, avoid_words=[avoided], output_dir=tmp_path
    )
    assert (taught != {rows("Lindau")[0]["context"]}) == (scored != {rows("Talbot")[0]["context"]}) == invents
    assert avoided not in (run / "adversary.json").read_text()


def test_a_run_resumes_only_with_its_own_words_in_any_order(settings, tmp_path):
    def resume(words):
        train(rows("Lindau"), **settings | {"dev": None}, avoid_words=words, output_dir=tmp_path, resume=True)

    resume(["river", "bridge"])
    resume({"bridge", "river"})
    with pytest.raises(InputError, match="avoid_words"):
        resume([])
    path = tmp_path / "checkpoint-1/trainer.json"
    older = json.loads(path.read_text())
    del older["settings"]["avoid_words"]
    path.write_text(json.dumps(older))
    resume([])
    with pytest.raises(InputError, match="avoid_words"):
        resume(["river"])


def test_the_flag_and_a_yaml_line_both_take_commas(tmp_path, monkeypatch):
    configs, path = [], tmp_path / "c.yaml"
    monkeypatch.setattr(loop, "train", lambda config, *_: configs.append(config))
    main(["--avoid-words", "mill, red bridge", "--avoid-words", "river"])
    path.write_text("avoid-words: mill, red bridge,river")
    assert configs[0].avoid_words == load_config(path, {}).avoid_words == ("mill", "red bridge", "river")
