"""Training as users do it: from the shipped adversary, against one reader, scored on held-out data."""

import json
from dataclasses import replace

import pytest
import torch
from tiny import tiny_reader

from tta_edit import InputError, Mutator, train
from tta_edit.adversary.storage import weights_digest
from tta_edit.data.load import load_paragraphs
from tta_edit.models.reader_settings import DEFAULT_READERS
from tta_edit.training import starting
from tta_edit.training.config import TrainConfig
from tta_edit.training.watch import Watch

PARAGRAPHS = load_paragraphs(starting.SAMPLE)


def write(path, paragraphs):
    rows = (
        {"context": p.context, "question": q.text, "answers": [{"text": a.text, "answer_start": a.start}]}
        for p in paragraphs
        for q in p.questions[:2]
        for a in q.answers[:1]
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dev")
    return {
        "data": write(folder / "train.jsonl", PARAGRAPHS[:4]),
        "dev": write(folder / "dev.jsonl", PARAGRAPHS[4:6]),
        "readers": [tiny_reader(folder / str(seed), seed=seed) for seed in (0, 1)],
        "batch_size": 1,
        "save_steps": 1,
    }


def test_the_best_checkpoint_is_kept_across_a_resume_and_the_run_ends_with_a_verdict(
    settings, tmp_path, monkeypatch, capsys
):
    real, bonus = Watch.scores, iter([0, 500, 0])

    def scores(watch, attempts):
        found = real(watch, attempts)
        return found | {"drop": found["drop"] + next(bonus)}

    monkeypatch.setattr(Watch, "scores", scores)
    train(**settings, output_dir=tmp_path, max_steps=2)
    train(**settings, output_dir=tmp_path, max_steps=3, resume=True)
    assert weights_digest(tmp_path) == weights_digest(tmp_path / "checkpoint-2")
    assert weights_digest(tmp_path) != weights_digest(tmp_path / "checkpoint-3")
    last = json.loads((tmp_path / "log.jsonl").read_text().splitlines()[-1])
    assert {"dev/drop", "dev/over_shipped", "dev/over_uniform"} <= last.keys()
    assert last["dev/over_shipped_low"] <= last["dev/over_shipped"] <= last["dev/over_shipped_high"]
    summary = capsys.readouterr().out.rpartition("F1 taken on 4 dev questions")[2]
    assert "after training (checkpoint-2)" in summary and "uniform choice" in summary
    assert "shipped" not in summary  # It is the one before training.


def test_a_short_run_starts_from_the_shipped_adversary_and_edits_like_it(settings, tmp_path, mutator):
    trained = Mutator(train(**settings | {"dev": None}, dev_questions=0, output_dir=tmp_path, max_steps=3))
    texts = [paragraph.context for paragraph in PARAGRAPHS[8:16]]
    ours, shipped = (
        {edit for m in one.edit_many(texts, 0) for edit in m.edits} for one in (trained, mutator)
    )
    assert len(ours & shipped) > 0.8 * len(ours | shipped)


def test_dev_data_that_was_trained_on_is_refused(settings, tmp_path):
    with pytest.raises(InputError, match="shares 4 paragraphs with the training data"):
        train(**settings | {"dev": settings["data"]}, output_dir=tmp_path)


def test_one_reader_gets_a_default_partner(settings, monkeypatch):
    assert TrainConfig(reader=("mine",)).pair == (DEFAULT_READERS[0], "mine")
    assert {TrainConfig(reader=(name,)).pair for name in DEFAULT_READERS} == {DEFAULT_READERS}
    first, second = map(str, settings["readers"])
    monkeypatch.setattr("tta_edit.training.config.DEFAULT_READERS", (first, second))
    monkeypatch.setattr(TrainConfig, "reader", (first, second))
    copy = replace(TrainConfig(), reader=(f"{first}/.",))
    assert [reader.name for reader in starting.frozen_readers(copy, torch.device("cpu"))] == [
        f"{first}/.",
        second,
    ]
