"""Texts on which augmenters commonly go wrong. What holds for every candidate holds for every seed."""

import json
import re
from pathlib import Path

import pytest
from nltk.corpus import wordnet
from proposing import gated

from recipes.teacher.widen import neighbours
from tta_edit import Mutation, Mutator
from tta_edit.english import lexicon
from tta_edit.kinds.registry import BUILT_IN_KINDS

pytestmark = pytest.mark.usefixtures("open_judge")

LINES = (Path(__file__).parents[1] / "inputs/texts.jsonl").read_text("utf-8").splitlines()
ROWS = [json.loads(line) for line in LINES]


def text_starting(start):
    return next(row["text"] for row in ROWS if row["text"].startswith(start))


def outcomes(text, kind=None):
    return {Mutation(text, (edit,)).text for edit in gated(text) if kind in (None, edit.kind)}


@pytest.mark.parametrize("row", ROWS, ids=[row["right"][:40] for row in ROWS])
def test_protected_spans_and_all_but_letters_survive(row):
    text, spans = row["text"], [tuple(span) for span in row["protect"]]
    for mutation in Mutator(kinds=BUILT_IN_KINDS, temperature=100, keep_bias=-30).variants(
        text, 40, 0, spans
    ):
        for start, end in spans:
            assert mutation.text[slice(*mutation.map_span(start, end))] == text[start:end]
        for edit in mutation.edits:
            assert edit.to is not None or re.fullmatch(r"[A-Za-z ]*", text[edit.start : edit.end])
        assert re.findall(r"[\t\r\n]", mutation.text) == re.findall(r"[\t\r\n]", text)
        assert mutation.text.startswith("  ") == text.startswith("  ")


@pytest.mark.parametrize(
    "text", ["", " \n", "zzq zzq zzq", text_starting("Die alte"), text_starting("Unplug")]
)
def test_there_is_nothing_to_edit(mutator, text):
    assert mutator.candidates("The firm bought a large factory in 1990.")
    assert mutator.candidates(text) == []
    mutation = mutator.edit(text)
    assert (mutation.text, mutation.edits) == (text, ())


@pytest.mark.parametrize(
    ("start", "kept"),
    [
        ("The U.S.", ["U.S.", "$1,200.50", "(net)", "i.e. 12%"]),
        ("Łódź", ["Łódź", "didn’t", "city’s", "“big”", "wasn't"]),
        ("Web servers", ["Web servers", "prime numbers"]),
        ("The team set", ["set out", "gave up", "river bank"]),
        ("The New York", ["New York Stock Exchange", "Great Western Railway"]),
        ("Ada Brandt", ["sold it", " Later, it burned"]),
        ("The mayor", ['"We will rebuild. We start on Monday."']),
        ("See https", ["https://example.org/big-house?size=large", "help@example.org"]),
    ],
)
def test_no_candidate_breaks_these(start, kept):
    text = text_starting(start)
    # A correction puts a false word in a true one's place on purpose.
    for outcome in {Mutation(text, (edit,)).text for edit in gated(text) if edit.form != "correction"} | {
        text
    }:
        assert [words for words in kept if words not in outcome and words.capitalize() not in outcome] == []


def captures(edit):
    """Whether an addition sets down a new "she" or "it", other than in brackets or denied in place.

    An aside's "it", as in "it may be noted", stands for nothing.
    """
    if edit.is_probe and not edit.is_addition:
        # It may name the pronoun's own noun, or stand out of the way.
        return not ("(" in edit.added or edit.to <= edit.start or edit.text in ("Ada Brandt", "1851", "1870"))
    in_place = (
        edit.form in ("retraction", "aside") or "place=in" in edit.features or edit.text.startswith(" (")
    )
    only_dates = edit.changes and all(change.new.isdigit() for change in edit.changes)
    return not (in_place or only_dates)


