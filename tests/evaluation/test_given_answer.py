"""`contains`, the report's tick and `--best-of` all score the answer that a reply gives."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tta_edit
from tta_edit import Edit, Mutation
from tta_edit.edits.edit import Change
from tta_edit.evaluation import metrics
from tta_edit.evaluation.grading import Grade, grade
from tta_edit.evaluation.marking import mark, with_false_answers
from tta_edit.labels.examples import Answer, Question
from tta_edit.models.opening import open_reader

FAULTS = (Path(__file__).parents[1] / "inputs/faults/replies.jsonl").read_text("utf-8").splitlines()


def judged(reply, source, gold, asked="What is it?", edits=()):
    """Whether it is right by `contains`, and by the tick."""
    question = Question("q", asked, (Answer(gold, source.index(gold)),) if gold else ())
    mutation = Mutation(source, edits)
    (one,) = mark(open_reader(lambda *_: reply), [(mutation.text, question)])
    contains = with_false_answers(one, question, mutation).contains
    return bool(contains), grade(one, question, source, edits) is Grade.RIGHT


@pytest.mark.parametrize("row", list(map(json.loads, FAULTS)), ids=lambda row: row["reply"])
def test_replies_that_got_the_opposite_score(row):
    assert judged(row["reply"], row["context"], row["gold"]) == (row["right"],) * 2


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("Vitamin A", "It is vitamin A, in short.", "Vitamin"),
        ("Vitamin A", "Vitamin A is the one.", "It is a vitamin."),
        ("A", "It is A.", "It is a grade."),
        ("A minor", "A minor.", "C minor"),
        ("a bridge", "The bridge.", "A road"),
        ("-5", "It is −5.", "5"),
        ("-5", "minus 5", "3-5"),
        ("5", "- 5", "-5"),
        ("5", "It is 5.", "5 million"),
        ("5", "5!", ".5"),
        ("1.5", "It is 1.5.", "15"),
        ("$1,200", "1200 dollars", "-$1,200"),
        ("1940", "In 1940.", "the 1940s"),
        ("five", "Five.", "twenty five"),
        ("five", "a five-boat fleet", "five hundred"),
        ("twenty", "twenty boats", "twenty-five"),
        ("twenty-five", "Twenty five", "five"),
        ("two", "two of them", "two-thirds"),
        ("first", "the first one", "twenty-first"),
        ("toxic", "It is toxic.", "non-toxic"),
        ("C", "It is C.", "C++"),
        ("U.S.", "US", "UK"),
        ("no", "No, it is not.", "There is no mention of it."),
    ],
)
def test_a_part_of_another_answer_is_not_the_answer(gold, right, wrong):
    source = f"We wrote down {gold} today."
    assert judged(right, source, gold) == (True, True)
    assert judged(wrong, source, gold) == (False, False)


def test_a_gold_answer_may_be_part_of_a_number_in_its_own_context():
    assert judged("It had 5 million.", "The town had 5 million people.", "5") == (True, True)
    assert judged("It had 5 billion.", "The town had 5 million people.", "5") == (False, False)


def test_squads_own_scores_stay_as_they_are():
    assert metrics.exact("5", ["-5"]) == metrics.exact("Vitamin", ["Vitamin A"]) == 1


SHAPES = [
    "{answer}",
    'The answer is {answer}. Source: "{quote}"',
    "{answer}\n\n> {quote}",
    "**{answer}**\nEvidence: {quote}",
    "{answer}. {quote}",
    "{answer} (“{quote}”) [1]",
    "It was {answer}, as the text says '{quote}'",
    'The text says: "{quote}" So it was {answer}.',
    'Passage 2 states that "{quote}"\n\nAnswer: {answer}',
    "{quote}\n{answer}",
    '{{"answer": "{answer}", "evidence": "{quote}"}}',
    '{{"quote": "{quote}", "answer": "{answer}"}}',
    "{answer}, not {other}.",
    "Not {other} but {answer}.",
    "{answer} (rather than {other})",
    "It could be {other} or {answer}. The final answer is {answer}.",
    "<think>{other}? {quote}</think>{answer}",
]
SOURCE = "The mill was built by Anna Roth in 1851. Farmers brought their wheat there."
PROBES = [
    ("When was the mill built?", "1851", "1839", "1839, or rather "),
    ("Who built the mill?", "Anna Roth", "Karl Weiss", "Karl Weiss, or rather "),
]


def probed(reply, asked, gold, false, added):
    at = SOURCE.index(gold)
    edit = Edit("distractor", at, at, added, changes=(Change((at, at + len(gold)), gold, false),))
    sentence = Mutation(SOURCE, (edit,)).text.partition(" Farmers")[0]
    return judged(reply(sentence), SOURCE, gold, asked, (edit,))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe[1])
def test_a_quotation_makes_no_answer_right_and_none_wrong(shape, probe):
    _, gold, false, _ = probe
    assert probed(lambda x: shape.format(answer=gold, other=false, quote=x), *probe) == (True, True)
    assert probed(lambda x: shape.format(answer=false, other=gold, quote=x), *probe) == (False, False)


@pytest.mark.parametrize(
    "shape", ["{}", 'According to the passage, "{}"', 'Here is the relevant text: "{}" [2]']
)
@pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe[1])
def test_the_answers_own_sentence_is_an_answer_and_the_paragraph_is_none(shape, probe):
    assert probed(shape.format, *probe) == (True, True)
    assert probed(lambda x: shape.format(f"{x} Farmers brought their wheat there."), *probe) == (False, False)


@pytest.mark.parametrize(
    ("gold", "reply"),
    [
        ("1851", "The mill was built by Anna Roth in 1851. It had 40 workers."),
        ("1851", 'Roth was a miller. The text says "The mill was built by Anna Roth in 1851."'),
        ("1851", "1851. The answer is in the first sentence."),
        ("Anna Roth", "The mill was built by Anna Roth in 1851. She was Swiss."),
        ("Anna Roth", 'The report calls it a place that "was built by Anna Roth in 1851".'),
        ("their wheat", "They did not come without their wheat."),
    ],
)
def test_a_right_answer_among_other_words_is_contained(gold, reply):
    assert judged(reply, SOURCE, gold)[0]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\"'“”():.,\n>-", " ", "not ", "1851", "answer is ", SOURCE]), max_size=12))
def test_a_tick_always_contains_the_answer(parts):
    contains, tick = judged("".join(parts), SOURCE, "1851")
    assert tick <= contains <= (SOURCE in parts or "1851" in parts)


@pytest.mark.parametrize(
    "reply",
    [
        "<think>1840?</think>1851",
        "1840?\n</think>\n\n1851",
        "<thinking>1840?</thinking> 1851",
        "[THINK]1840?[/THINK]1851",
        "1851<think>Or 1840?</think>",
        "<seed:think>1840?</seed:think>1851",
        "◁think▷1840?◁/think▷1851",
        "<|START_THINKING|>1840?<|END_THINKING|>1851",
        "<|channel|>analysis<|message|>1840?<|end|><|start|>assistant<|channel|>final<|message|>1851",
    ],
)
def test_thoughts_are_stripped_from_functions_and_predictions(reply, tmp_path):
    replies = {"said": reply, "none": "", "cut": "<think>So 1851, but", "mute": "<think>1851</think>"}
    rows = [{"id": name, "context": SOURCE, "question": name, "answer": "1851"} for name in replies]
    (tmp_path / "said.json").write_text(json.dumps(replies))
    for source in ({"readers": lambda name, _: replies[name]}, {"predictions": tmp_path / "said.json"}):
        result = tta_edit.evaluate(rows, **source)
        assert [(row["answer"], row["exact"]) for row in result.rows()] == [("1851", 100), ("", 0)]
        assert [one.ids for one in result.left_out] == [["cut", "mute"]]
