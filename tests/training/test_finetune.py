"""`tta-edit finetune`, on tiny random models."""

import json
import random
import re
import shutil
from dataclasses import asdict
from itertools import islice
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file
from tiny import ARCHITECTURES, as_transposed_bin, tiny_encoder, tiny_reader
from transformers import AutoModelForQuestionAnswering
from typer.testing import CliRunner

import tta_edit
from recipes.studies.rows import write_rows
from tta_edit import InputError, Mutator
from tta_edit.cli import app
from tta_edit.data.edit_log import decoy_ids, read_log
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import Item, Reader, ReaderSettings
from tta_edit.runtime.processes import Processes
from tta_edit.training.finetune import Finetuning, balanced
from tta_edit.training.finetune_settings import FinetuneSettings


def riddles(count, seed, length=8):
    """The answer is "mill" wherever it stands; a third of the texts have none."""
    rng = random.Random(seed)
    for number in range(count):
        words = rng.choices(["town", "river", "bridge", "year"], k=length)
        if number % 3:
            words[rng.randrange(1, length)] = "mill"
        context = " ".join(words)
        answers = (Answer("mill", context.index("mill")),) if number % 3 else ()
        yield Paragraph(context, (Question(str(number), "what opened", answers),))


def finetune(paragraphs, reader, output, *groups, **settings):
    rows = [
        {"id": q.id, "context": p.context, "question": q.text}
        | {"answers": {"text": [x.text for x in q.answers], "answer_start": [x.start for x in q.answers]}}
        for p in paragraphs
        for q in p.questions
    ]
    flags = {name: value for group in groups for name, value in asdict(group).items()}
    return tta_edit.finetune(rows, reader, output, **flags, **settings)


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_bare_encoder_learns_to_answer_and_to_abstain_across_windows(tmp_path, architecture):
    base = str(tiny_encoder(tmp_path / "base", architecture, initializer_range=0.02))
    reading = ReaderSettings(window=24, stride=4, abstain="always-allowed")
    learning = LearnerSettings(reader_learning_rate=5e-3, reader_dropout=0)
    finetune(list(riddles(90, 0, 30)), base, tmp_path / "out", FinetuneSettings(epochs=5), learning, reading)
    unseen = list(riddles(30, 1, 30))
    readings = Reader(tmp_path / "out", reading).read([Item("what opened", p.context) for p in unseen])
    assert [reading.text for reading in readings] == ["mill" * ("mill" in p.context) for p in unseen]


@pytest.mark.parametrize("rank", [0, 2])
def test_only_the_chosen_layers_move_and_the_result_is_an_ordinary_model(tmp_path, rank):
    base = tiny_reader(tmp_path / "base")
    learning = LearnerSettings(reader_lora_rank=rank, reader_layers=1)
    finetune(list(riddles(16, 0)), str(base), tmp_path / "out", learning)
    before, after = weights(base), weights(tmp_path / "out")
    assert before.keys() == after.keys()
    moved = [name for name in before if not torch.equal(before[name], after[name])]
    assert {"qa_outputs.weight", "bert.encoder.layer.1.attention.self.query.weight"} <= set(moved)
    assert all("layer.1." in name or "qa_outputs" in name for name in moved)
    assert not (tmp_path / "out/adapter_config.json").exists()
    AutoModelForQuestionAnswering.from_pretrained(tmp_path / "out")


def test_a_model_of_private_data_is_private(tmp_path):
    write_rows(riddles(8, 0), tmp_path / "data.jsonl")
    (tmp_path / "data.jsonl").chmod(0o600)
    tta_edit.finetune(tmp_path / "data.jsonl", tiny_reader(tmp_path / "base"), tmp_path / "out")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "out").iterdir()} == {0}


def test_a_seed_fixes_the_model(tmp_path):
    base, data = str(tiny_encoder(tmp_path / "base")), list(riddles(16, 0))
    for name, seed in (("first", 0), ("again", 0), ("other", 1)):
        finetune(data, base, tmp_path / name, FinetuneSettings(seed=seed))
    first, again, other = (
        (tmp_path / n / "model.safetensors").read_bytes() for n in ("first", "again", "other")
    )
    assert first == again != other


def test_gradients_from_two_processes_reach_the_right_cells_of_transposed_weights(tmp_path, monkeypatch):
    # Processes with the same batch have their own gradient as the mean.
    monkeypatch.setattr("tta_edit.runtime.processes.reduce", lambda gradients, _: gradients)

    def step(folder, processes):
        learner = Learner(str(folder), ReaderSettings(), LearnerSettings(), torch.device("cpu"), 0)
        learner.learn([Item("what opened", "the mill opened", ((4, 8),))], 0)
        group = Processes("cpu")
        group.count, group._state = processes, SimpleNamespace(device="cpu")
        learner.update(1, 1, group)
        return learner.weights

    transposed = as_transposed_bin(tiny_reader(tmp_path / "transposed"))
    torch.testing.assert_close(step(transposed, 2), step(tiny_reader(tmp_path / "plain"), 1))


