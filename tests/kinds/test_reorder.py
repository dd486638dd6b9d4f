"""The moves that the rules offer, and those that a question loses."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import tta_edit
from tta_edit import Mutation
from tta_edit.cli.edit import diff
from tta_edit.guard import objection
from tta_edit.integrations.alignment import LabelledText
from tta_edit.integrations.tokens import join
from tta_edit.kinds.proposals import propose
from tta_edit.kinds.reorder import Reorder
from tta_edit.labels import objections
from tta_edit.labels.examples import Answer, Question
from tta_edit.training.probes import excerpts

TOWN = "Lindau is a town in Germany. Lindau Harbour has a lighthouse."
CLOCKS = "Huber makes clocks."
FAULTS = {
    "also": ("sentence", f"Lindau has a port. Bregenz also has a port. {CLOCKS}"),
    "contrary": ("sentence", f"Bregenz is poor. On the contrary, Lindau has banks. {CLOCKS}"),
    "count": ("sentence", f"There are two inns in Lindau. Hotel Adler has a garden. {CLOCKS}"),
    "new case": ("sentence", f"Doctors test for gout. A blood sample shows the acid. {CLOCKS}"),
    "argument": ("sentence", f"{TOWN} However, Bregenz has a port. {CLOCKS}"),
    "comparison": ("sentence", f"Lindau is warm. Bregenz is even warmer. {CLOCKS}"),
    "scene": ("pair", "I have big hands and the grips are comfortable."),
    "last subject": ("pair", "The handles are soft and the blades are thin. They stay sharp."),
    "setting": ("sentence", f"{TOWN} In Austria, Huber makes clocks."),
    "story": ("sentence", f"{TOWN} Huber founded a school."),
    "it written out": ("sentence", f"The museum is popular. It has a cafe. {CLOCKS}"),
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
    "spreading adjective": ("list", "The palace has domes and huge arches."),
    "shared adjective": ("list", "The island has rare birds and tall plants."),
    "doings": ("list", "Drinking and driving is illegal."),
    "of": ("list", "It is a matter of frequency of use and prestige."),
    "title": ("list", "She wrote a book titled Rome, Paris and London."),
    "route": ("list", "The army moved southwards and took Verona, Bologna and Florence."),
}


def moves(text):
    return [edit for proposal in propose(text, ["reorder"]) for edit in proposal.edits]


def outcomes(text, form=None):
    return {Mutation(text, (edit,)).text for edit in moves(text) if form in (None, edit.form)}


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
            "Although the pan is heavy, it heats evenly.",
            "The pan heats evenly, although it is heavy.",
        ),
        (
            "phrase",
            "In 1990, the council hired the man who built the mill.",
            "The council, in 1990, hired the man who built the mill.",
        ),
        (
            "phrase",
            "Under the treaty, the king kept the islands.",
            "The king, under the treaty, kept the islands.",
        ),
        (
            "phrase",
            "According to the census, it has nine schools.",
            "It has nine schools, according to the census.",
        ),
        ("phrase", "For the price, it is a good pan.", "It is a good pan for the price."),
        ("phrase", "i bought this kettle last week", "last week, i bought this kettle"),
        (
            "clause",
            "To save money, the council agreed to close the mill.",
            "The council, to save money, agreed to close the mill.",
        ),
        (
            "clause",
            "Facing heavy losses, the army withdrew from the valley.",
            "The army, facing heavy losses, withdrew from the valley.",
        ),
        (
            "clause",
            "Having tried many kettles, I chose a steel one.",
            "I chose a steel one, having tried many kettles.",
        ),
        (
            "clause",
            "If it rains, we take the bus that stops outside.",
            "We take the bus that stops outside if it rains.",
        ),
        (
            "clause",
            "We stayed home because the roads were icy, but Ada drove to work.",
            "Because the roads were icy, we stayed home, but Ada drove to work.",
        ),
        (
            "clause",
            "If you need a small pan, I recommend this one.",
            "I recommend this one if you need a small pan.",
        ),
        ("adverb", "However, the mill closed in winter.", "The mill, however, closed in winter."),
        ("adverb", "The mill, however, closed in winter.", "However, the mill closed in winter."),
        ("adverb", "Unfortunately, it is too small.", "It is, unfortunately, too small."),
        ("adverb", "Unfortunately, it leaks a little.", "It leaks a little, unfortunately."),
        ("adverb", "Sometimes I use the lid.", "I sometimes use the lid."),
        ("adverb", "I sometimes use the lid.", "Sometimes, I use the lid."),
        (
            "pair",
            "The room was clean and the staff were kind.",
            "The staff were kind and the room was clean.",
        ),
        ("list", "Farmers grow wheat and barley.", "Farmers grow barley and wheat."),
        ("list", "Buses and taxis serve the airport.", "Taxis and buses serve the airport."),
        ("list", "The staff are very helpful and friendly.", "The staff are very friendly and helpful."),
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
        "They postponed the match until Sunday.",
        "He did not leave because he was angry.",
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
    assert outcomes(text) == set()


@pytest.mark.parametrize(
    ("form", "text"),
    [pytest.param(*case, id=fault) for fault, case in FAULTS.items()],
)
def test_this_fault_is_not_offered(form, text):
    assert outcomes(text, form) == set()


def test_a_subject_stays_after_the_sentence_that_brought_it_in():
    chain = f"{CLOCKS} Wooden clocks sell well."
    found = outcomes(f"Lindau is a town. Keller keeps bees. {chain}", "sentence")
    assert found == {f"Lindau is a town. {chain} Keller keeps bees."}


def test_a_connective_keeps_its_sentence_in_place():
    assert outcomes(f"{TOWN} However, Huber makes clocks.", "sentence") == set()


def test_a_pronoun_keeps_the_sentence_before_it():
    expected = (
        "Lindau is a town in Germany. Huber makes clocks. They are costly. Lindau Harbour has a lighthouse."
    )
    assert outcomes(f"{TOWN} Huber makes clocks. They are costly.") == {expected}


def test_a_pronoun_that_leaves_its_noun_is_written_out():
    text = "Maren Tolvik is a painter. She owns a boat. Huber makes clocks."
    (move,) = moves(text)
    expected = "Maren Tolvik is a painter. Huber makes clocks. Maren Tolvik owns a boat."
    assert (Mutation(text, (move,)).text, move.groups) == (expected, ("order 1", "order 2"))
    asked = Question("q", "Who is a painter?", (Answer("Maren Tolvik", 0),))
    assert objection(move, asked, text) == objections.REPEATS_ANSWER
    assert objection(move, Question("q", "What does Tolvik sell?"), text) == objections.GIVES_ANSWER
    assert not moves(text.replace("a painter", "a friend of Ada Brandt"))


def test_a_question_about_order_loses_the_moves_on_its_grounds():
    text = "Farmers grow wheat and barley. The council built a harbor in 1851."
    crops, harbor = moves(text)
    wheat = (Answer("wheat", text.index("wheat")),)
    assert objection(crops, Question("q", "Which crop is listed first?", wheat), text)
    plain = Question("q", "What do farmers grow with barley?", wheat)
    assert objection(crops, plain, text) is None
    assert [Reorder().bears_on(move, plain, text) for move in (crops, harbor)] == [True, False]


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
        assert move.form == "sentence" and move.new_words(text) or words(new) == words(text)
    assert len(forms) >= 3
