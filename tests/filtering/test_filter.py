import json
import shutil

import pytest
from reviewing import (
    FAULTY_VERDICTS,
    INPUTS,
    LAYOUTS,
    MILL,
    ROWS,
    SAVED_VERDICTS,
    Scripted,
    augmented,
    cards_of,
    error_of,
    report,
    table_of,
)
from typer.testing import CliRunner

from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.cli import app
from tta_edit.data.edit_log import log_path, open_log, read_log
from tta_edit.data.load import read_records
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.filtering.filter import MARKED_BAD, filter_file
from tta_edit.labels.guard import Guarded

FORMATS = ["json", "jsonl.gz", "csv", "tsv", "xlsx", "parquet"]


class Prefixing:
    """All of a paragraph's questions share each variant, so that a copy has neighbours in its row."""

    fingerprint = "prefixing"

    def guarded_many(self, paragraphs, variants, seed, workers):
        return (self.guarded(paragraph, variants, seed) for paragraph in paragraphs)

    def guarded(self, paragraph, variants=1, seed=None):
        edits = (Edit("insert", 0, 0, f"Note {n}. ") for n in range(variants))
        return [[Guarded(Mutation(paragraph.context, (x,)), ())] * len(paragraph.questions) for x in edits]


def verdicts(folder, *pairs, name="marks.jsonl"):
    (folder / name).write_text("".join(json.dumps({"id": x, "verdict": y}) + "\n" for x, y in pairs))
    return folder / name


def invoke(path, marks, *arguments, output=None):
    output = output or path.with_name("kept.jsonl")
    command = ["filter", path, "--verdicts", marks, "-o", output, *arguments]
    return CliRunner().invoke(app, list(map(str, command)))


def ids(path):
    return list(open_log(path)[1])


def fields(path, without=()):
    records = read_records(path, ReadOptions())[1]
    return [x.fields for record in records for x in record.entries if x.question.id not in without]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_and_format_loses_the_bad_copies_and_nothing_else(name, tmp_path):
    for number, output in enumerate([name, *(f"out.{suffix}" for suffix in FORMATS)]):
        path, kept = tmp_path / output, tmp_path / f"kept-{output}"
        Job(INPUTS / name, path, lambda: MutatedCopies(Prefixing(), 2), 0, originals=number % 2 == 0).run()
        entries = list(read_log(path)[1])
        bad = [entry["id"] for entry in entries[::4]]
        summary = filter_file(path, verdicts(tmp_path, *((x, "bad") for x in bad)), kept)
        assert (summary.dropped, summary.unmarked) == (len(bad), len(entries) - len(bad))
        assert fields(kept) == fields(path, without=bad) != fields(path)
        assert list(read_log(kept)[1]) == [entry for entry in entries if entry["id"] not in bad]


def test_with_nothing_bad_the_bytes_are_the_same_and_another_extension_converts(tmp_path):
    path = augmented(tmp_path, name="out.json")
    filter_file(path, verdicts(tmp_path, ("when-tta1", "good")), same := tmp_path / "same.json")
    assert [x.read_bytes() for x in (same, log_path(same))] == [
        x.read_bytes() for x in (path, log_path(path))
    ]
    for suffix in FORMATS:
        filter_file(path, verdicts(tmp_path, ("when-tta1", "bad")), kept := tmp_path / f"kept.{suffix}")
        assert ids(kept) == [name for name in ids(path) if name != "when-tta1"]


def test_the_last_verdict_counts_and_the_log_says_why_a_question_has_no_copy(tmp_path):
    path = augmented(tmp_path)
    pairs = [("when-tta1", "bad"), ("what-tta1", "good"), ("who-tta1", "bad"), ("who-tta1", None)]
    later = verdicts(tmp_path, ("when-tta1", "good"), ("what-tta1", "bad"), name="later.jsonl")
    result = invoke(path, verdicts(tmp_path, *pairs), "--verdicts", later)
    assert "Dropped 1 mutated question marked bad. Kept 1 marked good, 1 with no mark and 3" in result.stdout
    assert ids(tmp_path / "kept.jsonl") == ["when", "when-tta1", "what", "who", "who-tta1"]
    assert table_of(report(tmp_path / "kept.jsonl"), "skipped")[MARKED_BAD] == ["1"]


