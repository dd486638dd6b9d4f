"""The files under stored/ were written by earlier releases, and are never written again."""

import json
from pathlib import Path

from tta_edit.data.edit_log import log_path, mutation_of, read_log
from tta_edit.report.contents import read_contents

STORED = Path(__file__).parent / "stored/v1/augmented.jsonl"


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
