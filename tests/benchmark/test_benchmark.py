import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def importable_recipes(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def test_a_peer_that_cannot_be_installed_is_named_and_a_baseline_runs(tmp_path, capsys):
    from recipes.benchmark.__main__ import main

    blocked = tmp_path / "a file"
    blocked.touch()
    sizes = ["--paragraphs", "2", "--rounds", "2", "--threads", "1"]
    main(
        [
            str(ROOT / "tta_edit/assets/sample.json"),
            "--only",
            "nlpaug-wordnet",
            "--peers",
            str(blocked),
            *sizes,
        ]
    )

    table = capsys.readouterr().out
    ours, peer = [line.split(" | ") for line in table.splitlines() if line.startswith("|")][2:]
    assert "edit_many" in ours[0]
    assert re.search("`SynonymAug` could not be installed .* In its place: a random WordNet", peer[0])
    assert ours[3] == peer[3] == "4, 2"
    our_speed, its_speed, ratio = (float(c.split()[0].replace(",", "")) for c in (ours[1], peer[1], peer[2]))
    assert ratio == pytest.approx(our_speed / its_speed, rel=0.02)


def test_the_interval_is_students_on_logarithms():
    from recipes.benchmark.table import interval

    # The logarithms have mean ln 2 and deviation ln 2, and t is 4.303: the ends are 2 × 2^(±4.303/√3).
    assert interval([1, 2, 4]) == "2 [0.357, 11.2]"


def test_case_and_spacing_are_not_changed_words():
    from recipes.benchmark.editor import changed_words

    assert changed_words("The mill's big wheel turned.", "the mill ' s very large wheel turned .") == 1
