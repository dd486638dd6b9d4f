"""The promises of `Mutator`, on the shipped adversary."""

import json
import pickle
import random
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
import torch
from proposing import proposed

from tta_edit import Budget, Edit, InputError, Mutator, register_kind
from tta_edit.adversary.encoding import encode
from tta_edit.adversary.storage import find_folder, load_adversary, load_frozen
from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import MAX_CHARACTERS, passages
from tta_edit.kinds.registry import BUILT_IN_KINDS
from tta_edit.training.starting import SAMPLE

TEXTS = [paragraph.context for paragraph in load_paragraphs(SAMPLE)]
FACTS = (
    "Lindau is a town in Germany. Lindau Harbour has a lighthouse. Hotel Adler has forty rooms. "
    "Peter Huber runs a bakery in Lindau."
)


def test_it_changes_most_paragraphs_with_every_kind_that_invents_nothing(mutator):
    mutations = [m for text in [*TEXTS, FACTS] for m in mutator.variants(text, 5, seed=0)]
    assert sum(m.text != m.source for m in mutations) >= 0.9 * len(mutations)
    assert {edit.kind for m in mutations for edit in m.edits} == {"swap", "insert", "reorder"}


@pytest.mark.parametrize(
    "leaning",
    [
        "Notably, Huber makes clocks.",
        "Huber, for example, makes clocks.",
    ],
)
def test_no_move_parts_a_sentence_from_the_one_that_it_leans_on(leaning):
    def moves(last):
        text = f"Lindau is a town in Germany. Lindau Harbour has a lighthouse. {last}"
        return [edit for edit in proposed(text, ["reorder"]) if edit.form == "sentence"]

    assert moves("Huber makes clocks.")
    assert not moves(leaning)


def test_an_added_pronoun_stays_beside_the_sentence_that_it_copies():
    text = (
        "Maren Tolvik was born in Oslo in 1801. She entered the Bergen Academy in 1820. "
        "Peter Huber runs a bakery in Lindau."
    )
    places = {edit.start for edit in proposed(text, ["distractor"]) if edit.text.split()[:1] == ["She"]}
    assert set() < places <= {text.index(" She"), text.index("She"), text.index(" Peter")}


def test_the_shipped_adversary_is_small():
    assert sum(path.stat().st_size for path in find_folder(None).iterdir()) < 10_000_000


@pytest.mark.parametrize("budget", [Budget(), Budget(swap=0.02, growth=0.15, reorders=0), Budget(0, 0, 0)])
@pytest.mark.parametrize("load", [Mutator.from_pretrained, Mutator.uniform])
def test_the_budget_holds_and_protected_spans_survive(load, budget):
    mutator, rng = load(kinds=BUILT_IN_KINDS, budget=budget, keep_bias=-30), random.Random(0)
    for text in [*TEXTS[:4], FACTS]:
        words, start = len(text.split()), rng.randrange(len(text) - 40)
        span, offered = (start, start + rng.randrange(1, 40)), set(mutator.candidates(text))
        for m in mutator.variants(text, 4, seed=1, protect=[span]):
            assert sum(edit.kind == "swap" for edit in m.edits) <= budget.swap * words
            assert sum(edit.to is not None and not edit.is_probe for edit in m.edits) <= budget.reorders
            assert len(m.text.split()) - words <= (max(12, budget.growth * words) if budget.growth else 0)
            assert m.text[slice(*m.map_span(*span))] == text[slice(*span)]
            assert {edit for edit in m.edits if not edit.is_probe} <= offered


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kinds": BUILT_IN_KINDS},
        {"kinds": BUILT_IN_KINDS, "strength": "hard", "budget": Budget(growth=2)},
    ],
)
def test_uniform_choice_makes_as_many_edits_of_each_kind(settings):
    both = Mutator(keep_bias=-30, **settings), Mutator.uniform(keep_bias=-30, **settings)
    pairs = list(zip(*(mutator.edit_many(TEXTS[:12], 0) for mutator in both), strict=True))
    for ours, baseline in pairs:
        assert Counter(edit.kind for edit in ours.edits) == Counter(edit.kind for edit in baseline.edits)
    assert sum(ours.text != baseline.text for ours, baseline in pairs) > len(pairs) / 2


def test_a_seed_fixes_the_result_in_any_batch_and_thread(mutator):
    alone = [mutator.edit(text, seed=3).text for text in TEXTS[:8]]
    assert [m.text for m in mutator.edit_many(TEXTS[7::-1], seed=3)] == alone[::-1]
    assert [mutator.variants(text, 5, seed=3)[0].text for text in TEXTS[:8]] == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: mutator.edit(text, seed=3).text, TEXTS[:8] * 2)) == alone * 2


def test_another_process_gives_the_same_offline_and_leaves_random_state_alone(another_process):
    theirs = another_process["texts"]
    assert theirs == {m.source: m.text for m in Mutator(kinds=BUILT_IN_KINDS).edit_many(theirs, seed=3)} != {}
    assert another_process["random_state_kept"]