def test_unusual_columns_need_no_flags_again(tmp_path):
    (source := tmp_path / "in.csv").write_text(f"key,body,question,answer\nq,{MILL},Who?,\n", "utf-8")
    options = ReadOptions(id_column="key", context_column="body", empty_answers="unanswerable")
    Job(source, path := tmp_path / "out.csv", lambda: MutatedCopies(Prefixing(), 2), 0, options=options).run()
    for name in ("kept.csv", "kept.json"):
        filter_file(path, verdicts(tmp_path, ("q-tta1", "bad")), tmp_path / name)
        assert ids(tmp_path / name) == ["q", "q-tta2"]


def test_a_file_that_was_augmented_twice_still_matches_its_log(tmp_path):
    Job(augmented(tmp_path), path := tmp_path / "twice.jsonl", lambda: MutatedCopies(Prefixing()), 0).run()
    assert invoke(path, verdicts(tmp_path, ("when-tta1-tta1", "bad"))).exit_code == 0
    assert set(ids(path)) - set(ids(tmp_path / "kept.jsonl")) == {"when-tta1-tta1"}


def test_a_stored_file_is_filtered(tmp_path):
    path = INPUTS.parent / "stored/v1/augmented.jsonl"
    first = next(read_log(path)[1])["id"]
    filter_file(path, verdicts(tmp_path, (first, "bad")), tmp_path / "kept.jsonl")
    assert ids(tmp_path / "kept.jsonl") == [name for name in ids(path) if name != first]


def test_verdicts_on_other_data_or_on_an_original_are_refused(tmp_path):
    path = augmented(tmp_path)
    card = cards_of(report(path))[0]
    (marks := tmp_path / "seen.jsonl").write_text(
        json.dumps({x: card[x] for x in ("id", "digest")} | {"verdict": "bad"})
    )
    again = augmented(tmp_path, name="again.jsonl", mutator=Scripted(" The Bregenz kiln closed in 1875."))
    assert "another text than 'when-tta1'" in error_of(invoke(again, marks))
    assert "line 2: " in error_of(invoke(path, verdicts(tmp_path, ("who-tta1", "bad"), ("x-tta1", "good"))))
    assert "'when' is an original" in error_of(invoke(path, verdicts(tmp_path, ("when", "bad"))))
    assert not list(tmp_path.glob("*kept*"))
    assert invoke(path, marks).exit_code == 0


def test_a_row_that_cannot_be_read_is_not_lost(tmp_path):
    path = augmented(tmp_path)
    path.write_text(path.read_text("utf-8") + json.dumps(ROWS[0] | {"id": "new", "question": ""}), "utf-8")
    assert "line 7" in error_of(invoke(path, verdicts(tmp_path, ("when-tta1", "bad"))))


def test_nothing_is_replaced_unasked_and_the_output_is_as_private_as_the_data(tmp_path):
    path, marks = augmented(tmp_path), verdicts(tmp_path, ("when-tta1", "bad"))
    for source in (path, log_path(path), marks):
        assert "is the input" in error_of(invoke(path, marks, "--overwrite", output=source))
    for taken in (kept := tmp_path / "kept.jsonl", log_path(kept)):
        shutil.copy(marks, taken)
        assert "--overwrite" in error_of(invoke(path, marks)) and taken.read_bytes() == marks.read_bytes()
        taken.unlink()
    path.chmod(0o600)
    assert invoke(path, marks).exit_code == invoke(path, marks, "--overwrite").exit_code == 0
    assert {x.stat().st_mode & 0o777 for x in (kept, log_path(kept))} == {0o600}


@pytest.mark.parametrize(("name", "content"), SAVED_VERDICTS)
def test_verdicts_are_read_as_people_save_them(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert invoke(path := augmented(tmp_path), tmp_path / name).exit_code == 0
    assert set(ids(path)) - set(ids(tmp_path / "kept.jsonl")) == {"when-tta1"}


@pytest.mark.parametrize(("name", "content", "message"), FAULTY_VERDICTS)
def test_a_faulty_file_of_verdicts_is_named(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert message in error_of(invoke(augmented(tmp_path), tmp_path / name))