def test_a_folder_that_exists_is_filled_in_place_as_a_mount_point_must_be(tmp_path):
    base, volume = tiny_reader(tmp_path / "base"), tmp_path / "volume"
    (volume / "lost+found").mkdir(parents=True)
    before = volume.stat().st_ino, tmp_path.stat().st_mtime_ns
    finetune(list(riddles(4, 0)), str(base), volume)
    assert (volume.stat().st_ino, tmp_path.stat().st_mtime_ns) == before
    assert {path.name for path in volume.iterdir()} == {path.name for path in base.iterdir()} | {"lost+found"}
    assert Reader(volume).fingerprint != Reader(base).fingerprint


def test_a_model_that_appears_during_the_run_is_kept_and_so_is_ours(tmp_path, monkeypatch):
    base, out = tiny_reader(tmp_path / "base"), tmp_path / "out"
    monkeypatch.setattr(Learner, "update", lambda *_: tiny_reader(out, seed=1))
    with pytest.raises(InputError, match="the trained model is in") as error:
        finetune(list(riddles(4, 0)), str(base), out)
    assert Reader(str(error.value).split(" is in ")[-1]).fingerprint == Reader(base).fingerprint
    assert Reader(out).fingerprint == Reader(tiny_reader(tmp_path / "theirs", seed=1)).fingerprint


def test_rebalancing_reaches_the_share_and_needs_both_sorts():
    items = [Item(str(n), "mill", ((0, 4),) * (n > 4)) for n in range(100)]
    drawn = list(islice(balanced(items, 0.4, random.Random(0), (), 0), 2000))
    assert sum(not item.answers for item in drawn) / 2000 == pytest.approx(0.4, abs=0.04)
    assert set(drawn) == set(items)
    with pytest.raises(InputError, match="--unanswerable"):
        balanced(items[5:], 0.4, random.Random(0), (), 0)


def test_the_command_trains_on_a_file_and_never_replaces_a_model(tmp_path):
    base = tiny_reader(tmp_path / "base")
    row = {"context": "the mill", "question": "what", "answers": {"text": ["mill"], "answer_start": [4]}}
    (tmp_path / "data.jsonl").write_text(json.dumps(row))
    command = ["finetune", str(tmp_path / "data.jsonl"), "--reader", str(base), "--max-steps", "2", "-o"]
    assert "in 2 steps" in CliRunner().invoke(app, [*command, str(tmp_path / "new/out")]).output
    assert weights(tmp_path / "new/out").keys() == weights(base).keys()
    refused = CliRunner().invoke(app, [*command, str(base)])
    assert refused.exit_code == 1
    assert "already in use" in refused.output


def test_decoys_are_drawn_more_often_and_leave_the_unanswerable_share_alone():
    items = [Item(str(n), "mill", ((0, 4),) * (n > 4)) for n in range(100)]
    drawn = list(islice(balanced(items, 0.4, random.Random(0), items[-2:], 0.5), 2000))
    assert sum(not item.answers for item in drawn) / 2000 == pytest.approx(0.4, abs=0.04)
    assert sum(item in items[-2:] for item in drawn) / 2000 == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize("aiming", [[], ["--blind"]], ids=["aimed", "blind"])
def test_the_log_marks_the_copies_with_a_decoy_and_the_command_repeats_them(tmp_path, open_judge, aiming):
    context = "The Lindau mill opened in 1851. " + "It is old and it is cold. " * 3 + "It grinds rye."
    asked = {"year": ("When did the Lindau mill open?", "1851"), "grain": ("What does it grind?", "rye")}
    rows = (
        {"id": name, "context": context, "question": question, "answer": answer}
        for name, (question, answer) in asked.items()
    )
    source, augmented = tmp_path / "in.jsonl", str(tmp_path / "out.jsonl")
    source.write_text("\n".join(map(json.dumps, rows)))
    Mutator(temperature=100, keep_bias=-30).save_pretrained(tmp_path / "noisy")
    any_form = ["--adversary", str(tmp_path / "noisy"), "--variants", "40", "--seed", "0", *aiming]
    any_form += ["--forms", "entity,kin,addsent,negation,correction"]
    CliRunner().invoke(app, ["augment", str(source), "-o", augmented, *any_form])
    copies = [entry for entry in read_log(augmented)[1] if entry["id"]]
    verbs = {"year": "opened in", "grain": "grinds"}
    rivals = {
        entry["id"]
        for entry in copies
        for edit in entry["edits"]
        if edit.get("form") == "addsent"
        or (edit.get("form") in ("entity", "kin") and verbs[entry["source_id"]] in edit["text"])
    }
    assert decoy_ids(augmented) == rivals
    assert 0 < len(rivals) < len(copies)
    assert not decoy_ids(source)

    command = ["finetune", augmented, "--reader", str(tiny_reader(tmp_path / "base")), "--max-steps", "1"]
    for share in ("0", "1"):
        CliRunner().invoke(
            app, [*command, "--batch-size", "1", "--decoys", share, "-o", str(tmp_path / share)]
        )
    assert not torch.equal(*(weights(tmp_path / share)["qa_outputs.weight"] for share in ("0", "1")))


