"""Rows whose context is a list of passages: read, edited, and written back in their own shape."""

import ast
import copy
import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tta_edit
from tta_edit import InputError
from tta_edit.api.files import augment_file, write_report
from tta_edit.attacks.addsent import AddSent
from tta_edit.attacks.placing import place
from tta_edit.data.edit_log import open_log
from tta_edit.data.load import load_paragraphs, records_in
from tta_edit.data.options import ReadOptions
from tta_edit.edits.joined import readable, readable_passages
from tta_edit.integrations.torch import FreshEdits

INPUTS = Path(__file__).parents[1] / "inputs/passages"
ASKED = "When did the Tarnby ferry begin service?"
FERRY = "The Tarnby ferry began service in 1874."
PIER = "A storm destroyed the pier in 1902."
#: For each file, a row's passages.
SHAPES = {
    "ragas.jsonl": lambda row: row["retrieved_contexts"],
    "ragas-old.jsonl": lambda row: row["contexts"],
    "deepeval.json": lambda row: row["retrieval_context"],
    "list-in-cell.csv": lambda row: ast.literal_eval(row["contexts"]),
    "pipes.csv": lambda row: row["context"].split("|"),
    "hotpot.json": lambda row: ["".join(sentences) for _, sentences in row["context"]],
    "hotpot-datasets.jsonl": lambda row: list(map("".join, row["context"]["sentences"])),
    "titled.jsonl": lambda row: [one["text"] for one in row["paragraphs"]],
}


def rows_in(path):
    lines = path.read_text("utf-8").splitlines()
    if path.suffix == ".csv":
        return list(csv.DictReader(lines))
    return json.loads(lines[0]) if path.suffix == ".json" else list(map(json.loads, lines))


def only(context, answer="1874", **fields):
    (paragraph,) = load_paragraphs([{"question": ASKED, "context": context, "answer": answer} | fields])
    return paragraph.context, paragraph.questions[0]


def narrowed(mutator, *forms):
    mutator = copy.copy(mutator)
    mutator.forms = forms
    return mutator


@pytest.mark.parametrize("name", SHAPES)
def test_a_copy_has_its_rows_shape_and_a_probe_in_the_passage_with_the_answer(name, eager, tmp_path):
    augment_file(INPUTS / name, tmp_path / name, narrowed(eager, "correction"), seed=0)
    (given,), (original, edited) = rows_in(INPUTS / name), rows_in(tmp_path / name)
    assert original | given == original and set(original) - set(given) <= {"id"}
    (context,) = (key for key in given if given[key] != edited[key] and key not in ("id", "_id"))
    first, second = SHAPES[name](edited)
    assert "1874" in first and len(set(re.findall(r"\d{4}", first))) == 2
    assert re.findall(r"\d{4}", second) == ["1902"]
    for title in ("Tarnby ferry", "Tarnby pier"):
        assert (f"'{title}'" in repr(given[context])) == (f"'{title}'" in repr(edited[context]))
    assert len(open_log(tmp_path / name)[1]) == 2


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("name", ["ragas.jsonl", "pipes.csv", "hotpot.json", "drop.json"])
def test_another_layout_keeps_the_passages_and_the_answer(name, suffix, eager, tmp_path):
    (given,) = load_paragraphs(INPUTS / name)
    augment_file(INPUTS / name, tmp_path / f"out{suffix}", eager, seed=0)
    (original, context), (edited, _) = open_log(tmp_path / f"out{suffix}")[1].values()
    assert context == given.context and original.golds == edited.golds == given.questions[0].golds


def test_the_report_opens_on_passages(eager, tmp_path):
    augment_file(INPUTS / "hotpot.json", tmp_path / "out.json", eager, seed=0)
    seen = []
    write_report(
        tmp_path / "out.json", tmp_path / "r.html", [lambda q, passages: seen.append(passages) or ""]
    )
    assert (tmp_path / "r.html").exists() and {len(passages) for passages in seen} == {2}


