"""The files under stored/ were written by earlier releases, and are never written again."""

import json
import shutil
from pathlib import Path

import pytest

from tta_edit.augmenting.decoys import decoy_ids
from tta_edit.data.edit_log import mutation_of, read_log
from tta_edit.data.log_file import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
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
