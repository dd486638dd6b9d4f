"""With a named strength, phrases move between sentences. Their tags go with them, or they stay."""

from collections import Counter

import pytest
import spacy
from spacy.training import Example

from tta_edit import Budget, Mutator
from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import parser
from tta_edit.integrations.datasets import AugmentBatch
from tta_edit.integrations.spacy import make_augmenter
from tta_edit.integrations.tokens import TaggedEditor
from tta_edit.integrations.torch import FreshEdits
from tta_edit.training.starting import SAMPLE

CONTEXTS = [paragraph.context for paragraph in load_paragraphs(SAMPLE)[:6]]


@pytest.fixture(scope="module")
def deferring():
    """It copies no words and swaps none, and it makes corrections where distractors are on."""
    return Mutator(keep_bias=-30, temperature=10, budget=Budget(swap=0, reorders=0, growth=1))


def new_sentences(before, after):
    return after.count(".") - before.count(".")


@pytest.mark.parametrize("strength", [None, "normal", "hard"])
def test_tagged_tokens_keep_their_entities_and_gain_none(deferring, strength):
    editor, grown = TaggedEditor(deferring, strength=strength), 0
    for doc in parser().pipe(CONTEXTS):
        tokens, tags = [t.text for t in doc], [f"{t.ent_iob_}-{t.i}" if t.ent_type else "O" for t in doc]
        for seed in range(3):
            new, new_tags = editor(tokens, tags, seed)
            tagged = [(token, tag) for token, tag in zip(new, new_tags, strict=True) if tag != "O"]
            assert set(tagged) == {pair for pair in zip(tokens, tags, strict=True) if pair[1] != "O"}
            assert all(
                new_tags[n - 1][2:] == str(int(tag[2:]) - 1)
                for n, tag in enumerate(new_tags)
                if tag[0] == "I"
            )
            # A rival would be a name or a number with no tag.
            added = [(new[n - 1], token) for n, token in enumerate(new) if n and token not in tokens]
            assert all(
                not token.isdigit() and (token == token.lower() or last in ".()") for last, token in added
            )
            grown += new_sentences(tokens, new) > 0
    assert (grown > 5) if strength else (grown == 0)


def references(mutator, doc, **settings):
    nlp, augment = spacy.blank("en"), make_augmenter(1, mutator, seed=0, **settings)
    return [new.reference for _ in range(3) for new in augment(nlp, Example(nlp.make_doc(doc.text), doc))]


def test_a_documents_entities_and_tags_follow_a_deferred_phrase(deferring):
    grown = 0
    for parsed in parser().pipe(["Anna Roth bought the mill in 1874.", *CONTEXTS]):
        doc = spacy.blank("en")(parsed.text)
        doc.ents = [doc.char_span(one.start_char, one.end_char, one.label_) for one in parsed.ents]
        for token in doc:
            token.tag_ = token.lower_
        for new in references(deferring, doc, strength="hard", kinds=["insert", "distractor"]):
            assert {(one.text, one.label_) for one in new.ents} == {
                (one.text, one.label_) for one in doc.ents
            }
            assert all(token.tag_ in ("", token.lower_) for token in new)
            assert all(token.tag for token in new if token.is_digit or token.ent_type)
            assert [token.i for token in new if token.is_sent_start] == [0]
            grown += new_sentences(doc.text, new.text) > 0
    assert grown > 5


@pytest.mark.parametrize("pipe", ["sentencizer", "parser"])
def test_a_document_with_sentences_gains_none(deferring, pipe):
    nlp = parser() if pipe == "parser" else spacy.blank("en")
    if pipe == "sentencizer":
        nlp.add_pipe(pipe)
    for doc in nlp.pipe(CONTEXTS):
        for new in references(deferring, doc, strength="hard"):
            assert new_sentences(doc.text, new.text) <= 0
            assert all(sentence.text.count(". ") == 0 or sentence.text in doc.text for sentence in new.sents)


def test_the_toolkits_for_questions_take_a_strength(deferring, squad):
    found = Counter()
    for strength in ("mild", "hard"):
        batch = AugmentBatch(deferring, strength=strength, originals=False)
        rows = batch({name: [squad[1][name]] for name in squad[1]})
        for text in (*rows["context"], FreshEdits(squad, deferring, strength=strength)[1]["context"]):
            found[strength] += new_sentences(squad[1]["context"], text) > 0
    assert found == {"mild": 0, "hard": 2}
