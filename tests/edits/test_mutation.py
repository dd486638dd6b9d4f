"""Applying edits and mapping offsets."""

import random
import re
from itertools import combinations_with_replacement, pairwise

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tta_edit import Budget, Edit, InputError, Mutation
from tta_edit.adversary.choice import Selection
from tta_edit.edits.edit import Run

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@st.composite
def mutations(draw):
    """Every character of the source but the spaces is unique, so its new place can be looked up."""
    gaps = draw(st.lists(st.booleans(), min_size=1, max_size=40))
    source = "".join(" " if gap else chr(0x4E00 + index) for index, gap in enumerate(gaps))
    place, spaces = st.integers(0, len(source)), [index for index, gap in enumerate(gaps) if gap]
    edits = []
    for _ in range(draw(st.integers(0, 8))):
        start, end = sorted((draw(place), draw(place)))
        inner = [space for space in spaces if start < space < end - 1]
        if inner and draw(st.booleans()):
            space = draw(st.sampled_from(inner))
            up, down = (space + 1, end, start), (start, space, end)
            first, last, to = draw(st.sampled_from([up, down]))
            edit = Edit("reorder", first, last, source[first:last], to)
        else:
            edit = Edit(
                "any", start, min(end, start + draw(st.integers(0, 3))), draw(st.text("xy🙂", max_size=3))
            )
        if not any(edit.clashes(other) for other in edits):
            edits.append(edit)
    return Mutation(source, tuple(edits))


@seeded
@given(mutations())
def test_untouched_characters_survive_once_and_map_to_their_place(mutation):
    rewritten = {index for edit in mutation.edits if edit.to is None for index in range(edit.start, edit.end)}
    added = sum(len(edit.text) for edit in mutation.edits if edit.to is None)
    assert len(mutation.text) == len(mutation.source) - len(rewritten) + added
    for index, character in enumerate(mutation.source):
        if index in rewritten:
            assert mutation.map_span(index, index + 1) is None
        elif character != " ":
            place = mutation.text.index(character)
            assert mutation.map_span(index, index + 1) == (place, place + 1)


@seeded
@given(mutations(), st.data())
def test_a_span_maps_exactly_when_no_edit_breaks_it(mutation, data):
    start = data.draw(st.integers(0, len(mutation.source) - 1))
    end = data.draw(st.integers(start + 1, len(mutation.source)))
    assume(mutation.source[start:end] != " ")
    mapped = mutation.map_span(start, end)
    assert (mapped is None) == any(edit.breaks((start, end)) for edit in mutation.edits)
    if mapped:
        assert mutation.text[slice(*mapped)] == mutation.source[start:end]


@seeded
@given(mutations())
def test_locate_finds_each_edits_words(mutation):
    for edit in mutation.edits:
        if edit.to is None:
            assert mutation.text[slice(*mutation.locate(edit))] == edit.text


def laid_out(rng):
    """Unique words; a move that shuffles, recases, drops and adds to some; and swaps wherever they fit."""
    words = [f"w{number}x" for number in range(rng.randint(4, 14))]
    source = " ".join(words)
    spans = [(source.index(word), source.index(word) + len(word)) for word in words]
    cuts = sorted(rng.sample(range(len(words) + 1), rng.randint(3, 5)))
    chunks = [spans[low:high] for low, high in pairwise(cuts)]
    low, high = chunks[0][0][0], chunks[-1][-1][1]
    moved, to = rng.choice([(chunks[0], high), (chunks[-1], low)])
    layout, order = [], []
    for chunk in rng.sample(chunks, len(chunks)):
        (start, first_end), end = chunk[0], chunk[-1][1]
        if chunk is not moved and layout and rng.random() < 0.2:
            continue
        if layout:
            layout.append(Run(low, low, rng.choice([" ", " , "])))
        order += [source[a:b] for a, b in chunk]
        if rng.random() < 0.5:
            layout.append(Run(start, first_end, source[start:first_end].upper()))
            start = first_end
        layout += [Run(start, end)] * (start < end)
    move = Edit(
        "reorder", moved[0][0], moved[-1][1], source[moved[0][0] : moved[-1][1]], to, layout=tuple(layout)
    )
    swaps = [Edit("swap", a, b, f"new-{source[a:b]}") for a, b in spans if rng.random() < 0.4]
    mutation = Mutation(source, (move, *(swap for swap in swaps if not move.clashes(swap))))
    return mutation, move, spans, [*words[: cuts[0]], *order, *words[cuts[-1] :]]


def test_offsets_follow_a_layout_and_the_swaps_inside_it():
    rng, nested = random.Random(0), 0
    for _ in range(500):
        mutation, move, spans, order = laid_out(rng)
        source, text = mutation.source, mutation.text
        assert re.findall(r"w\d+x", text.lower()) == order
        for (start, _), (_, end) in combinations_with_replacement(spans, 2):
            mapped = mutation.map_span(start, end)
            assert (mapped is None) == any(edit.breaks((start, end)) for edit in mutation.edits)
            assert mapped in (
                None,
                (text.find(source[start:end]), text.find(source[start:end]) + end - start),
            )
        for swap in set(mutation.edits) - {move}:
            assert text[slice(*mutation.locate(swap))] == swap.text
            nested += move.carries(swap.start, swap.end)
        assert text[slice(*mutation.locate(move))].lower().replace("new-", "") == move.text
        further = Mutation(f"pad {source}", tuple(edit.shifted(4) for edit in mutation.edits))
        assert further.text == f"pad {text}"
    assert nested > 50


def test_a_moved_sentence_takes_its_swap_along():
    move, swap = Edit("reorder", 10, 18, "Two big.", to=0), Edit("swap", 14, 17, "large")
    mutation = Mutation("One here. Two big. Three.", (move, swap))
    assert str(mutation) == "Two large. One here. Three."
    assert mutation.locate(move) == (0, 10)


@pytest.mark.parametrize(
    "edits", [[Edit("x", 0, 9, "")], [Edit("x", 0, 2, ""), Edit("x", 1, 3, "")], [Edit("x", 1, 2, "b", to=4)]]
)
def test_impossible_edits_are_refused(edits):
    with pytest.raises(ValueError):
        Mutation("abcd", tuple(edits))


def test_a_selection_keeps_to_each_allowance():
    selection = Selection("word " * 20, Budget(swap=0.1, growth=0.4, retractions=0.5))
    assert [selection.add(Edit("swap", at, at + 4, "term")) for at in (0, 5, 10)] == [True, True, False]
    assert not selection.add(Edit("distractor", 20, 20, "a " * 7, form="retraction"))
    assert selection.add(Edit("distractor", 20, 20, "a " * 7))
    assert [selection.add(Edit("insert", 30, 30, "a " * words)) for words in (6, 5)] == [False, True]


@pytest.mark.parametrize(
    "limits", [{"swap": 1.5}, {"growth": -1}, {"reorders": -1}, {"growth": float("nan")}]
)
def test_a_bad_budget_is_refused(limits):
    with pytest.raises(InputError, match="out of range"):
        Budget(**limits)
