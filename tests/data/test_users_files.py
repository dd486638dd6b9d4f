"""Files as users' tools write them: what is read from them, and what comes back."""

import csv
import json
from datetime import date, time
from pathlib import Path

import pytest

from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.data.formats.shown import shown
from tta_edit.data.load import load_paragraphs, read_records
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError

FAULTS = Path(__file__).parents[1] / "inputs/faults"
FERRY = "The Orlen ferry began service in 1904. Edda Brink quickly bought a large boat in Hamburg."
ASKED = {"context": FERRY, "question": "Where did Edda Brink buy a boat?"}
SUFFIXES = [".json", ".jsonl", ".csv", ".xlsx", ".parquet"]


@pytest.fixture
def augment(mutator, tmp_path):
    def run(source, name=None, variants=3, **options):
        output = tmp_path / (name or "out" + source.suffix)
        job = Job(
            source, output, lambda: MutatedCopies(mutator, variants), seed=0, options=ReadOptions(**options)
        )
        run.summary = job.run()
        return output

    return run


def jsonl(folder, *rows):
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "in.jsonl"


def rows_of(path):
    text = path.read_text("utf-8-sig")
    if path.suffix == ".csv":
        return list(csv.DictReader(text.splitlines()))
    return json.loads(text) if path.suffix == ".json" else [json.loads(line) for line in text.splitlines()]


def records_of(path):
    return list(read_records(path, ReadOptions())[1])


def answers_in(path, **options):
    paragraphs = load_paragraphs(path, options=ReadOptions(**options))
    return [[(a.text, a.start) for a in q.answers] for p in paragraphs for q in p.questions]


