import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import parse
from tta_edit.data.records import Row
from tta_edit.errors import InputError

INPUTS = Path(__file__).parents[1] / "inputs"
SAMPLES = sorted(path.name for path in INPUTS.glob("*.*") if path.stem not in ("texts", "labels"))
ANSWERS = [[("1851", 26)], [("A flood", 131)], [], [("Kenya", 122)]]
ROWS = [json.loads(line) for line in (INPUTS / "hugging-face.jsonl").read_text("utf-8").splitlines()]
MILL = "The mill opened in 1851."


def answers_in(source, **options):
    paragraphs = load_paragraphs(source, options=ReadOptions(**options))
    return [[(a.text, a.start) for a in q.answers] for p in paragraphs for q in p.questions]


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def workbook(path, **sheets):
    from openpyxl import Workbook

    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", SAMPLES)
def test_every_layout_gives_the_same_answers(name, packed, tmp_path):
    path = (
        saved(tmp_path, f"{name}.gz", gzip.compress((INPUTS / name).read_bytes()))
        if packed
        else INPUTS / name
    )
    expected = [answers for answers in ANSWERS if answers or name != "mrqa.jsonl"]
    assert answers_in(path, empty_answers="unanswerable") == expected
    assert len(load_paragraphs(path)) == 2


def test_a_blank_answer_is_left_out_and_counted(caplog):
    assert answers_in(INPUTS / "spreadsheet.csv") == [answers for answers in ANSWERS if answers]
    assert "1 blank answer" in caplog.text
    assert "Mended 3" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        f"Export of 3 May\n\nCONTEXT ;Question;Answer Text\n;;\n{MILL};When?;1851\n",
        f"sep=|\nanswer|question|passage|\r1851|When?|{MILL}|\r",
        f'context, question, answers\n"{MILL}", "When, then?", 1851\n',
        f"context\tquestion\tanswer\tanswerStart\n{MILL}\tWhen?\t 1851\t19.0\n",
    ],
)
def test_a_table_as_people_save_it(text, tmp_path):
    assert answers_in(saved(tmp_path, "data.CSV", text)) == [[("1851", 19)]]


def test_flags_name_columns_and_the_encoding(tmp_path):
    path = saved(
        tmp_path, "data.csv", f"Nr,Absatz,Frage,Lösung,Ort\n7,{MILL} 1851,Wann?,1851,25\n".encode("cp1252")
    )
    with pytest.raises(InputError, match="--encoding"):
        load_paragraphs(path)
    with pytest.raises(InputError, match="'Absatz'.*--context-column"):
        answers_in(path, encoding="cp1252")
    names = {"id": "nr", "context": "absatz", "question": "Frage", "answer": "Lösung", "start": "Ort"}
    options = ReadOptions(encoding="cp1252", **{f"{role}_column": name for role, name in names.items()})
    (question,) = load_paragraphs(path, options=options)[0].questions
    assert (question.id, question.answers[0].start) == ("7", 25)


def test_an_answer_in_brackets_is_not_a_list(tmp_path):
    path = saved(
        tmp_path, "data.csv", "context,question,answer,answer_start\nSee [1] or [].,Q,[1],\nSee [].,Q,[],4\n"
    )
    assert answers_in(path) == [[("[1]", 4)], [("[]", 4)]]


def test_excel(tmp_path):
    table = [
        ["Questions"],
        [],
        ["Context", "Question", "Answer"],
        [MILL, "When?", 1851],
        ["=A1 adds.", "What?", "=A1"],
    ]
    assert answers_in(workbook(tmp_path / "a.xlsx", notes=[["x"]], qa=table)) == [
        [("1851", 19)],
        [("=A1", 0)],
    ]
    path = workbook(tmp_path / "b.xlsx", train=table, test=table[:4])
    with pytest.raises(InputError, match="train, test.*--sheet"):
        load_paragraphs(path)
    assert answers_in(path, sheet="test") == [[("1851", 19)]]


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(
    "method, name", [("to_csv", "a.csv"), ("to_json", "a.json"), ("to_parquet", "a.parquet")]
)
def test_what_datasets_exports(method, name, flat, tmp_path):
    from datasets import Dataset

    two = {**ROWS[0], "id": "q0", "answers": {"text": ["1851", "in 1851"], "answer_start": [26, 23]}}
    data = Dataset.from_list([two, *ROWS])
    getattr(data.flatten() if flat else data, method)(tmp_path / name)
    assert answers_in(tmp_path / name) == [[("1851", 26), ("in 1851", 23)], *ANSWERS]


def test_a_data_set_folder(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    splits = {"train": datasets.Dataset.from_list(ROWS), "validation": datasets.Dataset.from_list(ROWS[3:])}
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "saved")
    for name, data in splits.items():
        data.to_parquet(tmp_path / "hub" / f"{name}-00000-of-00001.parquet")
    for folder in (tmp_path / "saved", tmp_path / "hub"):
        assert answers_in(folder) == ANSWERS
        assert answers_in(folder, split="validation") == ANSWERS[3:]
        with pytest.raises(InputError, match="--split train or validation"):
            load_paragraphs(folder, "test")


