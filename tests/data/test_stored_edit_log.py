"""The files under stored/ were written by earlier releases, and are never written again."""

import json
import shutil
from pathlib import Path

import pytest

from tta_edit.api.files import augment_file
from tta_edit.data.edit_log import decoy_ids, log_path, mutation_of, read_log
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.filtering.filter import filter_file
from tta_edit.report.contents import read_contents
from tta_edit.splitting.sides import SplitSettings
from tta_edit.splitting.split import split_file

STORED = Path(__file__).parents[1] / "stored/v1/augmented.jsonl"


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_a_log_of_version_1_opens_whole():
    header, entries = read_log(STORED)
    entries = list(entries)
    assert header["version"] == 1
    assert [header, *entries] == lines_of(log_path(STORED))
    copies = {row["id"]: row["context"] for row in lines_of(STORED) if "-tta" in row["id"]}
    assert {entry["id"]: mutation_of(entry).text for entry in entries if entry["id"]} == copies
    contents = read_contents(STORED)
    assert (len(contents.copies), len(contents.removed), contents.skipped) == (8, 3, {"nothing to edit": 1})


def test_a_log_of_version_1_is_split_whole(tmp_path):
    split_file(STORED, tmp_path / "train.jsonl", tmp_path / "test.jsonl", SplitSettings(by="paragraph"))
    parts = [
        entry
        for name in tmp_path.glob("*.edits.jsonl")
        for entry in read_log(str(name).removesuffix(".edits.jsonl"))[1]
    ]
    whole = lines_of(log_path(STORED))[1:]
    assert sorted(parts, key=whole.index) == whole


def test_a_log_of_version_1_opens_beside_unusual_columns(tmp_path, caplog):
    path = shutil.copytree(STORED.parent, tmp_path / "v1") / STORED.name
    path.write_text(STORED.read_text("utf-8").replace('"context"', '"body"'), "utf-8")
    assert len(list(read_log(path, ReadOptions(context_column="body"))[1])) == 9 and not caplog.text
    assert len(list(read_log(path)[1])) == 9 and "give read_log its ReadOptions" in caplog.text
    with pytest.raises(InputError, match="does not belong"):
        decoy_ids(path)


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_log_opens_and_is_filtered_whole(version, tmp_path):
    stored = STORED.parents[1] / f"v{version}" / STORED.name
    header, (first, *others) = read_log(stored)
    copies = {row["id"]: row["context"] for row in lines_of(stored) if "-tta" in row["id"]}
    assert header["version"] == version
    assert {copy.question.id: copy.mutation().text for copy in read_contents(stored).copies} == copies
    (tmp_path / "marks.jsonl").write_text(json.dumps({"id": first["id"], "verdict": "bad"}))
    filter_file(stored, tmp_path / "marks.jsonl", tmp_path / "kept.jsonl")
    header, kept = read_log(tmp_path / "kept.jsonl")
    assert (header["version"], list(kept)) == (4, others)


def test_an_earlier_releases_unfinished_job_is_resumed_with_its_copies(tmp_path, mutator, caplog):
    folder = shutil.copytree(STORED.parents[1] / "v3", tmp_path / "v3")
    files = folder / "questions.jsonl", folder / "cut.jsonl"
    with pytest.raises(InputError, match="differs in its variants"):
        augment_file(*files, mutator, resume=True)
    augment_file(*files, mutator, variants=2, resume=True)
    assert lines_of(folder / "cut.jsonl")[:3] == lines_of(folder / "augmented.jsonl")[:3]
    assert {entry["source_id"] for entry in read_log(folder / "cut.jsonl")[1]} == {"mill", "year", "cafe"}
    assert "an earlier release began this run" in caplog.text
