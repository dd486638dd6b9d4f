import json
import random
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit.cli import app
from tta_edit.data.load import load_paragraphs
from tta_edit.data.split import SplitSettings, split_file
from tta_edit.errors import InputError

SAMPLE = Path(tta_edit.__file__).parent / "assets/sample.json"
PARAGRAPHS = load_paragraphs(SAMPLE)[:10]
ROWS = [
    {"id": f"p{n}", "context": p.context, "question": p.questions[0].text, "answers": [], "truth": n}
    for n, p in enumerate(PARAGRAPHS)
]


@pytest.fixture
def split(tmp_path):
    def run(rows, **settings):
        source, *sides = (tmp_path / name for name in ("in.json", "train.json", "test.json"))
        source.write_text(json.dumps(rows))
        run.summary = split_file(source, *sides, SplitSettings(**settings), overwrite=True)
        return [json.loads(path.read_bytes()) for path in sides]

    return run


def check_families(split, rows, families, **settings):
    for seed in range(5):
        train, test = split(rows, seed=seed, test_size=0.4, **settings)
        assert len(train) + len(test) == len(rows)
        assert {row["truth"] for row in train}.isdisjoint(row["truth"] for row in test)
    assert split.summary.families == families


def test_mutated_copies_stay_together_even_without_ids_or_originals(split, mutator):
    copies = mutator.augment(ROWS, seed=0, variants=3, originals=False)
    rows = [row | {"id": None} for row in copies]
    check_families(split, rows, len({row["truth"] for row in rows}))


def test_ids_hold_a_copy_that_reads_differently(split):
    check_families(split, [*ROWS, ROWS[0] | {"id": "p0-tta2-tta1", "context": "Quite other words."}], 10)


def test_repeated_ids_join_nothing(split):
    check_families(split, [row | {"id": 1} for row in ROWS], 10)


def test_near_duplicates_and_excerpts(split):
    shouted = [row | {"context": row["context"].upper().replace(" ", "  ")} for row in ROWS]
    excerpts = [row | {"context": row["context"][100:300]} for row in ROWS]
    check_families(split, ROWS + shouted + excerpts, 10)


def test_documents(split):
    rows = [row | {"truth": n // 2, "Title": f"Doc {n // 2}"} for n, row in enumerate(ROWS)]
    check_families(split, rows, 5)
    check_families(split, [row | {"Title": "Untitled"} for row in ROWS], 10)
    check_families(split, [row | {"Title": "All"} for row in rows], 5, document_column="truth")
    with pytest.raises(InputError, match="check --document-column"):
        split(rows, document_column="typo")


def test_one_document_needs_a_flag(split):
    rows = [row | {"title": "All"} for row in ROWS]
    with pytest.raises(InputError, match="--by paragraph"):
        split(rows)
    check_families(split, rows, 10, by="paragraph")


def test_the_seed_fixes_the_split_whatever_the_order(split):
    def tested(rows, seed):
        return sorted(row["id"] for row in split(rows, seed=seed, test_size=0.3)[1])

    assert len(tested(ROWS, 0)) == 3
    assert tested(ROWS, 0) == tested(random.Random(0).sample(ROWS, 10), 0) != tested(ROWS, 1)


def test_the_command_keeps_the_layout_and_its_files(tmp_path):
    train, test = tmp_path / "train.json", tmp_path / "test.json"
    command = ["split", str(SAMPLE), "--train", str(train), "--test", str(test)]
    assert CliRunner().invoke(app, command).exit_code == 0
    articles = [article for path in (train, test) for article in json.loads(path.read_bytes())["data"]]
    source = json.loads(SAMPLE.read_bytes())["data"]
    assert sorted(articles, key=source.index) == source
    assert "pass --overwrite" in CliRunner().invoke(app, command).stderr
    assert "two outputs" in CliRunner().invoke(app, [*command[:-1], str(train), "--overwrite"]).stderr
