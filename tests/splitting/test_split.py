import csv
import json
import random
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.cli import app
from tta_edit.data.edit_log import log_path, read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError
from tta_edit.splitting.sides import SplitSettings
from tta_edit.splitting.split import mutated_path, split_file

SAMPLE = Path(tta_edit.__file__).parent / "assets/sample.json"
FAULTS = Path(__file__).parents[1] / "inputs/faults"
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
        train, test = (json.loads(path.read_bytes()) for path in sides)
        return train, test + (json.loads(mutated_path(sides[1]).read_bytes()) if run.summary.mutated else [])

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


@pytest.mark.parametrize("field", ["title", "source", "doc_id"])
def test_a_field_with_one_value_joins_nothing_and_outranks_no_title(split, field):
    check_families(split, [row | {field: "All"} for row in ROWS], 10)
    rows = [row | {"truth": n // 2, field: "All", "doc_title": n // 2} for n, row in enumerate(ROWS)]
    check_families(split, rows, 5)


def test_a_source_that_is_a_category_gives_way_to_titles(split):
    rows = [x | {"truth": n // 2, "title": f"Doc {n // 2}"} for n, x in enumerate(ROWS)]
    check_families(split, [x | {"source": "wiki" if x["truth"] < 3 else "news"} for x in rows], 5)
    assert split.summary.fields == ["title"]
    # A file name is a document, and so is a word under which the same section titles recur.
    check_families(split, [x | {"source": "a.pdf" if x["truth"] < 3 else "b.pdf"} for x in rows], 2)
    sections = [x | {"source": "faq" if n < 5 else "manual", "title": n % 5} for n, x in enumerate(ROWS)]
    check_families(split, sections, 2)


def test_documents_that_chain_into_one_need_a_flag(split):
    rows = [row | {"doc_id": n // 2, "url": (n + 1) // 2} for n, row in enumerate(ROWS)]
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


def test_rows_that_share_any_document_field_stay_together(split):
    rows = [row | {"truth": n // 2} for n, row in enumerate(ROWS)]
    check_families(split, [x | {"title": f"Part {n}", "url": f"/{n // 2}"} for n, x in enumerate(rows)], 5)
    check_families(split, [x | {"doc_id": n, "source": f"{n // 2}.pdf"} for n, x in enumerate(rows)], 5)
    chained = [
        x | {"truth": n // 5, "url": n // 5 * 9 + n % 5 // 2, "doc_id": n // 5 * 9 + (n % 5 + 1) // 2}
        for n, x in enumerate(rows)
    ]
    check_families(split, chained, 2)


def test_a_number_in_two_sorts_of_field_joins_nothing(split):
    check_families(split, [row | {"doc_id": n, "article_id": n + 1} for n, row in enumerate(ROWS)], 10)


@pytest.mark.parametrize(
    "named",
    [
        lambda x: {"fileName": x},
        lambda x: {"metadata.source": x},
        lambda x: {"meta": json.dumps({"origin": {"url": x}})},
        lambda x: {"document": {"id": x}},
        lambda x: {"sources": ["all.pdf", x]},
        lambda x: {"documents": [{"id": x}]},
        lambda x: {"metadata": {"title": x}},
    ],
)
def test_a_document_is_named_at_any_depth(split, named):
    rows = [row | {"truth": n // 2} | named(f"d{n // 2}") for n, row in enumerate(ROWS)]
    check_families(split, [x | {"entities": [{"url": n % 2}]} for n, x in enumerate(rows)], 5)


def test_a_row_without_its_document_s_id_goes_by_a_title_that_only_one_document_has(split):
    rows = [
        x | {"truth": n // 2, "title": n // 2, "doc_id": n if n % 2 else None} for n, x in enumerate(ROWS)
    ]
    check_families(split, rows, 5)
    check_families(
        split, [x | {"title": "Introduction", "doc_id": n or None} for n, x in enumerate(ROWS)], 10
    )


def test_the_document_column_takes_a_dotted_path(split):
    rows = [x | {"truth": n // 2, "url": n % 2, "Meta": {"book": {"id": n // 2}}} for n, x in enumerate(ROWS)]
    check_families(split, rows, 5, document_column="meta.book.id")
    with pytest.raises(InputError, match="check --document-column"):
        split(rows, document_column="meta.id")


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
@pytest.mark.parametrize(
    ("name", "flags", "field"),
    [
        ("section-title", [], "doc_id"),
        ("source", [], "source"),
        ("nested-id", [], "metadata.doc_id"),
        ("nested-id", ["--document-column", "metadata.doc_id"], "metadata.doc_id"),
    ],
)
def test_each_document_of_a_user_s_file_is_one_group(name, flags, field, suffix, tmp_path):
    source, train, test = FAULTS / f"split-{name}.jsonl", tmp_path / f"a{suffix}", tmp_path / f"b{suffix}"
    documents = {x.split("_")[0] for x in ids_in(source)}
    result = CliRunner().invoke(
        app, ["split", str(source), "--train", str(train), "--test", str(test), *flags]
    )
    assert f"Told documents apart by '{field}'.\nSplit {len(documents)} groups" in result.stdout
    trained, tested = ({x.split("_")[0] for x in ids_in(path)} for path in (train, test))
    assert tested == documents - trained != set()
    assert split_beside(train)[0].families == len(trained)


def test_follow_up_questions_are_no_copies(tmp_path):
    summary, _, test = split_beside(shutil.copy(FAULTS / "split-follow-up-ids.jsonl", tmp_path / "in.jsonl"))
    assert (summary.train, summary.test, summary.mutated) == (80, 20, 0)
    assert sum(name.endswith("-b") for name in ids_in(test)) == 10


def paragraph(row):
    return {"context": row["context"], "qas": [{name: row[name] for name in ("id", "question", "answers")}]}


def saved(path, articles):
    path.write_text(json.dumps({"data": articles}))
    return path


def split_beside(source, suffix=None, **settings):
    train, test = (source.with_name(name + (suffix or source.suffix)) for name in ("train", "test"))
    return split_file(source, train, test, SplitSettings(**settings), overwrite=True), train, test


def ids_in(path):
    return {question.id for paragraph in load_paragraphs(path) for question in paragraph.questions}


@pytest.mark.parametrize("title", [{}, {"title": ""}, {"title": "Untitled"}], ids=str)
@pytest.mark.parametrize("suffixes", [[], [".jsonl"], [".csv", ".json"]], ids=str)
def test_untitled_articles_keep_their_grouping_through_changes_of_layout(tmp_path, mutator, title, suffixes):
    articles = [title | {"paragraphs": list(map(paragraph, ROWS[n : n + 2]))} for n in (0, 2, 4)]
    source = saved(tmp_path / "in.json", articles)
    for suffix in suffixes:
        Job(source, source := tmp_path / f"as{suffix}", lambda: MutatedCopies(mutator), seed=0).run()
    summary, _, test = split_beside(source)
    assert summary.families == 3
    assert ids_in(test) in ({"p0", "p1"}, {"p2", "p3"}, {"p4", "p5"})


@pytest.mark.parametrize("title", [{}, {"title": ""}, {"title": "All"}], ids=str)
def test_one_article_is_a_heap_of_paragraphs_in_any_layout(tmp_path, mutator, title):
    source = saved(tmp_path / "in.json", [title | {"paragraphs": list(map(paragraph, ROWS))}])
    assert split_beside(source)[0].families == 10
    for name in ("as.jsonl", "as.json"):
        Job(source, source := tmp_path / name, lambda: MutatedCopies(mutator), seed=0).run()
        assert split_beside(source)[0].families == 10


def test_the_summary_counts_escaped_cells(tmp_path):
    source = saved(tmp_path / "in.json", [row | {"note": "=1+1"} for row in ROWS])
    assert split_beside(source, ".csv")[0].escaped == 10


def test_paragraphs_without_questions_are_kept_and_do_not_leak(tmp_path):
    unasked = [{"context": row["context"], "qas": []} for row in ROWS]
    articles = [{"title": f"A{n}", "paragraphs": [paragraph(ROWS[n]), unasked[n + 4]]} for n in range(4)]
    articles += [{"title": f"Again A{n}", "paragraphs": [unasked[n]]} for n in range(4)]
    articles += [{"title": "Alone", "paragraphs": unasked[8:]}, {"title": "Empty", "paragraphs": []}]
    source = saved(tmp_path / "in.json", articles)
    for seed in range(4):
        summary, *paths = split_beside(source, seed=seed, test_size=0.5)
        train, test = (json.loads(path.read_bytes())["data"] for path in paths)
        assert sorted(train + test, key=articles.index) == articles
        assert {x["title"][-2:] for x in train}.isdisjoint(x["title"][-2:] for x in test)
        assert (summary.families, summary.test) == (6, 2)
    _, *tables = split_beside(source, ".csv")
    rows = [row for path in tables for row in csv.DictReader(path.read_text().splitlines())]
    unasked = [p["context"] for article in articles for p in article["paragraphs"] if not p["qas"]]
    assert sorted(row["context"] for row in rows if not row["question"]) == sorted(unasked)


@pytest.fixture(scope="module")
def augmented_once(mutator, tmp_path_factory):
    folder = tmp_path_factory.mktemp("augmented")
    bare = [{"id": f"bare{n}", "context": f"X{n}", "question": "What?", "answers": []} for n in range(4)]
    saved(
        folder / "in.json", [{"title": row["id"], "paragraphs": [paragraph(row)]} for row in ROWS[:6] + bare]
    )
    Job(folder / "in.json", folder / "all.json", lambda: MutatedCopies(mutator, 2), seed=0).run()
    return folder


@pytest.fixture
def augmented(augmented_once, tmp_path):
    return shutil.copytree(augmented_once, tmp_path, dirs_exist_ok=True) / "all.json"


@pytest.mark.parametrize("suffix", [".json", ".jsonl.gz", ".csv"])
def test_the_test_side_s_copies_go_beside_it_and_each_file_gets_its_log(augmented, suffix):
    summary, train, test = split_beside(augmented, suffix, test_size=0.7)
    mutated = test.with_name(f"test.mutated{suffix}")
    tested, copies = ids_in(test), {name for name in ids_in(augmented) if "-tta" in name}
    assert len(tested) == summary.test == 7 and tested.isdisjoint(copies)
    assert ids_in(mutated) == {name for name in copies if name.split("-")[0] in tested} != set()
    assert ids_in(train) == ids_in(augmented) - tested - ids_in(mutated)
    whole = list(read_log(augmented)[1])
    for path in (train, test, mutated):
        names = ids_in(path)
        assert list(read_log(path)[1]) == [x for x in whole if (x["id"] or x["source_id"]) in names] != []

    # The data without its copies splits alike, and nothing of the earlier split stays.
    split_beside(augmented.with_name("in.json"), suffix, test_size=0.7)
    assert ids_in(test) == tested
    assert not any(path.exists() for path in (mutated, *summary.logs))


@pytest.mark.parametrize("suffix", [".json", ".jsonl", ".csv", ".xlsx", ".parquet"])
def test_copies_alone_leave_the_test_file_without_rows(augmented, mutator, suffix):
    copies = augmented.with_name("copies.jsonl")
    Job(augmented.with_name("in.json"), copies, lambda: MutatedCopies(mutator), seed=0, originals=False).run()
    summary, train, test = split_beside(copies, suffix)
    assert summary.test == 0 and test.exists() and not list(read_log(test)[1])
    assert ids_in(train) | ids_in(mutated_path(test)) == ids_in(copies)


def test_copies_of_files_that_were_joined_are_still_copies(split):
    rows = [row | {"id": row["id"] + end} for row in ROWS for end in ("", "-tta1", "-tta1")]
    split(rows)
    assert (split.summary.test, split.summary.mutated) == (2, 4)


def test_a_stale_log_is_refused(augmented):
    shutil.copy(augmented.with_name("in.json"), augmented)
    with pytest.raises(InputError, match="does not belong to all.json"):
        split_beside(augmented)
    log_path(augmented).unlink()
    assert split_beside(augmented)[0].logs == []


def test_every_file_of_a_split_is_private_and_replaces_nothing(augmented):
    augmented.chmod(0o600)
    train, test = augmented.with_name("train.json"), augmented.with_name("test.json")
    command = ["split", str(augmented), "--train", str(train), "--test", str(test), "--test-size", "0.5"]
    mutated_path(test).write_text("mine")
    assert "test.mutated.json already exists" in CliRunner().invoke(app, command).stderr
    mutated_path(test).unlink()
    assert str(mutated_path(test)) in CliRunner().invoke(app, command).stdout
    assert [path.stat().st_mode & 0o777 for path in augmented.parent.glob("t*")] == [0o600] * 6