def test_rows_are_drawn_evenly_by_default(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(Learner, "learn", lambda _, batch, seed, anchor: seen.extend(batch) or 0.0)
    data = list(riddles(16, 0))
    job = Finetuning(
        str(tiny_reader(tmp_path / "base")), FinetuneSettings(), LearnerSettings(), ReaderSettings()
    )
    job.train(data, tmp_path / "out", decoy_ids={"1", "2", "4", "5"})
    assert sorted(item.context for item in seen) == sorted(paragraph.context for paragraph in data)


@pytest.mark.parametrize("rank", [0, 2])
def test_a_resumed_run_ends_as_an_unbroken_one_and_refuses_other_settings(tmp_path, monkeypatch, rank):
    base, data, update = str(tiny_encoder(tmp_path / "base")), list(riddles(32, 0)), Learner.update

    def run(name, resume=False, seed=0):
        settings, learning = (
            FinetuneSettings(save_minutes=0, seed=seed),
            LearnerSettings(reader_lora_rank=rank),
        )
        return finetune(data, base, tmp_path / name, settings, learning, resume=resume)

    def stopping(learner, step, *rest):
        if step == 3:
            with pytest.raises(InputError, match="another run"):
                run("out", resume=True)
            raise KeyboardInterrupt
        update(learner, step, *rest)

    losses, steps = run("unbroken"), []
    monkeypatch.setattr(Learner, "update", stopping)
    with pytest.raises(KeyboardInterrupt):
        run("out")
    assert not (tmp_path / "out").exists()
    shutil.copytree(tmp_path / "out.unfinished", tmp_path / "again.unfinished")
    monkeypatch.setattr(Learner, "update", lambda *given: steps.append(given[1]) or update(*given))
    with pytest.raises(InputError, match="differs in its seed"):
        run("out", resume=True, seed=1)
    assert run("out", resume=True) == losses
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "unbroken"), rtol=0, atol=0)
    assert run("again", seed=1) != losses
    assert steps == [3, 4, 1, 2, 3, 4]
    assert not list(tmp_path.glob("*.unfinished"))


@pytest.mark.parametrize(
    ("name", "value"), [("epochs", 0), ("epochs", float("inf")), ("decoys", 1.5), ("reader_dropout", 1)]
)
def test_a_setting_out_of_range_is_named(tmp_path, name, value):
    with pytest.raises(InputError, match=f"{name} is {value}"):
        tta_edit.finetune([], "unread", tmp_path / "out", **{name: value})


@pytest.mark.parametrize("name", [".notes", "run.txt"])
def test_a_folder_of_the_users_in_the_way_is_left_alone(tmp_path, name):
    (mine := tmp_path / "out.unfinished" / name).parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        finetune(list(riddles(4, 0)), str(tiny_reader(tmp_path / "base")), tmp_path / "out")
    assert mine.read_text() == "mine"


def test_dev_data_is_scored_before_and_after_and_may_not_be_trained_on(tmp_path):
    write_rows(riddles(90, 0), tmp_path / "train.jsonl")
    dev = [
        Paragraph(f"{word} mill", (Question(word, "what opened", (Answer("mill", 4),)),))
        for word in ("red", "the")
    ]
    write_rows(dev, tmp_path / "dev.jsonl")
    base = tiny_encoder(tmp_path / "base", initializer_range=0.02)
    command = [
        "finetune",
        f"{tmp_path}/train.jsonl",
        f"--reader={base}",
        "--reader-learning-rate=5e-3",
        "--epochs=3",
    ]
    refused = CliRunner().invoke(app, [*command, f"--dev={tmp_path}/train.jsonl", "-o", f"{tmp_path}/out"])
    assert "paragraphs with the training data" in refused.output
    shown = CliRunner().invoke(app, [*command, f"--dev={tmp_path}/dev.jsonl", "-o", f"{tmp_path}/out"]).stdout
    before, after, difference = map(float, re.findall(r"(\S+) \(", re.search("dev  .*", shown)[0]))
    assert before < after == 100 and difference == pytest.approx(after - before, abs=0.1)
