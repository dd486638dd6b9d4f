import copy
import json
from collections import Counter
from pathlib import Path

import pytest

from tta_edit.adversary import scoring
from tta_edit.augmenting.best_of import TagTeamRanking
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.pipeline import augment_in_memory
from tta_edit.data.augment import augment_rows
from tta_edit.data.edit_log import mutation_of
from tta_edit.english.analysis import MAX_CHARACTERS
from tta_edit.errors import InputError
from tta_edit.models.opening import FunctionReader
from tta_edit.models.protocol import Reading

LINES = (Path(__file__).parents[1] / "inputs/hugging-face.jsonl").read_text("utf-8").splitlines()
ROWS = [json.loads(line) for line in LINES]


def row(name, context, answer, question="What is it?"):
    answers = {"text": [answer], "answer_start": [context.find(answer)]}
    return {"id": name, "context": context, "question": question, "answers": answers}


@pytest.mark.parametrize("seed", range(4))
def test_copies_are_new_right_and_logged(mutator, seed):
    given = copy.deepcopy(ROWS)
    result = mutator.augment(given, seed=seed, variants=4)
    assert given == ROWS
    by_id = {row["id"]: row for row in result}
    assert len(by_id) == len(result) == len({(row["context"], row["question"]) for row in result})
    for row in result:
        assert list(row) == list(ROWS[0])
        for text, start in zip(*row["answers"].values(), strict=True):
            assert row["context"][start : start + len(text)] == text
    copies = [entry for entry in result.log if entry["id"]]
    assert len(copies) == result.summary.copies == len(result) - len(ROWS) > len(ROWS)
    for entry in copies:
        new, old = by_id[entry["id"]], by_id[entry["source_id"]]
        assert new["id"].startswith(old["id"] + "-tta")
        assert (new["question"], new["answers"]["text"]) == (old["question"], old["answers"]["text"])
        assert (mutation_of(entry).source, mutation_of(entry).text) == (old["context"], new["context"])
    assert result.summary.read.mended == 1


def test_the_log_says_what_the_guard_removed(mutator):
    context = ROWS[0]["context"]
    result = mutator.augment([row("all", context, context)], seed=0, variants=3)
    removed = [edit for entry in result.log for edit in entry["removed"]]
    assert {edit["reason"] for edit in removed} >= {"changes the answer"}
    assert result.summary.removed == Counter(edit["reason"] for edit in removed)


def test_no_unchanged_copy(mutator):
    result = mutator.augment([row("a", "1851", "1851")], seed=0)
    assert [row["id"] for row in result] == ["a"]
    assert "Could not mutate 1 question: nothing to edit (1)" in str(result.summary)


def test_a_drawn_seed_repeats_the_result_in_any_order(mutator):
    first = mutator.augment(ROWS, originals=False)
    again = mutator.augment(ROWS[::-1], seed=first.summary.seed, originals=False)
    assert first == again[::-1]
    assert all("-tta" in row["id"] for row in first)


@pytest.mark.parametrize("seed", [0, 1])
def test_augmenting_twice_repeats_no_id_and_no_copy(mutator, seed):
    once = mutator.augment(ROWS, seed=0)
    twice = mutator.augment(once, seed=seed)
    assert len(once) < len(twice) == len({row["id"] for row in twice})
    assert len(twice) == len({(row["context"], row["question"]) for row in twice})
    assert all(row in twice for row in once)


def test_each_context_is_analysed_once(mutator, monkeypatch):
    seen, propose = [], scoring.proposal_for
    monkeypatch.setattr(scoring, "proposal_for", lambda p, *rest: seen.append(p.text) or propose(p, *rest))
    mutator.augment([ROWS[0], ROWS[3], ROWS[1], ROWS[3], ROWS[2]], seed=0, variants=2)
    assert seen == [ROWS[0]["context"], ROWS[3]["context"]]


def test_bad_rows_are_set_aside_unless_all_are(mutator, caplog):
    bad = [row("absent", "It opened.", "1851"), row("long", "It" + " " * MAX_CHARACTERS, "It")]
    result = mutator.augment([*bad, ROWS[0]], seed=0)
    assert [entry["row"] for entry in result.set_aside] == bad
    assert result[0] == ROWS[0]
    assert "row 1 (id 'absent')" in caplog.text
    with pytest.raises(InputError, match="over 1,000,000 characters"):
        mutator.augment(bad[1:])
    assert augment_rows(mutator, bad, require_usable=False) == mutator.augment([]) == []


def test_the_function_gives_what_the_method_gives(mutator):
    assert augment_rows(mutator, ROWS, 0, 2, False) == mutator.augment(ROWS, 0, 2, originals=False) != []


def test_a_batch_and_a_data_frame_give_what_rows_give(mutator):
    from datasets import Dataset

    data, expected = Dataset.from_list(ROWS), mutator.augment(ROWS, seed=0)
    assert mutator.augment(data, seed=0) == mutator.augment(data[:], seed=0) == expected
    from_frame = mutator.augment(data.to_pandas().to_dict("records"), seed=0)
    assert Dataset.from_list(from_frame).to_list() == expected


class LongIsHard:
    name, can_abstain, cache_key = "enemy", True, None

    def read(self, items):
        return [Reading("", loss=len(item.context)) for item in items]


def test_best_of_keeps_the_hardest_that_the_ally_answers(mutator):
    gold = ROWS[0]["answers"]["text"][0]

    def best(ally):
        ranking = TagTeamRanking(FunctionReader(lambda _, context: gold * ally(context)), LongIsHard(), 6)
        return augment_in_memory(MutatedCopies(mutator, 1, ranking), ROWS[:1], seed=0, originals=False)

    drawn = mutator.augment(ROWS[:1], seed=0, variants=6, originals=False)
    lengths = sorted({len(row["context"]) for row in drawn})
    assert [len(row["context"]) for row in best(lambda context: 1)] == lengths[-1:]
    assert [len(row["context"]) for row in best(lambda context: len(context) < lengths[-1])] == lengths[-2:-1]
    assert best(lambda context: 0).summary.skipped == {"the ally answered no variant": 1}