def test_without_a_seed_it_draws_afresh_and_says_which(mutator):
    mutations = [mutator.edit(TEXTS[0]) for _ in range(6)]
    assert len({m.text for m in mutations}) > 1
    assert mutator.edit(TEXTS[0], mutations[0].seed).text == mutations[0].text


def test_variants_are_distinct_and_edit_many_is_lazy(mutator):
    assert len({m.text for m in mutator.variants(TEXTS[0], 10, seed=0)}) == 10
    assert len(list(islice(mutator.edit_many(TEXTS[n % 3] for n in count()), 2))) == 2


def test_kinds_team_and_keep_words_are_obeyed():
    text = "The firm bought two large ships and quickly began trading."
    swaps = Mutator.from_pretrained(kinds=["swap"], team="B", keep_words=["BUY", "large ship"])
    assert swaps.edit(text).team == "B"
    free, left = (
        {text[edit.start : edit.end] for edit in one.candidates(text)}
        for one in (Mutator(kinds=["swap"]), swaps)
    )
    assert free > left == free - {"bought", "large", "ships"} != set()
    assert {edit.kind for edit in swaps.candidates(TEXTS[0])} == {"swap"}


def test_a_kind_from_outside_is_used_guarded_and_saved(tmp_path):
    def shout(passage):
        for match in re.finditer(r"\bmill\b", passage.text):
            yield Edit("shout", *match.span(), "MILL")

    register_kind("shout", shout)
    Mutator.from_pretrained(kinds=["shout"], keep_bias=-50).save_pretrained(tmp_path)
    text = "Lindau is a small town by a lake.\n\nThe mill opened there in 1851."
    mutator = Mutator.from_pretrained(tmp_path)
    assert mutator.edit(text).text == text.replace("mill", "MILL")
    answers = {"text": ["The mill"], "answer_start": [text.index("The")]}
    row = {"id": "q", "context": text, "question": "What opened?", "answers": answers}
    assert mutator.augment([row], originals=False) == []


def test_a_long_context_is_edited_to_its_end():
    mutator, text = Mutator(keep_bias=-30), " ".join(TEXTS * 2)
    assert len(list(passages(text))) > 5
    assert max(edit.start for edit in mutator.edit(text, seed=0).edits) > 0.95 * len(text)
    with pytest.raises(ValueError, match="over the limit"):
        mutator.edit("a" * (MAX_CHARACTERS + 1))


def test_any_string_can_be_edited(mutator):
    rng = random.Random(0)
    pieces = [*TEXTS[0].split(), *"\n\t\r\"'().,-;\x00\ud83d\u200b🙂", "\n\n", "  ", "9" * 30]
    for _ in range(60):
        words = TEXTS[rng.randrange(len(TEXTS))].split()[rng.randrange(9) : rng.randrange(60)]
        text = " ".join(rng.choice(pieces) if rng.random() < 0.1 else word for word in words)
        assert mutator.edit(text, seed=0).source == text


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Mutator(team="C"), "no team"),
        (lambda: Mutator(kinds=["swop"]), "unknown kind"),
        (lambda: Mutator("/no/such/folder"), "no such folder"),
        (lambda: Mutator().edit("Short.", protect=[(2, 99)]), "not within"),
        (lambda: Mutator().edit("Short.", protect=(2, 4)), "pairs"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_saving_and_pickling_keep_the_result(mutator, tmp_path):
    mutator.save_pretrained(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["adversary.json", "adversary.safetensors"]
    assert len(pickle.dumps(mutator)) < 2000
    unpickled = pickle.loads(pickle.dumps(mutator))
    assert unpickled.fingerprint == mutator.fingerprint
    for copy in (Mutator.from_pretrained(tmp_path), unpickled):
        assert copy.edit(TEXTS[1], seed=0) == mutator.edit(TEXTS[1], seed=0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "newer tta-edit"),
        ({"lora_rank": 3}, "does not fit"),
        ({"lora_rank": "big"}, "bad 'lora_rank'"),
        ({"sha256": "0"}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_damaged_mismatched_or_newer_folder_is_refused(tmp_path, change, cause):
    path = shutil.copytree(find_folder(None), tmp_path / "copy") / "adversary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change) if change else "{")
    with pytest.raises(InputError, match=cause):
        Mutator.from_pretrained(path.parent)


def test_a_merged_adapter_scores_as_the_unmerged_one_does():
    adversary, frozen = load_adversary(find_folder(None)), load_frozen(find_folder(None))
    with torch.no_grad():
        states = {team: adversary.encode(team, [TEXTS[0]])[0].states for team in "AB"}
        for team in "AB":
            merged = encode(frozen.merged_encoder(team), adversary.tokenizer, TEXTS[0])
            np.testing.assert_allclose(merged.states, states[team], atol=1e-3)
    assert not torch.allclose(states["A"], states["B"], atol=1e-3)