@pytest.mark.parametrize("space", [" ", ""])
def test_every_listed_sentence_keeps_its_own_fact(space, eager):
    sentences = [FERRY, "Farmers bought a large barge in 1880.", "The council built a big hall in 1891."]
    listed = [sentences[0], *(space + sentence for sentence in sentences[1:])]
    facts = [["Ferry", 0], ["Pier", 0]]
    row = {"question": ASKED, "answer": "1874", "supporting_facts": facts}
    row["context"] = [["Ferry", listed], ["Empty", []], ["Pier", [PIER, " "]]]
    copies = eager.augment([row], seed=0, variants=12, originals=False)
    assert len(copies) > 6
    for one in copies:
        (first, own), empty, (last, (pier, blank)) = one["context"]
        assert (first, empty, last, blank, one["supporting_facts"]) == (
            "Ferry",
            ["Empty", []],
            "Pier",
            " ",
            facts,
        )
        years = [set(re.findall(r"1874|1880|1891|1902", text)) for text in (*own, pier)]
        assert years == [{"1874"}, {"1880"}, {"1891"}, {"1902"}]


@pytest.mark.parametrize("form", ["addsent", "correction", "retraction"])
def test_blank_lines_empty_passages_and_repeats_keep_their_places(form, eager):
    passages = ["", f"{PIER}\n\nThe council built a big hall. ", None, FERRY, FERRY, "[1]"]
    row = {"question": ASKED, "answer": "1874", "contexts": passages}
    rows = narrowed(eager, form).augment([row], seed=0, variants=3, originals=False)
    assert rows.summary.probes[form]
    for one, entry in zip(rows, rows.log, strict=True):
        empty, pier, null, first, second, cited = one["contexts"]
        assert (empty, null, cited) == ("", None, "[1]") and "1874" in first and "1874" in second
        assert pier.count("\n\n") == 1 and pier.endswith(". ") and re.findall(r"\d{4}", pier) == ["1902"]
        assert only(one["contexts"])[0] == tta_edit.data.edit_log.mutation_of(entry).text


@pytest.mark.parametrize("at", ["start", "end"])
def test_an_attack_adds_its_sentence_within_a_passage(at):
    row = {"question": ASKED, "answer": "1874", "context": [["Ferry", [FERRY]], ["Pier", [PIER]], ["No", []]]}
    (record,) = records_in([row], ReadOptions())
    (entry,) = record.entries
    mutation = place(AddSent().settings["attack"], "It snowed.", record.context, entry.question, at, None)
    texts = [f"It snowed. {FERRY}", PIER] if at == "start" else [FERRY, f"{PIER} It snowed."]
    assert record.edited([(entry, mutation)]).cell == [["Ferry", texts[:1]], ["Pier", texts[1:]], ["No", []]]


def test_every_occurrence_is_an_answer_and_readers_offsets_fit():
    passages = [
        {"title": "On wheat", "text": "Wheat grew there."},
        {"text": "They sold wheat, not buckwheat."},
    ]
    context, question = only(passages, "wheat")
    assert readable(context) == "On wheat: Wheat grew there.\n\nThey sold wheat, not buckwheat."
    assert sorted(readable(context)[slice(*one.span)] for one in question.answers) == [
        "Wheat",
        "wheat",
        "wheat",
    ]
    assert question.golds == ["wheat"]
    assert only(["No ferry ran.", "There was no pier."], "no")[1].is_free_form


def test_arrays_in_a_data_frame_are_passages(eager):
    cell = {"title": np.array(["Ferry"]), "sentences": np.array([np.array([FERRY, f" {PIER}"])])}
    frame = pd.DataFrame([{"question": ASKED, "answer": "1874", "context": cell}])
    (edited,) = eager.augment(frame, seed=0, originals=False)
    ((first, second),) = edited["context"]["sentences"]
    assert "1874" in first and "1902" in second and [first, second] != [FERRY, f" {PIER}"]


@pytest.mark.parametrize(
    ("context", "fields", "count"),
    [
        (f"{FERRY}|{PIER}", {}, 2),
        (f"{FERRY}|{PIER}", {"answer_start": FERRY.index("1874")}, 1),
        (f"{FERRY} | {PIER}", {}, 1),
        ("Route|Opened\nTarnby, U.S.|1874", {}, 1),
        ('[{"opened": 1874}]', {}, 1),
        (None, {"retrieval_context": "it opened in 1874|a storm came later"}, 2),
        ([FERRY], {"retrieval_context": [FERRY, PIER]}, 2),
        (FERRY, {"retrieved_contexts": [FERRY, PIER]}, 1),
    ],
)
def test_what_counts_as_a_list(context, fields, count):
    assert len(readable_passages(only(context, **fields)[0])) == count


