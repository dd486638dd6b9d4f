"""The swaps that the rules offer, before the judge sees them."""

import pytest
from proposing import proposed

from tta_edit import Budget
from tta_edit.adversary.choice import Selection


def swaps(text):
    return proposed(text, ["swap"])


def pairs(text):
    return {(text[edit.start : edit.end].split()[-1], edit.text.split()[-1]) for edit in swaps(text)}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The court granted the motion. Few members voted for the motion in 1990.", "granted motion"),
        ("The Buyer pays the freight. The board declared a dividend.", "freight declared"),
        ("The firm employs 40 people. The picture, painted in oils, hangs in the hall.", "employs picture"),
        ("The north side has the odd numbers. Seals rest on fast ice.", "odd fast"),
        ("Salt is good for preserving food.", "preserving"),
        ("When the client sends a request, it waits. The customer can then retry.", "client customer"),
        ("Employees get 25 days of paid leave. Agency workers get 10.", "Employees workers"),
    ],
)
def test_a_word_with_another_sense_stays(text, kept):
    swapped = {old for old, _ in pairs(f"{text} The mill often closes.")}
    assert "often" in swapped
    assert swapped.isdisjoint(kept.split())


@pytest.mark.parametrize("gap", [" ", "\n\n"])
@pytest.mark.parametrize("other", ["The pictures are new.", "The photograph is new."])
def test_two_things_never_come_to_share_a_name(other, gap):
    text = "The photo hangs in the hall."
    assert ("photo", "picture") in pairs(text)
    assert "picture" not in {new for _, new in pairs(f"{text}{gap}{other}")}


def test_a_thing_that_is_named_twice_keeps_its_name():
    assert ("couch", "sofa") in pairs("The couch is red.")
    assert pairs("The couch is red. The cat sleeps on the couch.") == set()


def test_a_swap_suits_the_register():
    assert ("very", "really") in pairs("My kettle is very old.")
    assert pairs("The bridge is very old.") == set()
    assert ("tried", "attempted") in pairs("The king tried to leave.")
    assert pairs("I tried to leave.") == set()


def test_a_sentence_takes_one_swap():
    text = "The firm often bought land. The mill was almost empty."
    selection = Selection(text, Budget(swap=1))
    assert [selection.add(edit) for edit in swaps(text)] == [True, False, True]
