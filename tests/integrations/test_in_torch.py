import pytest
from tiny import tiny_reader, tiny_tokenizer
from torch.utils.data import DataLoader
from transformers import AutoModelForQuestionAnswering, AutoTokenizer, Trainer, TrainingArguments

from tta_edit import InputError
from tta_edit.integrations.torch import FreshEdits
from tta_edit.runtime.layers import IS_TRANSFORMERS_4


@pytest.fixture
def reader(tmp_path):
    folder = tiny_reader(tmp_path / "tiny")
    return AutoModelForQuestionAnswering.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)


def epochs(data, **loading):
    loader, seen = DataLoader(data, batch_size=None, collate_fn=dict, **loading), []
    for epoch in range(3):
        data.set_epoch(epoch)
        seen.append(list(loader))
    return seen


def test_the_example_trains_a_reader(run_example, reader, squad):
    model, tokenizer = reader
    before = model.qa_outputs.weight.clone()
    run_example("PyTorch and Trainer", model=model, tokenizer=tokenizer, squad=squad)
    assert not model.qa_outputs.weight.cpu().equal(before)


def test_edits_are_fresh_each_epoch_and_the_same_for_any_workers(eager, squad):
    data = FreshEdits(squad, eager)
    alone = epochs(data)
    assert epochs(data, num_workers=2, persistent_workers=True) == alone
    for source, *rows in zip(squad, *alone, strict=True):
        assert len({row["context"] for row in (source, *rows)}) == 4
        for row in rows:
            assert (row["id"], row["answers"]["text"]) == (source["id"], source["answers"]["text"])
            for text, start in zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True):
                assert row["context"].startswith(text, start)
    assert epochs(FreshEdits(squad, eager, seed=1)) != alone


def test_level_zero_leaves_the_rows_alone(eager, squad):
    assert list(FreshEdits(squad, eager, level=0)) == squad


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_positions_point_at_the_answer_in_a_short_window(eager, squad, architecture):
    tokenizer = tiny_tokenizer(architecture)
    data = FreshEdits(squad, eager, tokenizer=tokenizer, max_length=96)
    for items in epochs(data):
        assert (items[0]["start_positions"], items[0]["end_positions"]) == (0, 0)
        for row, item in zip(squad[1:], items[1:], strict=True):
            answer = tokenizer.decode(item["input_ids"][item["start_positions"] : item["end_positions"] + 1])
            assert answer.strip().lower() == row["answers"]["text"][0].lower()
            assert len(item["input_ids"]) <= 96


def test_a_resumed_trainer_sees_the_edits_of_an_unbroken_one(eager, squad, reader, tmp_path):
    model, tokenizer = reader

    def train(resume=None):
        data, seen = FreshEdits(squad, eager, tokenizer=tokenizer), []

        def collate(items):
            seen.extend(tuple(item["input_ids"]) for item in items)
            return tokenizer.pad(items, return_tensors="pt")

        arguments = TrainingArguments(
            tmp_path, num_train_epochs=2, per_device_train_batch_size=2, save_steps=3, use_cpu=True
        )
        Trainer(model, arguments, collate, train_dataset=data, callbacks=[data.callback]).train(resume)
        return seen

    unbroken = train()
    assert len(set(unbroken)) == 2 * len(squad)
    resumed = train(resume=str(tmp_path / "checkpoint-3"))
    assert len(resumed) == 2 and set(resumed) < set(unbroken[4:])
    # transformers 4 shuffles the epoch that it resumes as it did the first, whatever the data set.
    assert resumed == unbroken[6:] or IS_TRANSFORMERS_4


def test_bad_rows_are_counted_and_bad_settings_refused(eager, squad):
    squad[1]["answers"]["text"] = ["1066"]
    data = FreshEdits(squad, eager)
    assert (len(data), data.survey.set_aside) == (3, 1)
    with pytest.raises(InputError, match="from 0 to 1"):
        FreshEdits(squad, eager, level=50)
    with pytest.raises(InputError, match="one split"):
        FreshEdits({"train": squad}, eager)
    with pytest.raises(InputError, match="raise max_length"):
        FreshEdits(squad, eager, tokenizer=tiny_tokenizer("bert"), max_length=12)[1]
