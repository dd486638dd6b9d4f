import csv
import gzip
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tta_edit import Budget, Mutator
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.cli import app
from tta_edit.data.edit_log import log_path, mutation_of, read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError

INPUTS = Path(__file__).parents[1] / "inputs"
SAMPLES = sorted(path.name for path in INPUTS.glob("*.*") if path.stem not in ("texts", "labels"))
ROWS = [json.loads(line) for line in (INPUTS / "hugging-face.jsonl").read_text("utf-8").splitlines()]
MILL = ROWS[0]["context"]


@pytest.fixture
def augment(mutator, tmp_path):
    def run(source, name, mutator=mutator, **settings):
        job = Job(source, tmp_path / name, lambda: MutatedCopies(mutator, 3), seed=0, **settings)
        run.summary = job.run()
        return job.output

    return run


@pytest.fixture
def load_dataset(tmp_path):
    import datasets

    def load(kind, path, **settings):
        return datasets.load_dataset(kind, data_files=str(path), cache_dir=tmp_path / "cache", **settings)[
            "train"
        ]

    return load


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def table_of(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def questions_in(path):
    return {q.id: (p.context, q.text, q.answers) for p in load_paragraphs(path) for q in p.questions}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_layout_converts_to_every_other_with_nothing_to_mend(name, augment, caplog):
    own = augment(INPUTS / name, name)
    expected = questions_in(own)
    _, log = read_log(own)
    copies = {entry["id"]: mutation_of(entry).text for entry in log if entry["id"]}
    assert copies == {name: context for name, (context, _, _) in expected.items() if "-tta" in name} != {}
    for suffix in (".json", ".jsonl.gz", ".csv", ".tsv", ".xlsx", ".parquet"):
        assert questions_in(augment(INPUTS / name, "out" + suffix)) == expected
        assert ("1 blank answer" in caplog.text) == (name == "spreadsheet.csv")
        assert "Mended" not in caplog.text and "Set aside" not in caplog.text
        caplog.clear()


def test_squad_keeps_its_originals_and_plausible_answers(augment):
    source = json.loads((INPUTS / "squad2.json").read_bytes())
    everywhere = Mutator(strength="hard", blind=True, keep_bias=-30, temperature=100, budget=Budget(growth=3))
    written = json.loads(augment(INPUTS / "squad2.json", "out.json", everywhere).read_bytes())
    paragraphs = written["data"][0]["paragraphs"]
    plausible = [
        (p["context"], a) for p in paragraphs for q in p["qas"] for a in q.get("plausible_answers", [])
    ]
    assert len({answer["answer_start"] for _, answer in plausible}) > 1
    assert all(context.startswith("Farmers", answer["answer_start"]) for context, answer in plausible)
    paragraphs[:] = [paragraph for paragraph in paragraphs if "-tta" not in paragraph["qas"][0]["id"]]
    assert written == source


def test_an_export_keeps_its_fields_with_right_ends(augment):
    written = json.loads(augment(INPUTS / "annotation-tool-export.json", "out.json").read_bytes())
    assert augment.summary.read.mended == 1
    for paragraph in written["data"][0]["paragraphs"]:
        assert paragraph["document_id"] in (70, 71)
        for qa in paragraph["qas"]:
            assert list(qa) == ["id", "question", "answers"] and isinstance(qa["id"], str)
            for answer in qa["answers"]:
                assert paragraph["context"][answer["answer_start"] : answer["answer_end"]] == answer["text"]
    row = lines_of(augment(INPUTS / "annotation-tool-export.json", "out.jsonl"))[0]
    assert (row["document_id"], row["answers"]["answer_id"], row["answers"]["answer_end"]) == (70, [9], [30])


def with_tokens(paragraph):
    tokens = [[match[0], match.start()] for match in re.finditer(r"\w+|\S", paragraph["context"])]
    for found in (found for qa in paragraph["qas"] for found in qa["detected_answers"]):
        edges = found["char_spans"][0]
        found["token_spans"] = [[sum(offset <= edge for _, offset in tokens) - 1 for edge in edges]]
    return paragraph | {"context_tokens": tokens}


def check_tokens(context, tokens, text, characters, indices):
    assert all(context.startswith(token, offset) for token, offset in tokens)
    assert "".join(token for token, _ in tokens) == "".join(context.split())
    assert context[characters[0] : characters[1] + 1] == text
    assert " ".join(token for token, _ in tokens[indices[0] : indices[1] + 1]) == text


def test_mrqa_tokens_are_rebuilt(augment, tmp_path):
    header, *paragraphs = lines_of(INPUTS / "mrqa.jsonl")
    output = augment(jsonl(tmp_path / "in.jsonl", [header, *map(with_tokens, paragraphs)]), "out.jsonl.gz")
    first, *written = map(json.loads, gzip.decompress(output.read_bytes()).splitlines())
    assert first == header and len(written) > len(paragraphs)
    for paragraph in written:
        for found in (found for qa in paragraph["qas"] for found in qa["detected_answers"]):
            spans = found["char_spans"][0], found["token_spans"][0]
            check_tokens(paragraph["context"], paragraph["context_tokens"], found["text"], *spans)


def test_mrqa_as_the_hub_has_it(augment, tmp_path):
    tokens, offsets = zip(*with_tokens({"context": MILL, "qas": []})["context_tokens"], strict=True)
    spans = {"char_spans": [{"start": [131], "end": [137]}], "token_spans": [{"start": [24], "end": [25]}]}
    row = {"qid": "a", "context": MILL, "question": "What damaged it?", "answers": ["A flood"]}
    row |= {"context_tokens": {"tokens": tokens, "offsets": offsets}}
    row |= {"detected_answers": {"text": ["A flood"], **spans}}
    written = lines_of(augment(jsonl(tmp_path / "in.jsonl", [row]), "out.jsonl"))
    assert len(written) > 1
    for new in written:
        edges = [[x[0] for x in new["detected_answers"][name][0].values()] for name in spans]
        check_tokens(
            new["context"], list(zip(*new["context_tokens"].values(), strict=True)), "A flood", *edges
        )


def test_a_spreadsheet_keeps_its_dialect_and_its_blank_row(augment):
    output = augment(INPUTS / "spreadsheet.csv", "out.csv")
    assert output.read_bytes().startswith("\ufeffContext;Question;Answer;answer_start;id\r\n".encode())
    assert [row["Context"] for row in table_of(output, delimiter=";") if not row["Answer"]] == [MILL]
    output = augment(
        INPUTS / "spreadsheet.csv", "more.csv", options=ReadOptions(empty_answers="unanswerable")
    )
    assert len([row for row in table_of(output, delimiter=";") if not row["Answer"]]) > 1


def test_datasets_loads_what_it_could_load_before(augment, load_dataset, tmp_path):
    import datasets

    label = datasets.ClassLabel(names=["archive"])
    datasets.Dataset.from_list(ROWS).cast_column("source", label).to_parquet(tmp_path / "in.parquet")
    for kind, source, settings in [
        ("json", INPUTS / "hugging-face.jsonl", {}),
        ("json", INPUTS / "squad2.json", {"field": "data"}),
        ("json", INPUTS / "simple-transformers.json", {}),
        ("csv", INPUTS / "pandas.csv", {}),
        ("parquet", tmp_path / "in.parquet", {}),
    ]:
        after = load_dataset(kind, augment(source, "out-" + source.name), **settings)
        assert after.features == load_dataset(kind, source, **settings).features
    converted = load_dataset("json", augment(INPUTS / "squad2.json", "rows.jsonl"))
    assert converted[0]["answers"] == {"text": ["1851"], "answer_start": [26]}


def test_parquet_takes_text_ids_and_new_offsets(augment, tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    row = {"id": 7, "context": MILL, "question": "When did it open?", "answers": {"text": ["1851"]}}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "in.parquet")
    first, second, *_ = pq.read_table(augment(tmp_path / "in.parquet", "out.parquet")).to_pylist()
    assert (first["id"], second["id"], first["answers"]["answer_start"]) == ("7", "7-tta1", [26])


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_odd_extra_fields_do_not_spoil_a_conversion(suffix, augment, tmp_path):
    source = jsonl(tmp_path / "in.jsonl", [ROWS[0] | {"answer": "mill", "meta": {}}])
    assert questions_in(augment(source, "out" + suffix))["q1"] == questions_in(source)["q1"]


FORMULAS = [
    {
        "context": f"=SUM(A1) adds.\r\n{MILL} Type =B2 there.",
        "question": "=What?",
        "answer": answer,
        "note": "@x",
    }
    for answer in ("=SUM(A1)", "1851", "=B2")
]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_formulas_stay_text_with_right_offsets(suffix, augment, tmp_path, caplog):
    from openpyxl import load_workbook

    output = augment(jsonl(tmp_path / "in.jsonl", FORMULAS), "out" + suffix)
    if suffix == ".csv":
        rows = table_of(output)
        assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]
    else:
        header, *cells = load_workbook(output).active.iter_rows()
        assert {cell.data_type for row in cells for cell in row} == {"s", "n"}
        rows = [{name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in cells]
    assert len(rows) > len(FORMULAS)
    assert all(row["context"].startswith(row["answer_text"], int(row["answer_start"])) for row in rows)
    first = load_paragraphs(output)[0]
    assert (first.context, first.questions[0].text) == (FORMULAS[0]["context"], "=What?")
    assert [q.answers[0].text for q in first.questions] == [row["answer"] for row in FORMULAS]
    assert not caplog.text


def test_excel_cuts_no_text_short(augment, tmp_path):
    source = jsonl(tmp_path / "in.jsonl", [ROWS[0] | {"note": "a\x0bb _x0041_"}])
    assert lines_of(augment(augment(source, "a.xlsx"), "a.jsonl"))[0]["note"] == "a\x0bb _x0041_"
    with pytest.raises(InputError, match="too long for Excel"):
        augment(jsonl(source, [ROWS[0] | {"note": "x" * 40_000}]), "b.xlsx")
    assert not (tmp_path / "b.xlsx").exists()


def test_the_command_names_a_bad_row_and_goes_on(tmp_path, caplog):
    bad = ROWS[0] | {"id": "bad", "answers": {"text": ["1999"], "answer_start": [3]}}
    source, output = jsonl(tmp_path / "in.jsonl", [*ROWS, bad]), tmp_path / "new/out.jsonl"
    command = ["augment", str(source), "-o", str(output), "--seed", "0", "--no-originals"]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0, result.output
    assert "line 5 (id 'bad'): the answer '1999' is not in its context" in caplog.text
    assert "Set aside 1 row." in result.stdout
    assert f"0 original and {len(lines_of(output))} mutated" in result.stdout
    assert [line["row"] for line in lines_of(Path(f"{output}.set-aside.jsonl"))] == [bad]
    jsonl(source, ROWS)
    assert "pass --overwrite" in CliRunner().invoke(app, command).stderr
    assert CliRunner().invoke(app, [*command, "--overwrite"]).exit_code == 0
    assert sorted(output.parent.iterdir()) == [output, log_path(output)]


def test_the_input_is_never_overwritten(augment, tmp_path):
    source = jsonl(tmp_path / "a.jsonl.edits.jsonl", ROWS)
    before = source.read_bytes()
    (tmp_path / "link.jsonl").symlink_to(source)
    for name in (source.name, "link.jsonl", "a.jsonl"):
        with pytest.raises(InputError, match="is the input"):
            augment(source, name, overwrite=True)
    assert source.read_bytes() == before


def test_a_newer_log_is_refused(augment):
    output = augment(INPUTS / "squad2.json", "out.json")
    header, *entries = lines_of(log_path(output))
    jsonl(log_path(output), [header | {"version": header["version"] + 1}, *entries])
    with pytest.raises(InputError, match="upgrade"):
        read_log(output)


def test_best_of_with_real_readers(tmp_path):
    ally, enemy = "deepset/tinyroberta-squad2", "distilbert/distilbert-base-uncased-distilled-squad"
    output = tmp_path / "out.jsonl"
    command = [
        "augment",
        str(INPUTS / "hugging-face.jsonl"),
        "-o",
        str(output),
        "--seed",
        "0",
        "--best-of",
        "3",
    ]
    assert "give all three" in CliRunner().invoke(app, command).stderr
    result = CliRunner().invoke(app, [*command, "--ally", ally, "--enemy", enemy])
    assert result.exit_code == 0, result.output
    header, entries = read_log(output)
    assert header["best_of"] == {"draws": 3, "ally": ally, "enemy": enemy}
    copies = {entry["id"] for entry in entries} - {None}
    assert len(copies) > 1
    assert copies <= {f"q{n}-tta1" for n in range(1, 5)}