def test_a_long_answer_spans_the_same_stretch(augment):
    original, *copies = rows_of(augment(FAULTS / "long-answer.jsonl", variants=12))
    assert [original] == rows_of(FAULTS / "long-answer.jsonl")
    stretches = {row["context"][row["long_answer_start"] : row["long_answer_end"]] for row in copies}
    assert len(stretches) > 1
    for stretch in stretches:
        assert "A flood" in stretch and "flour" in stretch and "Lindau mill opened in 1851" not in stretch
        assert stretch[0].isupper() and stretch.endswith((".", ".)"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_other_offset_fields_follow_in_any_layout(suffix, augment):
    records = records_of(augment(FAULTS / "stale-offsets.jsonl", "out" + suffix, variants=6))
    assert not augment.summary.emptied and len({record.context for record in records}) > 3
    for context, entry in ((record.context, entry) for record in records for entry in record.entries):
        row = {
            k: json.loads(x) if isinstance(x, str) and x[:1] in tuple("[0123456789") else x
            for k, x in entry.fields.items()
        }
        (answer,) = entry.question.answers
        assert not entry.mended and answer.text == "A flood"
        if row["id"].startswith("a"):
            assert row["answer_end"] == answer.span[1]
            assert row.get("answer_start", answer.start) == answer.start
        else:
            assert tuple(row["answer_span"]) == answer.span
            assert context[row["entities"][0]["start"] : row["entities"][0]["end"]] == "1902"
            evidence = context[row["evidence_start"] : row["evidence_end"]]
            assert all(words in evidence for words in ("flour", "A flood", "1902"))
            assert evidence[0].isupper() and evidence.endswith((".", ".)"))


@pytest.mark.parametrize("options", [{}, {"start_column": "span"}])
def test_a_pair_in_one_cell(options, augment):
    original, *copies = rows_of(augment(FAULTS / "span-in-one-cell.csv", **options))
    assert original["span"] == "(81, 88)" and not augment.summary.read.mended
    assert {row["span"] for row in copies} - {"(81, 88)"}
    for row in copies:
        start, end = map(int, row["span"].strip("()").split(", "))
        assert row["context"][start:end] == "Hamburg" and "near" not in row["context"][start - 6 : start]


def test_a_list_of_questions_in_a_cell(augment):
    source = FAULTS / "question-lists.csv"
    assert answers_in(source) == [[("1904", 33)], [("Hamburg", 81)]]
    assert rows_of(augment(source))[0].items() >= rows_of(source)[0].items()


def test_lists_that_do_not_match_are_not_guessed(tmp_path):
    with pytest.raises(InputError, match="one answer for each of 2 questions"):
        load_paragraphs(jsonl(tmp_path, {"context": FERRY, "questions": ["A?", "B?"], "answers": ["1904"]}))


def test_a_bad_question_of_a_list_is_set_aside_with_its_context(mutator):
    row = {"id": 7, "context": FERRY, "questions": ["When?", "Who?"], "answers": ["1904", "Olga"]}
    result = mutator.augment([row], seed=0)
    assert (result[0]["id"], result[0]["questions"], result[0]["answer_start"]) == (7, ["When?"], [33])
    assert result.set_aside[0]["row"].items() >= (row | {"questions": ["Who?"], "answers": ["Olga"]}).items()


def test_a_bare_yes_or_no_is_no_span(tmp_path, caplog):
    assert answers_in(FAULTS / "yes-no.jsonl") == [[("1902", 57)]]
    assert "the answer 'no' is no span" in caplog.text
    quoted = rows_of(FAULTS / "yes-no.jsonl")[1] | {"answer_start": 13}
    assert answers_in(jsonl(tmp_path, quoted)) == [[("no", 13)]]


def test_escaped_cells_read_back_and_are_counted(augment):
    source = FAULTS / "apostrophes.csv"
    output = augment(source)
    originals = [row for row in rows_of(output) if "-tta" not in row["id"]]
    assert [row["delta"] for row in originals] == ["-1e-05", "-5%", "'--"]
    read_back = [record.to_fields() for record in records_of(output)]
    assert [row for row in read_back if "-tta" not in row["id"]] == rows_of(source)
    count = sum(cell.startswith(("'", " ")) for row in rows_of(output) for cell in row.values())
    assert f"Escaped {count} cells" in str(augment.summary)


@pytest.mark.parametrize("suffix", [None, *SUFFIXES])
@pytest.mark.parametrize(
    "name",
    ["label-studio.json", "offsets-only.csv", "haystack.csv", "one-paragraph.json", "question-lists.csv"],
)
def test_exports_are_read_and_written(name, suffix, augment, caplog):
    assert answers_in(FAULTS / name)[-1] == [("Hamburg", 81)]
    caplog.clear()
    answers = answers_in(augment(FAULTS / name, suffix and "out" + suffix))
    assert len(answers) == augment.summary.originals + augment.summary.copies and not caplog.text
    assert len({start for ((text, start),) in answers if text == "Hamburg"}) > 1
    assert {text for ((text, _),) in answers} <= {"Hamburg", "1904"}


def test_label_studio_keeps_its_tasks(augment, tmp_path):
    (task,) = rows_of(FAULTS / "label-studio.json")
    mark = {"value": {"start": 39, "end": 49, "text": "Edda Brink", "labels": ["Person"]}}
    task["annotations"][0]["result"].append(mark)
    task["annotations"].append({"was_cancelled": True, "result": []})
    source = jsonl(tmp_path, task, task | {"id": 2, "annotations": []})
    assert answers_in(source) == [[("Hamburg", 81)]]
    original, *copies, unlabelled = rows_of(augment(source))
    assert (original, unlabelled["annotations"]) == (task | {"id": "1"}, []) and copies
    for new in copies:
        for value in (result["value"] for result in new["annotations"][0]["result"]):
            assert new["data"]["text"][value["start"] : value["end"]] == value["text"]


@pytest.mark.parametrize(
    "answer",
    [
        {"label": [[39, 49, "PERSON"], [81, 88, "ANSWER"]]},
        {"labels": '[[81, 88, "CITY"]]'},
        {"answers": [{"start": 81, "end": 88}]},
        {"answers": {"answer_start": [81], "answer_end": [88]}},
        {"answers": [[81, 88]]},
        {"start": 81, "end": 87},
        {"answer_start": 81, "answer_length": 7},
        {"span": "81-88"},
        {"annotations": [{"result": [{"value": {"start": 81.0, "end": "88"}}]}]},
        {"answer_start": "(81, 88)"},
    ],
    ids=str,
)
def test_an_answer_given_as_offsets(answer, augment, tmp_path):
    source = jsonl(tmp_path, ASKED | answer | {"id": "a"})
    assert answers_in(source) == [[("Hamburg", 81)]]
    output = augment(source)
    assert rows_of(output)[0] == rows_of(source)[0]
    assert {text for ((text, _),) in answers_in(output)} == {"Hamburg"}
    assert len(answers_in(output)) == 1 + augment.summary.copies > 1


@pytest.mark.parametrize(
    "answer, message",
    [
        ({"answer_start": 17, "answer_end": 18}, "no whole words"),
        ({"label": [[39, 49, "PERSON"], [81, 88, "CITY"]]}, "several labels"),
        ({"label": 1}, "--answer-column"),
        ({"label": []}, "every answer is blank"),
    ],
)
def test_offsets_that_give_no_answer(answer, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_paragraphs(jsonl(tmp_path, ASKED | answer))


def test_a_tokenised_answer_is_mended(tmp_path):
    assert answers_in(FAULTS / "tokenised-answer.csv") == [[("great!", 38)]]
    row = ASKED | {"context": "Edda didn't (yet) pay.", "answer": "did n't ( yet )"}
    assert answers_in(jsonl(tmp_path, row)) == [[("didn't (yet)", 5)]]


def test_lines_quoted_whole_are_named_as_the_cause():
    with pytest.raises(InputError, match="each line is one quoted cell"):
        load_paragraphs(FAULTS / "quoted-lines.csv")


def test_an_error_lists_all_columns(tmp_path):
    names = [f"column {n}" for n in range(30)]
    (tmp_path / "a.csv").write_text(f"Export;May\n{';'.join(names)}\n{';'.join(['a, b'] * 30)}\n")
    for source in (tmp_path / "a.csv", jsonl(tmp_path, dict.fromkeys(names, 1))):
        with pytest.raises(InputError, match=", ".join(map(repr, names))):
            load_paragraphs(source)


@pytest.mark.parametrize(
    "value, number_format, text",
    [
        (0.125, "0%", "13%"),
        (0.5, "#.##", ".5"),
        (4500, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$4,500.00"),
        (-4500, '_("$"* #,##0_);_("$"* \\(#,##0\\)', "$(4,500)"),
        (-3, '0 "°C"', "-3 °C"),
        (12, "[$€-407]0", "€12"),
        (7, "000", "007"),
        (1.5, "# ?/?", "1 1/2"),
        (12000, "0.00E+00", "1.20E+04"),
        (date(1904, 5, 3), "[$-409]mmmm\\ d\\,\\ yyyy;@", "May 3, 1904"),
        (date(1904, 5, 3), "mm-dd-yy", "5/3/1904"),
        (time(15, 5), "h:mm AM/PM", "3:05 PM"),
    ],
)
def test_what_a_cell_shows(value, number_format, text):
    assert shown(value, number_format) == text


def test_an_excel_answer_is_what_its_cell_shows(augment, tmp_path):
    from openpyxl import Workbook, load_workbook

    context = "In 1851 the firm sold 1,200 boats at 2.50 each. Sales quickly rose by 5% after that."
    cells = [(0.05, "0%"), (2.5, "0.00"), (1200, "#,##0")]
    book = Workbook()
    book.active.append(["context", "question", "answer", "share"])
    for row, (value, number_format) in enumerate([*cells, (1851, "#,##0")], 2):
        book.active.append([context, f"What is number {row}?", value, value])
        book.active.cell(row, 3).number_format = book.active.cell(row, 4).number_format = number_format
    book.save(source := tmp_path / "in.xlsx")
    assert [text for ((text, _),) in answers_in(source)] == ["5%", "2.50", "1,200", "1851"]
    written = [
        row for row in load_workbook(augment(source)).active.iter_rows(min_row=2) if row[0].value == context
    ]
    assert [(row[2].value, row[2].number_format) for row in written[:3]] == cells
    assert [row[3].value for row in written] == [0.05, 2.5, 1200, 1851]
    assert rows_of(augment(source, "out.csv"))[0]["answer"] == "5%"


@pytest.mark.parametrize("extra", [{"note": "a\ud83d"}, {"note": [{"a": "\ud83d"}]}, {"\ud83d": 1}])
def test_parquet_refuses_half_a_character_in_one_line(extra, augment, tmp_path):
    with pytest.raises(InputError, match=r"half of a UTF-16 character in .*\\ud83d.*\.jsonl"):
        augment(jsonl(tmp_path, ASKED | {"answer": "Hamburg"} | extra), "out.parquet")
    assert not (tmp_path / "out.parquet").exists()


def test_mrqa_is_scored_against_all_of_its_answers(augment, tmp_path):
    from tta_edit.evaluation.cases import choose_cases
    from tta_edit.evaluation.result import score_readers
    from tta_edit.models.reader import Reading

    class Reader:
        name, can_abstain, cache_key = "fixed", False, None

        def read(self, items):
            return [Reading("the port of Hamburg", None, 0.0) for _ in items]

    qa = {"qid": "a", "question": ASKED["question"], "answers": ["Hamburg", "Port of Hamburg"]}
    qa["detected_answers"] = [{"text": "Hamburg", "char_spans": [[81, 87]]}]
    source = jsonl(tmp_path, {"context": FERRY, "qas": [qa]})
    for path in (source, augment(source, "out.csv")):
        summary = score_readers([Reader()], choose_cases(load_paragraphs(path)))
        assert summary.scores[0]["answerable"]["clean"]["exact"].mean == 100


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_untitled_articles_and_unasked_paragraphs_survive_another_layout(suffix, augment, tmp_path):
    def paragraph(name, asked=True):
        qas = [{"id": name, "question": "Which?", "answers": [{"text": name, "answer_start": 0}]}]
        return {"context": name, "qas": qas if asked else []}

    articles = [[paragraph("a"), paragraph("b", asked=False), paragraph("c")], [paragraph("d")]]
    (tmp_path / "in.json").write_text(json.dumps({"data": [{"paragraphs": x} for x in articles]}))
    back = rows_of(augment(augment(tmp_path / "in.json", "rows" + suffix), "back.json"))["data"]
    assert not augment.summary.read.set_aside
    assert [article["paragraphs"][1:2] for article in back] == [[articles[0][1]], []]
    assert [[p["context"] for p in article["paragraphs"]] for article in back] == [["a", "b", "c"], ["d"]]


def test_the_one_article_that_holds_rows_without_titles_is_no_document(augment, tmp_path):
    source = jsonl(tmp_path, ASKED | {"answer": "Hamburg"})
    assert "article_id" not in rows_of(augment(augment(source, "heap.json"), "back.jsonl"))[0]
