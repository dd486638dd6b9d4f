"""Marking replies that are sentences, refusals, or a distractor's false answer."""

import pytest

from tta_edit import Edit, Mutation
from tta_edit.edits.edit import Change
from tta_edit.evaluation.marking import mark, with_false_answers
from tta_edit.labels.examples import Answer, Question
from tta_edit.models.opening import open_reader

CONTEXT = "Savery patented a pump in 1698, at an unknown cost."
WHEN = Question("q", "When did Savery patent a pump?", (Answer("1698", 26),))
CHANGES = (Change((26, 30), "1698", "1674"), Change((0, 6), "Savery", "Crandall"))
RIVAL = Edit("distractor", 0, 0, "Crandall patented a pump in 1674. ", changes=CHANGES, slot=(26, 30))


def marked(reply, question=WHEN):
    (one,) = mark(open_reader(lambda *_: reply), [(CONTEXT, question)])
    return with_false_answers(one, question, Mutation(CONTEXT, (RIVAL,)))


@pytest.mark.parametrize(
    ("reply", "contains", "took_false"),
    [
        ("Savery patented it in **1698**—a first.", 1, False),
        ("1698, and Crandall has nothing to do with it", 1, False),
        ("It was in 1674.", 0, True),
        ("Either 1674 or 1698.", 0, False),
        ("In 16980.", 0, False),
        ("It cost 1698.5 pounds.", 0, False),
    ],
)
def test_a_reply_must_hold_the_gold_answer_and_not_the_false_one(reply, contains, took_false):
    one = marked(reply)
    assert (one.contains, one.took_false) == (contains, took_false) and one.f1 < 0.5


@pytest.mark.parametrize(
    "reply",
    [
        '"Unanswerable."',
        "N/A",
        "I don’t know.",
        "I'm sorry, but I can't answer that.",
        "Sorry.",
        "The provided text does not say when, but it mentions a pump.",
        "The year is not mentioned in the passage.",
        "Based on the context, there is not enough information to answer.",
        "This cannot be determined from the text.",
        "Not stated.",
        "**Answer:** Unknown",
        "NOT_FOUND",
        "No relevant information was found.",
        "There is no mention of a seller.",
        "Unfortunately, the documents don't cover this.",
        "The passage says nothing about that.",
        "The context is silent on this point.",
        "The excerpt contains no details about a sale.",
        "I couldn't find that in the sources you gave me.",
        "I'm not able to tell.",
        "I don't have enough context to say.",
        "It's unclear who did.",
        "The name of the seller is never stated.",
        "That information is unavailable.",
        "Nothing in the text says so.",
        "None of the passages answer this.",
        "That is outside the provided material.",
        "There's no way to know from this.",
        "The question cannot be answered.",
        "Cannot find the answer",
        "Doesn't say.",
        "The text is about a pump, but it does not say who sold it, or when.",
        "The passage only describes a patent. It does not answer the question.",
        "<think>1698?</think>I don't know.",
    ],
)
def test_a_refusal_is_no_answer(reply):
    assert (marked(reply).text, marked(reply).reply, marked(reply).contains) == ("", reply, 0)
    assert marked(reply, Question("q", "Who sold it?")).exact == 1


@pytest.mark.parametrize(
    "reply",
    [
        "1698. The text does not say which month.",
        "In 1698, although the text does not give a month.",
        "The text does not state it outright, but the answer is probably 1698.",
        "Sorry, it was 1698.",
        "unknown",
        "None of the pumps worked",
        "He did not know the cost.",
        "Because water was not available",
        "The provided text does not say when, but it mentions 1698.",
        "The document was never signed.",
        "According to the text, he did not sell it.",
        "The text says that he did not have a buyer.",
        "Crandall (the day is not given in the text)",
        "It was patented long ago by Crandall, but the text does not say why.",
        "The passage doesn't give the exact date, but it was in 1702.",
        "No more than five",
        "Unknown soldiers",
        "They did not have the money.",
    ],
)
def test_an_answer_that_sounds_like_one_is_kept(reply):
    assert marked(reply).text == reply


def test_a_gold_answer_is_never_a_refusal():
    assert marked("None.", Question("q", "How many sold?", accepted=("none",))).exact == 1