def test_a_hub_id_that_cannot_be_reached(monkeypatch, tmp_path):
    import datasets
    import huggingface_hub.constants

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path)
    with pytest.raises(InputError, match="nobody/nothing: cannot load.*hub id"):
        load_paragraphs("nobody/nothing")


def test_repeated_and_mixed_ids_become_unique_text(tmp_path):
    rows = [{**ROWS[0], "id": name} for name in (1, "1", 1.0, "1_2", None, None)]
    questions = load_paragraphs(saved(tmp_path, "a.json", json.dumps(rows)))[0].questions
    ids = [question.id for question in questions]
    assert ids == ["1", "1_3", "1_4", "1_2", ids[4], f"{ids[4]}_2"]


def row(**changes):
    return json.dumps({"id": "x", "context": MILL, "question": "When?", "answers": ["1851"], **changes})


FAULTS = {
    "missing.json": (None, "no such file"),
    "empty.json": ("", "empty"),
    "none.json": ('{"data": []}', "no questions"),
    "other.json": ('{\n"rows": 1}', 'no "data" list'),
    "comma.json": ('{\n"data": [1,]}', "line 2, column 12: not valid JSON"),
    "cut.jsonl": (row() + "\n\n" + row()[:30], "line 3, column .*not valid JSON"),
    "deep.json": ("[" * 100_000, "nested over 100"),
    "deep.jsonl": (row(extra=json.loads("[" * 150 + "]" * 150)), "line 1: .*nested over 100"),
    "absent.jsonl": (row(answers=["1852"]), r"line 1 \(id 'x'\): the answer '1852' is not in its context"),
    "both.jsonl": (row(is_impossible=True), "is_impossible is true"),
    "neither.jsonl": (row(answers=[], is_impossible=False), "is_impossible is false"),
    "null.jsonl": (row(answers=None), "--empty-answers unanswerable"),
    "half.jsonl": (row(context=MILL + "\ud83d"), "half of a UTF-16"),
    "quote.csv": (
        f'context,question,answer\n{MILL},When?,1851\n"{MILL},When?,1851\n',
        "line 3: broken quoting",
    ),
    "wide.csv": ("context,question,answer\nIn 1851, it opened.,When?,1851\n", "line 2: .*more cells"),
    "twice.csv": (f"context,question,answer,answer\n{MILL},When?,1851,mill\n", "two columns"),
    "unanswered.csv": (f"context,question\n{MILL},When?\n", "--answer-column"),
    "cut.json.gz": (gzip.compress(row().encode())[:-9], "damaged"),
    "text.xlsx": ("context", "not a readable workbook"),
    "text.parquet": ("context", "not readable Parquet"),
    "old.xls": ("x", r"use .*\.xlsx"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_gives_one_line_with_its_place(name, tmp_path):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=message) as caught:
        load_paragraphs(tmp_path / name if content is None else saved(tmp_path, name, content))
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


UNDER_CAPS = """
import resource, sys
from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        load_paragraphs(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_bombs_are_refused_under_caps_on_memory_and_time(tmp_path):
    fillers = {"a.json.gz": b" ", "b.jsonl.gz": b"{}\n", "c.csv.gz": b"a", "d.parquet.gz": b"\0"}
    # Gzip members join up, so each file holds 8 GiB or more.
    paths = [saved(tmp_path, name, gzip.compress(filler * 2**22) * 2048) for name, filler in fillers.items()]
    with zipfile.ZipFile(tmp_path / "e.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 2**25)
    paths += [tmp_path / "e.xlsx", saved(tmp_path, "f.json", '{"data":' * 1_000_000)]
    run = subprocess.run(
        [sys.executable, "-c", UNDER_CAPS, *paths], capture_output=True, text=True, check=True
    )
    *bombs, deep = run.stdout.splitlines()
    assert ["expands more than" in line for line in bombs] == [True] * 5
    assert "nested" in deep


NAMES = st.sampled_from(
    ["context", "question", "answers", "text", "answer_start", "answer_end", "id", "qas", "is_impossible"]
    + ["plausible_answers", "detected_answers", "char_spans", "token_spans", "context_tokens"]
)
LEAVES = st.sampled_from([None, True, 19, -1, 1.5, float("nan"), "", "1851", "['1851']", "[]", "{}", MILL])
VALUES = st.recursive(
    LEAVES, lambda x: st.lists(x, max_size=2) | st.dictionaries(NAMES, x, max_size=3), max_leaves=8
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(NAMES, VALUES, max_size=3))
def test_any_row_is_read_right_or_set_aside_and_never_changed(changes):
    fields = json.loads(row()) | changes
    before = repr(fields)
    record = parse(Row(fields, "row 1"), ReadOptions())
    assert repr(fields) == before
    for answer in (answer for entry in record.entries for answer in entry.question.answers):
        assert record.context[slice(*answer.span)] == answer.text
