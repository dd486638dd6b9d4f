import datasets
import pytest
import torch
from datasets import Dataset, load_dataset
from datasets.fingerprint import Hasher

from tta_edit import Edit, InputError, register_kind
from tta_edit.data.options import ReadOptions
from tta_edit.integrations.datasets import AugmentBatch


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


def test_the_example(run_example, mutator, squad):
    assert run_example("datasets")["augmented"].to_list() == mutator.augment(squad, seed=0)


@pytest.mark.parametrize("batch_size", [1, 3])
def test_map_keeps_offsets_and_types(eager, squad, batch_size):
    source = Dataset.from_list(squad)
    mapped = source.map(AugmentBatch(eager, variants=2), batched=True, batch_size=batch_size)
    assert mapped.features == source.features
    assert mapped.to_list() == eager.augment(squad, seed=0, variants=2)
    assert len(set(mapped["id"])) == 3 * len(squad)
    for row in mapped:
        for text, start in zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True):
            assert row["context"].startswith(text, start)


def test_workers_give_the_same_rows_after_the_parent_has_used_its_threads(eager, squad):
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        expected = eager.augment(squad, seed=0)
        mapped = Dataset.from_list(squad).map(AugmentBatch(eager), batched=True, num_proc=2)
    finally:
        torch.set_num_threads(threads)
    assert mapped.to_list() == expected


def test_streaming(eager, squad, squad_file):
    stream = load_dataset("json", data_files=str(squad_file), split="train", streaming=True)
    assert list(stream.map(AugmentBatch(eager), batched=True, batch_size=3)) == eager.augment(squad, seed=0)


def test_the_fingerprint_holds_across_use_and_processes_and_follows_the_settings(squad, another_process):
    used = AugmentBatch(keep_words=["port", "map"])
    Dataset.from_list(squad).map(used, batched=True)
    assert another_process["batch_hash"] == Hasher.hash(used)
    others = [
        AugmentBatch(**x) for x in ({}, {"seed": 1}, {"variants": 2}, {"team": "A"}, {"kinds": ["swap"]})
    ]
    assert len({Hasher.hash(function) for function in (used, *others)}) == 6


def test_a_bad_row_is_named_and_the_job_goes_on(eager, squad, caplog):
    squad[1]["answers"]["text"] = ["1066"]
    mapped = Dataset.from_list(squad).map(AugmentBatch(eager), batched=True, batch_size=1)
    assert [name for name in mapped["id"] if "-tta" not in name] == ["q0", "q2", "q3"]
    assert "'q1'" in caplog.text


def test_numbers_as_ids_become_text(eager, squad):
    rows = [{**row, "id": number} for number, row in enumerate(squad)]
    mapped = Dataset.from_list(rows).map(AugmentBatch(eager), batched=True, batch_size=2)
    assert mapped["id"][:2] == ["0", "0-tta1"]


@pytest.mark.parametrize("originals", [True, False])
@pytest.mark.parametrize(("number", "num_proc"), [(int, None), (float, None), (int, 2)])
def test_numbers_as_ids_become_text_when_the_first_batch_yields_no_copy(
    eager, squad, number, num_proc, originals
):
    bare = {**squad[0], "context": "Yes."}
    rows = [{**row, "id": number(n), "topic": 1} for n, row in enumerate([bare, squad[1]])]
    source = Dataset.from_list(rows).cast_column("topic", datasets.ClassLabel(names=["art", "ports"]))
    mapped = source.map(
        AugmentBatch(eager, originals=originals), batched=True, batch_size=1, num_proc=num_proc
    )
    assert mapped["id"][:] == ["0", "1"] * originals + ["1-tta1"]
    assert mapped.features == {**source.features, "id": datasets.Value("string")}


def test_numbers_as_ids_of_nested_questions_become_text(eager, paragraph):
    answers = [{"text": "1851", "answer_start": paragraph.index("1851")}]
    rows = [
        {"context": "Yes.", "qas": [{"id": 0, "question": "Who?", "answers": []}]},
        {
            "context": paragraph,
            "qas": [{"id": 1, "question": "When was the harbor designed?", "answers": answers}],
        },
    ]
    mapped = Dataset.from_list(rows).map(AugmentBatch(eager), batched=True, batch_size=1)
    assert [question["id"] for row in mapped for question in row["qas"]] == ["0", "1", "1-tta1"]


def test_the_cache_is_used_until_a_custom_kind_changes(squad_file):
    def remark(words):
        register_kind("remark", lambda passage: [Edit("remark", len(passage.text), len(passage.text), words)])

    source = load_dataset("json", data_files=str(squad_file), split="train")
    remark(" Indeed.")
    function = AugmentBatch(kinds=["remark"], keep_bias=-50, originals=False)
    first, again = (source.map(function, batched=True) for _ in range(2))
    fingerprint = function.mutator.fingerprint
    remark(" Quite.")
    assert first.cache_files == again.cache_files
    assert first[0]["context"].endswith(" Indeed.")
    assert source.map(function, batched=True)[0]["context"].endswith(" Quite.")
    assert function.mutator.fingerprint != fingerprint


def test_unusual_columns_must_be_named(eager, squad):
    source = Dataset.from_list(squad).rename_column("context", "body").remove_columns("id")
    with pytest.raises(InputError, match=r"no context field.*ReadOptions\(context_column="):
        source.map(AugmentBatch(eager), batched=True)
    mapped = source.map(AugmentBatch(eager, options=ReadOptions(context_column="body")), batched=True)
    assert len(set(mapped["id"])) == 2 * len(squad)


def test_a_map_that_is_not_batched_says_so(eager, squad):
    with pytest.raises(InputError, match="batched=True"):
        Dataset.from_list(squad).map(AugmentBatch(eager))


FERRY = "The Orlen ferry began service in 1904. Edda Brink quickly bought a large boat in Hamburg."
ASKED = {"text": FERRY, "question": "Where did Edda Brink buy a boat?"}
MARKED = {"value": {"start": 81, "end": 88, "text": "Hamburg", "labels": ["Answer"]}}


@pytest.mark.parametrize(
    "row",
    [
        {**ASKED, "answer_start": 81, "answer_end": 88},
        {**ASKED, "label": [[81, 88, "ANSWER"]]},
        {"data": ASKED, "annotations": [{"result": [MARKED]}]},
    ],
    ids=["offsets", "doccano", "Label Studio"],
)
def test_rows_without_an_answer_column_are_read_as_augment_reads_them(eager, row):
    mixed = {"on_mixed_types": "use_json"} if "label" in row else {}
    if mixed and not hasattr(datasets, "Json"):
        pytest.skip("this datasets cannot hold a list of numbers and text")
    source = Dataset.from_list([{"id": "a", **row}, {"id": "b", **row}], **mixed)
    expected = eager.augment(source, seed=0)
    assert len(expected) == 4
    assert source.map(AugmentBatch(eager), batched=True, batch_size=1).to_list() == expected


def test_a_class_label_is_not_taken_for_an_answer(eager):
    with pytest.raises(InputError, match=r"no answer field.*ReadOptions\(answer_column="):
        Dataset.from_list([{**ASKED, "label": 1}]).map(AugmentBatch(eager), batched=True)
