"""The moves that the rules offer, and those that a question loses."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from proposing import proposed

import tta_edit
from tta_edit import Edit, Mutation
from tta_edit.cli.edit import diff
from tta_edit.integrations.alignment import LabelledText
from tta_edit.integrations.tokens import join
from tta_edit.kinds.registry import GUARD
from tta_edit.kinds.reorder import Reorder
from tta_edit.labels.examples import Answer, Question
from tta_edit.training.trials import excerpts

TOWN = "Lindau is a town in Germany. Lindau Harbour has a lighthouse."
CLOCKS = "Huber makes clocks."
CONTROL = f"{TOWN} {CLOCKS} Keller keeps bees. If it rains, we cancel. We built a dam in 1851."
FAULTS = {
    "also": ("sentence", f"{TOWN} Bregenz also has a lighthouse."),
    "contrary": ("sentence", f"Bregenz is poor. On the contrary, Lindau has banks. {CLOCKS}"),
    "setting": ("sentence", f"{TOWN} In Austria, Huber makes clocks."),
    "argument": ("sentence", f"{TOWN} However, Bregenz has a port."),
    "story": ("sentence", "Lindau is a town. Keller built a mill. Huber founded a school."),
    "afterthought": (
        "clause",
        "The flood killed ninety people, although the number could be as high as 200.",
    ),
    "only": ("clause", "The motor only fails when we use heavy cream."),
    "explained date": ("clause", "The rains start in June when the winds turn."),
    "reported condition": ("clause", "The planners expected losses if the war started."),
    "false after": ("clause", "The king lost support after the harvest failed."),
    "aside in main": ("clause", "The mill, a small building, closed because the river dried up."),
    "conceding while": ("clause", "While the generals hold power, the army has made reforms."),
    "taken up": ("clause", "Although Charles owned the land, Otto took the tax. The latter grew rich."),
    "dangling": ("clause", "After earning a million, the forecasts were raised."),
    "glued": ("clause", "The pump fails after a whileEvery cup tastes good."),
    "wedged clause": ("clause", "When the army left, Huber hired the man who built the mill."),
    "wedged after a thing": ("clause", "Satisfied with the sound, the demo was used in the film."),
    "wedged description": ("phrase", "With a loan, the king hired the man who built the mill."),
    "wedged after news": ("phrase", "In 1990, a farmer hired the man who built the mill."),
    "wedged without comma": ("phrase", "In 1990 the king hired the man who built the mill."),
}


def moves(text):
    return proposed(text, ["reorder"])


def outcomes(text, form=None):
    return {Mutation(text, (edit,)).text for edit in moves(text) if form in (None, edit.form)}


def assert_only_the_control_moves(text, form=None):
    """The control is a paragraph of its own, in front of the text, with a move of each form."""
    found = [edit for edit in moves(f"{CONTROL}\n\n{text}") if form in (None, edit.form)]
    assert found and all(edit.start < len(CONTROL) for edit in found)


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("phrase", "In 1851, the council built a harbor.", "The council built a harbor in 1851."),
        ("phrase", "The council built a harbor in 1851.", "In 1851, the council built a harbor."),
        ("phrase", "Germany won the cup in 1990.", "In 1990, Germany won the cup."),
        ("phrase", "I bought this kettle last week!", "Last week, I bought this kettle!"),
        ("phrase", "In 1990, she said that the mill had shut.", "She said in 1990 that the mill had shut."),
        ("clause", "If it rains, we cancel.", "We cancel if it rains."),
        (
            "clause",
            "We stayed home because the roads were icy.",
            "Because the roads were icy, we stayed home.",
        ),
        (
            "clause",
            "Although the pan is heavy, we like the handle.",
            "We like the handle, although the pan is heavy.",
        ),
        ("phrase", "i bought this kettle last week", "last week, i bought this kettle"),
        ("adverb", "However, the mill closed in winter.", "The mill, however, closed in winter."),
        ("adverb", "The mill, however, closed in winter.", "However, the mill closed in winter."),
        ("adverb", "Unfortunately, it is too small.", "It is, unfortunately, too small."),
        ("adverb", "Sometimes I use the lid.", "I sometimes use the lid."),
        ("adverb", "I sometimes use the lid.", "Sometimes, I use the lid."),
        (
            "sentence",
            f"{TOWN} Huber makes clocks.",
            "Lindau is a town in Germany. Huber makes clocks. Lindau Harbour has a lighthouse.",
        ),
    ],
)
def test_each_form_writes_this(form, text, expected):
    assert outcomes(text, form) == {expected}


@pytest.mark.parametrize(
    "text",
    [
        "The council did not build a harbor in 1851.",
        "In 1990, she wrote a book about the war.",
        "In 1990, she met the man who built the mill.",
        "She married in 1990 and moved away.",
        "She lives in Paris.",
        "Sales rose in 2019 and fell in 2020.",
        "In 2019, sales rose and then fell in 2020.",
        "The company raised $30 million in October and repaid its debt in December.",
        "The council built a harbor in 1851, making the town rich.",
        "We stayed home because the roads were icy, but Ada drove to work.",
        "In 1990, the council hired the man who built the mill.",
        "Now this should work.",
        "The date is written as day, month and year.",
        "The wires are brown, blue and green. They are live, neutral and earth.",
        "The room was clean and the staff were kind.",
        "They postponed the match until Sunday.",
        "He did not leave because he was angry.",
        "Although the pan is heavy, it heats evenly.",
        "When the dog saw the cat, it ran away.",
        "I wonder if the shop is open.",
        "She opened the door and the cat ran out.",
        "The soup was cold and I was cross.",
        "France and Spain won gold and silver respectively.",
        "They sell old books and maps.",
        "They run road and rail links.",
        "We ate fish and chips.",
        "She runs the Ministry of Health and Welfare.",
        "The largest cities are Berlin, Hamburg and Munich.",
        'He said "farmers grow wheat and barley" to us.',
        "In 1851,\nthe council built a harbor.",
        "Sometimes I do not use the lid.",
        "The theory is generally accepted by experts.",
        "As for the lid, the handle is loose.",
        "In Spain, the towns have walls that face the sea.",
        f"{TOWN} The lighthouse is white.",
        "Lindau is a town. Huber built a mill. Keller burned a barn.",
    ],
)
def test_nothing_moves(text):
    assert_only_the_control_moves(text)


@pytest.mark.parametrize(
    ("form", "text"),
    [pytest.param(*case, id=fault) for fault, case in FAULTS.items()],
)
def test_this_fault_is_not_offered(form, text):
    assert_only_the_control_moves(text, form)


@pytest.mark.parametrize(
    "text",
    [
        f"{TOWN} However, Huber makes clocks.",
        f"{TOWN} {CLOCKS} They are costly.",
        f"{TOWN}\n{CLOCKS}",
        f"Lindau Harbour has a lighthouse. {CLOCKS}",
        f"Maren Tolvik is a painter. She owns a boat. {CLOCKS}",
    ],
    ids=["connective", "pronoun after", "line break", "first sentence", "pronoun within"],
)
def test_a_sentence_that_needs_its_place_keeps_it(text):
    assert outcomes(f"{TOWN} {CLOCKS} Keller keeps bees.", "sentence")
    assert outcomes(text, "sentence") == set()


def test_two_sentences_about_one_pronoun_can_trade_places():
    found = outcomes("Maren Tolvik is a painter. She owns a boat. She keeps bees.", "sentence")
    assert found == {"Maren Tolvik is a painter. She keeps bees. She owns a boat."}


def test_a_question_about_order_loses_the_moves_on_its_grounds():
    text = "In 1850, farmers sold wheat. The council built a harbor in 1851."
    crops, harbor = moves(text)
    wheat = (Answer("wheat", text.index("wheat")),)
    assert GUARD.objection(crops, Question("q", "Which crop is mentioned first?", wheat), text)
    plain = Question("q", "What did farmers sell?", wheat)
    assert GUARD.objection(crops, plain, text) is None
    assert [Reorder().bears_on(move, plain, text) for move in (crops, harbor)] == [True, False]


def test_a_stored_move_of_a_form_that_is_gone_still_applies():
    text, layout = "Farmers grow wheat and barley.", [[23, 29, None], [18, 23, None], [13, 18, None]]
    stored = {"kind": "reorder", "start": 13, "end": 18, "text": "wheat", "to": 29, "form": "list"}
    move = Edit.from_dict(stored | {"layout": layout})
    assert Mutation(text, (move,)).text == "Farmers grow barley and wheat."


def test_a_layout_reaches_probes_diffs_and_token_labels():
    text, tokens = join("It rained . The council built a harbor in 1851 .".split())
    (move,) = moves(text)
    mutation = Mutation(text, (move,))
    asked = Question("q", "When?", (Answer("1851", text.index("1851")),))
    _, probe = excerpts(move, asked, text, (text.index("The"), len(text)))
    assert probe[1:3] == ("In 1851, the council built a harbor.", ((3, 7),))
    assert diff(mutation).plain == mutation.text
    followed = LabelledText(text, tokens, []).follow(mutation)
    assert [token.source for token in followed] == [0, 1, 2, 8, 9, None, 3, 4, 5, 6, 7, 10]


def test_a_move_brings_no_two_labelled_spans_together():
    text = "20 years ago, the council hired Tolvik."
    (move,) = moves(text)
    spans = [match.span() for match in re.finditer(r"\w+|\S", text)]
    assert LabelledText(text, spans, [(3, 8), (32, 38)]).keeps_labels(move)
    assert not LabelledText(text, spans, [(0, 12), (32, 38)]).keeps_labels(move)


def test_moves_keep_every_word_of_the_sample():
    def words(text):
        return Counter(re.findall(r"[^\s,]+", re.sub(r"[.,;!)(]", " ", text.lower())))

    sample = json.loads(next(Path(tta_edit.__file__).parent.glob("*/sample.json")).read_text())
    texts = [paragraph["context"] for article in sample["data"] for paragraph in article["paragraphs"]]
    forms = set()
    for text, move in ((one, edit) for one in texts for edit in moves(one)):
        new = Mutation(text, (move,)).text
        forms.add(move.form)
        assert new != text and not re.search(r"  | ,|,,|,\.", move.rewritten(text))
        assert words(new) == words(text)
    assert len(forms) >= 3
