import pickle
import random
import re
from dataclasses import replace

import pytest

from tta_edit import Mutation
from tta_edit.adversary.statements import LEAST_ODDS, statement_odds
from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import parser, passages
from tta_edit.english.lexicon import words_pattern
from tta_edit.kinds.distractor.addsent import AddSent, addsent_edits
from tta_edit.kinds.distractor.addsent.questions import read_question
from tta_edit.kinds.distractor.addsent.statement import state
from tta_edit.labels.examples import Answer, Question
from tta_edit.training.starting import SAMPLE

MILL = "Maria Keller founded the Ashford mill in 1937. It made paper. Floods closed the mill in 1962."
WHEN = "When did Maria Keller found the Ashford mill?"


def asking(text, answer=None, context=MILL):
    return Question("q", text, (Answer(answer, context.index(answer)),) if answer else ())


def offered(text, answer=None, context=MILL, seed=0, avoided=()):
    passage = next(passages(context, words_pattern(avoided)))
    return addsent_edits(passage, asking(text, answer, context), random.Random(seed))


@pytest.mark.parametrize(
    ("question", "answer", "statement"),
    [
        ("Who built the mill?", "Ann Lee", "Ann Lee built the mill."),
        ("When did the mill open?", "1850", "The mill opened in 1850."),
        ("The mill opened when?", "1850", "The mill opened in 1850."),
        ("In what year was the mill sold?", "1850", "The mill was sold in 1850."),
        ("What is the capital of Peru?", "Lyon", "The capital of Peru is Lyon."),
        ("How many wheels does the mill have?", "43", "The mill has 43 wheels."),
        ("How long did it take to build the mill?", "two years", "It took two years to build the mill."),
        ("Who did the king sell the mill to?", "Ann Lee", "The king sold the mill to Ann Lee."),
        ("The mill was sold to whom?", "Ann Lee", "The mill was sold to Ann Lee."),
        ("What is the mill a part of?", "trade", "The mill is a part of trade."),
        ("What did the king send to guard the mill?", "troops", "The king sent troops to guard the mill."),
        ("Whose mill burned down?", "Ann Lee", "Ann Lee's mill burned down."),
        ("When the war ended, who sold it?", "Ann Lee", "When the war ended, Ann Lee sold it."),
    ],
)
def test_questions_become_statements(question, answer, statement):
    words = parser()(f"They mentioned {answer}.")[2:-1]
    assert state(read_question(question), [], words).text == statement


def test_an_edit_names_the_answer_and_its_sentence_and_parts_no_pronoun_from_its_noun():
    edits = [edit for seed in range(20) for edit in offered(WHEN, "1937", seed=seed)]
    assert {edit.start for edit in edits} == {0, MILL.index("Floods"), len(MILL)}
    for edit in edits:
        assert (MILL[slice(*edit.slot)], edit.origin) == ("1937", (0, MILL.index(" It")))
        assert not any(word in edit.text for word in ("1937", "Keller", "Ashford"))
        assert pickle.loads(pickle.dumps(edit)).features == edit.features
        assert statement_odds(edit) >= LEAST_ODDS


def test_an_unanswerable_question_gets_a_sentence_about_something_else():
    edit = offered("When did Maria Keller sell the Ashford mill?")[0]
    assert " sold the " in edit.text and "Keller" not in edit.text and "Ashford" not in edit.text
    assert MILL[slice(*edit.slot)] == "1937"


@pytest.mark.parametrize(
    ("question", "pattern"),
    [
        ("Why was Ashford founded?", r"\w+ was founded because of the [A-Z]\w+ [a-z]+\."),
        ("What does Ashford depend on?", r"\w+ depends on the [A-Z]\w+ [a-z]+\."),
        ("What was the population of Ashford?", r"The population of \w+ was \d+\."),
        ("When was the Hall of Fame founded?", r"The Hall of (?!Fame).+ was founded in \d+\."),
        ("How many French ships sank?", r"\d+ (?!French)[A-Z]\w+ ships sank\."),
        ("When was the steam engine sold?", r"The [A-Z]\w+ engine was sold in \d+\."),
    ],
)
def test_made_up_words_serve_where_the_text_has_none(question, pattern):
    assert any(re.fullmatch(pattern, edit.text.strip()) for edit in offered(question))


def test_only_the_subject_gets_a_made_up_name():
    def is_renamed(question):
        return any(re.search(r"[a-z] [A-Z]\w+ engine", edit.text) for edit in offered(question))

    assert is_renamed("When was the steam engine sold?") and not is_renamed("Who sold the steam engine?")


@pytest.mark.parametrize(
    "question", ["Who made it before 1950?", "Besides Ashford, who made it?", "How was Ashford founded?"]
)
def test_a_bound_an_aside_or_a_manner_gets_no_sentence(question):
    assert offered("Who made it in 1950?") and not offered(question)


def test_the_guard_holds_it_to_the_usual_rules_for_another_question():
    edit = offered(WHEN, "1937")[0]
    assert AddSent().objection(edit, asking(WHEN, "1937"), MILL) is None
    assert AddSent().objection(edit, asking("Who besides Maria Keller founded a mill?"), MILL)
    unchanged = replace(edit, text="Maria Keller founded the Ashford mill in 1920.")
    assert AddSent().objection(unchanged, asking(WHEN, "1937"), MILL)


def test_avoided_words_are_spared():
    assert offered(WHEN, "1937", avoided=("flood",)) and not offered(WHEN, "1937", avoided=("mills",))


def test_a_review_gets_a_sentence_about_another_product():
    review = "I love my new toaster. It has four slots."
    edit = offered("How many slots does the product have?", "four", review)[0]
    assert edit.text.strip().endswith(" slots.") and "product" not in edit.text and "four" not in edit.text


def test_on_real_questions_answers_survive_and_the_head_keeps_some_and_not_all():
    odds = []
    for paragraph in load_paragraphs(SAMPLE)[:12]:
        passage = next(passages(paragraph.context))
        for question in paragraph.questions:
            edits = addsent_edits(passage, question, random.Random(0))
            assert len(edits) <= 6 and edits == addsent_edits(passage, question, random.Random(0))
            for edit in edits:
                mutation = Mutation(passage.text, (edit,))
                assert all(mutation.map_span(*answer.span) for answer in question.answers)
                odds.append(statement_odds(edit))
    assert min(odds) < LEAST_ODDS < max(odds)


def test_a_sort_of_what_the_question_names_does_not_take_its_place():
    context = "The state is split at the crest of the Tehachapis. Two clubs divide it otherwise."

    def said(noun):
        question = f"Which mountain range influenced the split of the {noun}?"
        return " ".join(e.text for seed in range(8) for e in offered(question, "Tehachapis", context, seed))

    assert "districts" not in said("regions")
    assert "mountain range influenced" in said("regions")
