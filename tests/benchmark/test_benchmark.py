import venv
from pathlib import Path

import pytest

from recipes.benchmark import environment
from recipes.benchmark.__main__ import main
from recipes.benchmark.contenders import CONTENDERS
from recipes.benchmark.editor import changed_words
from recipes.benchmark.entrant import pinnable_cores
from recipes.benchmark.table import interval

SAMPLE = Path(__file__).parents[2] / "tta_edit/assets/sample.json"
BRIEF = [str(SAMPLE), "--paragraphs", "2", "--rounds", "2", "--threads", "1"]


def test_a_peer_that_cannot_be_installed_stops_the_benchmark(tmp_path, capsys):
    (blocked := tmp_path / "a file").touch()
    with pytest.raises(SystemExit, match="the peers could not be installed"):
        main([*BRIEF, "--only", "nlpaug-wordnet", "--peers", str(blocked)])
    assert not capsys.readouterr().out


def test_a_peer_that_dies_stops_the_benchmark(tmp_path, monkeypatch, capsys):
    venv.create(tmp_path)  # It holds no nlpaug.
    monkeypatch.setattr(environment, "build", lambda folder: None)
    # The peer is heard first, which saves the wait for our own models.
    monkeypatch.setattr("recipes.benchmark.__main__.CONTENDERS", dict(reversed(CONTENDERS.items())))
    with pytest.raises(SystemExit, match="`SynonymAug` did not run .*No module named"):
        main([*BRIEF, "--only", "nlpaug-wordnet", "--peers", str(tmp_path)])
    assert not capsys.readouterr().out


def test_a_ratio_is_of_times_on_the_same_paragraphs(capsys):
    main([*BRIEF, "--only", "one-variant"])
    table = capsys.readouterr().out
    ours, other = [line.split(" | ") for line in table.splitlines() if line.startswith("|")][2:]
    assert "edit_many" in ours[0]
    assert ours[3] == other[3] == "4, 2"
    our_speed, its_speed, ratio = (
        float(c.split()[0].replace(",", "")) for c in (ours[1], other[1], other[2])
    )
    assert ratio == pytest.approx(our_speed / its_speed, rel=0.02)


@pytest.mark.skipif(len(pinnable_cores()) < 2, reason="it needs two cores to pin")
def test_two_workers_are_set_against_one_and_rounds_go_on_until_each_has_had_enough(capsys):
    brief = [str(SAMPLE), "--paragraphs", "1", "--threads", "1", "--minutes", "0", "--least", "2"]
    main([*brief, "--only", "one-worker", "two-workers"])
    table = capsys.readouterr().out
    ours, one, two = [line.split(" | ") for line in table.splitlines() if line.startswith("|")][2:]
    assert (ours[3], one[3], two[3]) == ("2, 2", "14, 2", "14, 2")
    gain = table.partition("that of one on one: ")[2]
    its_speed, their_speed, gain = (float(cell.split()[0]) for cell in (one[1], two[1], gain))
    assert gain == pytest.approx(their_speed / its_speed, rel=0.02)


def test_the_interval_is_students_on_logarithms():
    # The logarithms have mean ln 2 and deviation ln 2, and t is 4.303: the ends are 2 × 2^(±4.303/√3).
    assert interval([1, 2, 4]) == "2 [0.357, 11.2]"


def test_case_and_spacing_are_not_changed_words():
    assert changed_words("The mill's big wheel turned.", "the mill ' s very large wheel turned .") == 1
