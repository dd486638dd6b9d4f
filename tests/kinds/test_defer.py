"""Deferrals: which phrases are lifted, with what noun, and how they read afterwards."""

import pickle
import random

import pytest
import torch
from proposing import gated

from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.phrase_tags import tag_phrases
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import passages
from tta_edit.kinds.insert.defer import deferrals
from tta_edit.kinds.insert.defer_phrases import phrases
from tta_edit.training.starting import SAMPLE

PUMP = "Savery patented a pump in 1698."


def listed(text, rivals=False):
    return {one.text: one for one in phrases(next(passages(text)), rivals)}


def results(text, words, noun, **options):
    offers = deferrals(listed(text, options.pop("rivals", False))[words], noun, 2.0, **options)
    return {Mutation(text, (lifts[n],)).text for lifts in offers for n in range(len(lifts))}


def tagged(passage, rivals=False):
    judge, found = shipped_judge(torch.device("cpu")), phrases(passage, rivals)
    with torch.inference_mode():
        return zip(found, tag_phrases(judge.normalised(judge.encode(passage.text)), found), strict=True)


@pytest.mark.parametrize(
    ("text", "words", "noun", "result"),
    [
        (PUMP, "1698", "year", "Savery patented a pump in a certain year. That year was 1698."),
        (PUMP, "1698", "year", "The year was 1698. Savery patented a pump in that year."),
        ("The mill has two wheels.", "two", "number", "The mill has a number of wheels. That number is two."),
        (
            "The miners were paid in coal.",
            "The miners",
            "person",
            "Certain people were paid in coal (those people were the miners).",
        ),
    ],
)
def test_a_phrase_is_named_elsewhere(text, words, noun, result):
    assert result in results(text, words, noun)


@pytest.mark.parametrize(
    "text",
    [
        "The firm did not buy a pump.",
        "Every mine bought a pump.",
        "The mine closes if the firm buys a pump.",
        "The mine was drained without a pump.",
        'The firm wrote, "We bought a pump."',
        "The firm bought a pump\nfrom Savery.",
    ],
)
def test_a_phrase_that_takes_its_sense_from_its_place_stays(text):
    assert "a pump" in listed("The firm bought a pump.")
    assert "a pump" not in listed(text)


def test_only_phrases_in_focus_are_worked_out():
    year = (PUMP.index("1698"), len(PUMP) - 1)
    found = phrases(next(passages(PUMP, focus=[year])))
    assert (
        found
        == [one for words, one in listed(PUMP).items() if "1698" in words]
        != list(listed(PUMP).values())
    )


def test_a_pronoun_passes_no_noun_that_it_could_mean():
    assert "his pump" in listed("Savery showed his pump in 1699.")
    assert "his pump" not in listed("Savery showed his pump to Newcomen.")


@pytest.mark.parametrize("following", ["It leaked.", "However, the mines flooded.", "This was a mistake."])
def test_only_brackets_come_before_a_sentence_that_leans_back(following):
    def named(after):
        return {place.name for place in listed(f"{PUMP} {after}")["1698"].places}

    assert "after" in named("Coal was cheap.")
    assert "brackets" in named(following) and named(following).isdisjoint({"after", "clause", "and"})


def test_a_year_is_not_named_after_another_year():
    found = results(f"{PUMP} Coal was cheap in 1712.", "1698", "year")
    assert found and all(text.endswith("1712.") for text in found)


def test_stilted_wordings_must_be_asked_for():
    stilted = "Savery patented a pump in a certain year. 1698 was the year in question."
    assert stilted in results(PUMP, "1698", "year", stilted=True) - results(PUMP, "1698", "year")


def test_rivals_have_offers_of_their_own_and_keep_out_of_avoided_sentences():
    offers = deferrals(listed(PUMP, rivals=True)["1698"], "year", 2.0)
    assert {("rival" in lifts.site.features, bool(lifts[0].changes)) for lifts in offers} == {
        (True, True),
        (False, False),
    }
    assert any("a year other than 1" in text for text in results(PUMP, "1698", "year", rivals=True))
    assert not listed(PUMP)["1698"].rivals
    for avoided, has_rival in (((), {False, True}), (("pump",), {False})):
        assert {bool(edit.changes) for edit in gated(PUMP, ["insert"], avoided) if edit.is_probe} == has_rival


def test_the_tagger_names_phrases_and_leaves_idioms():
    passage = next(passages("Thomas Savery showed a pump in London in 1698. The show took place at noon."))
    nouns = {phrase.text: tag and tag[0] for phrase, tag in tagged(passage)}
    assert [nouns[words] for words in ("Thomas Savery", "London", "1698", "place")] == [
        "person",
        "place",
        "year",
        None,
    ]


def test_offsets_follow_every_word_but_a_recased_one():
    rng, checked = random.Random(0), 0
    for paragraph in load_paragraphs(SAMPLE)[:8]:
        passage = next(passages(paragraph.context))
        for phrase, tag in tagged(passage, rivals=True):
            assert pickle.loads(pickle.dumps(phrase)) == phrase
            for lifts in deferrals(phrase, *tag, stilted=True) if tag else ():
                mutation = Mutation(passage.text, (lifts[rng.randrange(len(lifts))],))
                start, end = phrase.span
                recased = mutation.map_span(start, end) is None
                moved = start + len(phrase.first_word) * recased, end
                assert phrase.text.lower() in mutation.text.lower()
                for low, high in (0, min(start, phrase.sentence[0])), moved, (end, end + 1):
                    if low < high:
                        assert mutation.text[slice(*mutation.map_span(low, high))] == passage.text[low:high]
                checked += 1
    assert checked > 50