def test_nothing_comes_between_a_pronoun_and_its_noun():
    text = text_starting("Ada Brandt")
    for edit in gated(text):
        if edit.kind == "reorder":
            assert "." not in text[slice(*edit.reach)]
            continue
        assert edit.kind == "swap" or not 0 < edit.start <= text.index("Later") or not captures(edit)


def test_swaps_keep_tense_number_degree_article_and_case():
    bought = outcomes(text_starting("She bought"), "swap")
    assert any("She purchased two" in text for text in bought | outcomes("She bought two houses."))
    assert any("the largest purchase" in text for text in bought)
    assert not any(re.search(r"She purchase |buyed|two house |the large ", text) for text in bought)
    assert "He made a mistake in a big test." in outcomes(text_starting("He made"))
    assert "He made an error today." in outcomes("He made a mistake today.")
    shouted = "THE SHIP OFTEN LEFT THE HARBOUR. Many people watched."
    swaps = [edit for edit in gated(shouted) if edit.kind == "swap"]
    assert swaps
    for edit in swaps:
        old = shouted[edit.start : edit.end]
        assert (edit.text.isupper(), edit.text.istitle()) == (old.isupper(), old.istitle())


@pytest.mark.parametrize(
    "words",
    ["an hour", "a university", "an umbrella", "an 1851", "a 1902", "an MBA", "a European", "an unusual"],
)
def test_articles_follow_the_sound(words):
    article, word = words.split()
    assert lexicon.article(word) == article


def test_no_obscene_word_or_slur_is_ever_offered():
    domains = {wordnet.synset(name) for name in ("obscenity.n.02", "ethnic_slur.n.01")}
    offered = {
        synonym.lemma
        for pos in ("NOUN", "VERB", "ADJ", "ADV")
        for row in lexicon.synonyms(pos).values()
        for synonym in row
    }
    offered |= {word for row in lexicon.contrast_table("NOUN").values() for word in row.split()}
    rude = {
        word
        for word in offered
        if domains & set(next(iter(wordnet.synsets(word)), wordnet.synset("entity.n.01")).usage_domains())
    }
    assert (
        rude | (offered & {"ass", "cock", "bitch", "pussy", "slut", "whore", "fag", "dick", "retard"})
        == set()
    )
    assert not any(
        re.search(r"\b(ass|cock|bitch|pussy)\b", text) for text in outcomes(text_starting("The cat"))
    )


@pytest.mark.parametrize("pos", ["NOUN", "VERB", "ADJ", "ADV"])
def test_every_swap_is_within_two_steps_in_wordnet(pos):
    def near(word):
        return neighbours(word, pos) | {word}

    for word, row in lexicon.synonyms(pos).items():
        assert [synonym.lemma for synonym in row if near(word).isdisjoint(near(synonym.lemma))] == [], word


@pytest.mark.parametrize(
    "block",
    [
        "- The large unit begins quickly.\n- The small unit stops quickly.",
        "1) The large unit begins quickly.\n2) The small unit stops quickly.",
        "| size | speed |\n| --- | --- |\n| a large unit | begins quickly |",
        "Size\tSpeed\nThe large unit\tbegins quickly",
        "```\nThe large unit begins quickly.\n\nThe big unit failed in 1990.\n```",
        "    print(a big error)\n    begin quickly",
        "# The large unit begins quickly",
        "First, buy a large cable. Then quickly begin the download. Finally, buy a big lid.",
    ],
)
def test_lists_tables_code_and_steps_keep_their_words_and_order(block):
    text = f"The firm bought a large factory in 1990.\n\n{block}\n\nThe firm quickly became famous."
    found = outcomes(text)
    assert found
    assert all(f"\n\n{block}\n\n" in outcome for outcome in found)


@pytest.mark.parametrize(
    "name", ["the Show large icons button", "**begin quickly**", "`big error`", "View > large icons"]
)
def test_names_of_buttons_keep_their_words(name):
    found = outcomes(f"Users quickly find {name}, which the firm added in 2019.")
    assert found
    assert all(name in outcome for outcome in found)