def test_a_passage_that_looks_like_a_formula_survives_csv(eager, tmp_path):
    for cell in (f"= A sign stood there.|{FERRY}", repr(["= A sign stood there.", FERRY])):
        with (tmp_path / "in.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["question", "context", "answer"], [ASKED, cell, "1874"]])
        augment_file(tmp_path / "in.csv", tmp_path / "out.csv", eager, seed=0, overwrite=True)
        contexts = [context for _, context in open_log(tmp_path / "out.csv")[1].values()]
        assert [context[:2] for context in contexts] == ["= "] * 2
        assert not any(row["context"].startswith("=") for row in rows_in(tmp_path / "out.csv"))


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ([{"url": "x", "snippet": FERRY}], "an object with the fields 'url', 'snippet'"),
        ([FERRY, 7], "since it has '7'"),
        ({"title": ["a"], "sentences": [[FERRY], [PIER]]}, "one title for each of 2 passages"),
        ([f"{FERRY}\x1e\n{PIER}"], r"U\+001E"),
        ([], "the context is blank"),
    ],
)
def test_an_unknown_shape_is_named(context, message):
    with pytest.raises(InputError, match=message):
        only(context)


@pytest.mark.parametrize(
    ("cell", "message"), [(repr([FERRY, PIER])[:-9], "cut short"), ('[{"opened": 1874}]', "fields 'opened'")]
)
def test_a_broken_list_in_a_cell_is_not_taken_for_text(cell, message):
    with pytest.raises(InputError, match=message):
        load_paragraphs([{"question": ASKED, "contexts": cell, "answer": "1874"}])


@pytest.mark.parametrize("indent", [None, 2])
def test_drop_comes_back_keyed_with_its_answers_as_they_were(indent, eager, tmp_path):
    given = json.loads((INPUTS / "drop.json").read_text())
    blank = {"number": "", "date": {"day": "", "month": "", "year": ""}, "spans": []}
    answers = [
        {"number": "28"},
        {"date": {"day": "", "month": "May", "year": "1874"}},
        {"spans": ["21-14", "a"]},
    ]
    pairs = given["history_1"]["qa_pairs"]
    pairs += [{"question": ASKED, "query_id": str(n), "answer": blank | x} for n, x in enumerate(answers)]
    (tmp_path / "in.json").write_text(json.dumps(given, indent=indent))
    questions = load_paragraphs(tmp_path / "in.json")[0].questions
    assert [x.golds for x in questions] == [["1874"], ["28"], ["May 1874"], ["21-14, a"]]
    assert [x.is_free_form for x in questions] == [False, True, True, True]
    augment_file(tmp_path / "in.json", tmp_path / "out.json", eager, seed=0)
    written = json.loads((tmp_path / "out.json").read_text())
    assert written.pop("history_1") == given["history_1"] and "history_1-tta1" in written
    copies = {x["query_id"]: x["answer"] for one in written.values() for x in one["qa_pairs"]}
    assert copies == {f"{x['query_id']}-tta1": x["answer"] for x in pairs}
    augment_file(tmp_path / "in.json", tmp_path / "out.csv", eager, seed=0)
    assert len(open_log(tmp_path / "out.csv")[1]) == 8


def test_no_trainer_takes_a_sentence_for_no_answer(eager, tmp_path):
    rows = [{"question": ASKED, "contexts": [FERRY, PIER], "answer": x} for x in ("1874", "It was 1874.")]
    assert len(FreshEdits(rows, eager)) == 1
    with pytest.raises(InputError, match="no span of its context, which training needs"):
        tta_edit.finetune(rows[1:], "any", tmp_path / "out")
    with pytest.raises(InputError, match="no span of its context, which training needs"):
        tta_edit.train(rows[1:], output_dir=tmp_path / "run")
