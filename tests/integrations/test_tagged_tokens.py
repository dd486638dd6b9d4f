from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tta_edit import Edit, InputError
from tta_edit.integrations.alignment import LabelledText
from tta_edit.integrations.tokens import TaggedEditor, join

pytestmark = pytest.mark.usefixtures("open_judge")
NAMES = {
    "Varnholm": "B-LOC",
    "Maren": "B-PER",
    "Tolvik": "I-PER",
    "1851": "B-DATE",
    "Texas": "B-LOC",
    "Thomas": "B-PER",
}


@pytest.fixture(scope="module")
def tokens(paragraph):
    return paragraph.replace(".", " .").split()


def tags_of(tokens):
    return [NAMES.get(token, "O") for token in tokens]


def test_the_example(run_example):
    result = run_example("Tagged tokens")
    assert result["new_tags"] == tags_of(result["new_tokens"])


def test_every_name_has_its_tag_wherever_it_lands(eager, tokens):
    editor = TaggedEditor(eager, seed=0)
    results = [editor(tokens, tags_of(tokens)) for _ in range(30)]
    for new, tags in results:
        assert tags == tags_of(new)
        assert set(NAMES) & set(tokens) <= set(new)
        # Only a sentence's first word may have a new capital.
        assert {token for before, token in pairwise(new) if before != "." and not token.islower()} <= {
            *tokens,
            ",",
        }
    names = [[token for token in new if token in NAMES] for new, _ in results]
    assert any(order != names[0] and sorted(order) == sorted(names[0]) for order in names), "no name moved"
    assert any(set(map(str.lower, tokens)) - set(map(str.lower, new)) for new, _ in results), (
        "nothing was swapped"
    )


def test_a_copied_word_keeps_its_tag(eager, with_alias):
    tokens, editor = with_alias.replace(".", " .").split(), TaggedEditor(eager, kinds=["insert"], seed=0)
    results = [editor(tokens, tags_of(tokens)) for _ in range(10)]
    assert all(tags == tags_of(new) for new, tags in results)
    assert any(new.count("Thomas") == 2 for new, _ in results), "nothing was copied"


def test_numbered_tags_and_a_seed_for_the_call(eager, tokens):
    numbers = {"O": 0, "B-LOC": 1, "B-PER": 2, "I-PER": 3, "B-DATE": 4}
    tags = [numbers[tag] for tag in tags_of(tokens)]
    editor = TaggedEditor(eager, outside=0)
    new, new_tags = editor(tokens, tags, seed=3)
    assert new != tokens
    assert new_tags == [numbers[tag] for tag in tags_of(new)]
    assert editor(tokens, tags, seed=3) == (new, new_tags)
    with pytest.raises(InputError, match="outside="):
        TaggedEditor(eager)(tokens, tags)


def test_a_word_that_is_an_entity_elsewhere_is_not_swapped_in():
    text, spans = join("Farmers buy flour . The label says only purchase .".split())
    swap = Edit("swap", *spans[1], "purchase")
    assert LabelledText(text, spans, [spans[0]]).keeps_labels(swap)
    assert not LabelledText(text, spans, [spans[-2]]).keeps_labels(swap)


def test_a_sentence_may_move_unless_it_would_join_two_entities():
    text, spans = join("Roth sold it . We left Graz".split())
    move = Edit("reorder", spans[4][0], len(text), "We left Graz", to=0)
    assert LabelledText(text, spans, [spans[-1]]).keeps_labels(move)
    assert not LabelledText(text, spans, [spans[0], spans[-1]]).keeps_labels(move)


def test_tags_with_no_outside_leave_the_text_alone(eager, tokens):
    assert TaggedEditor(eager)(tokens, ["X"] * len(tokens)) == (tokens, ["X"] * len(tokens))
    assert TaggedEditor(eager)(tokens, tags_of(tokens), seed=3).tokens != tokens


@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_tagged_run_survives_whole(eager, tokens, data):
    odd = st.sampled_from(["-", "'s", "n't", "(", "New York", "“", "😀", " ", "-DOCSTART-"])
    words = list(tokens)
    for token in data.draw(st.lists(odd, max_size=3)):
        words.insert(data.draw(st.integers(0, len(words))), token)
    start = data.draw(st.integers(0, len(words) - 1))
    run = words[start : start + data.draw(st.integers(1, 9))]
    tags = ["O"] * start + [f"I-{n}" for n in range(len(run))] + ["O"] * (len(words) - start - len(run))
    new, new_tags = TaggedEditor(eager)(words, tags, data.draw(st.integers(0, 99)))
    assert len(new) == len(new_tags) >= len(words)
    firsts = [index for index, tag in enumerate(new_tags) if tag == "I-0"]
    assert firsts
    assert all(new[first : first + len(run)] == run for first in firsts)
    assert sum(tag != "O" for tag in new_tags) == len(firsts) * len(run)


def test_tokens_are_joined_as_they_are_written():
    spaced = "Ann 's well - known mill ( 1851 ) did n't cost $ 5 ."
    assert join(spaced.split())[0] == "Ann's well-known mill (1851) didn't cost $5."


def test_bad_input_is_refused(eager):
    assert TaggedEditor(eager)([], []) == ([], [])
    with pytest.raises(InputError, match="as many tokens"):
        TaggedEditor(eager)(["a", "b"], ["O"])
    with pytest.raises(InputError, match="token 2"):
        TaggedEditor(eager)(["a", float("nan")], ["O", "O"])
    with pytest.raises(InputError, match="distractor"):
        TaggedEditor(eager, kinds=["distractor"])
