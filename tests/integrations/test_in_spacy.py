import re

import pytest
import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin, Span
from spacy.training import Example
from spacy.util import load_config_from_str, resolve_dot_names

from tta_edit.english.analysis import parser

pytestmark = pytest.mark.usefixtures("open_judge")
NAMES = {"Varnholm": "LOC", "Maren Tolvik": "PER", "1851": "DATE", "Texas": "LOC", "Thomas": "PER"}


@pytest.fixture
def nlp():
    return spacy.blank("en")


@pytest.fixture(scope="module")
def edited(eager):
    """The references that the registered augmenter makes of one document."""

    def edited(nlp, doc, times=20, varied=True, **settings):
        augment = spacy.registry.augmenters.get("tta_edit.v1")(level=1, adversary=eager, seed=0, **settings)
        examples = [new for _ in range(times) for new in augment(nlp, Example(nlp.make_doc(doc.text), doc))]
        assert all(example.predicted.text == example.reference.text for example in examples)
        assert len({example.text for example in examples}) > 1 or not varied
        return [example.reference for example in examples]

    return edited


def names_in(text):
    return [(*match.span(), NAMES[match[0]]) for match in re.finditer("|".join(NAMES), text)]


def offsets(spans):
    return sorted((span.start_char, span.end_char, span.label_) for span in spans)


def with_entities(nlp, text):
    doc = nlp(text)
    doc.ents = [doc.char_span(*name, kb_id="Q1") for name in names_in(text)]
    return doc


def test_spacy_train_with_the_documented_config(documented, nlp, paragraph, tmp_path):
    DocBin(docs=[with_entities(nlp, paragraph)] * 12).to_disk(tmp_path / "train.spacy")
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency", silent=True)
    del config["corpora"]["train"]["augmenter"]
    config["paths"] |= dict.fromkeys(["train", "dev"], str(tmp_path / "train.spacy"))
    config["components"]["tok2vec"]["model"]["encode"] |= {"width": 16, "depth": 1}
    config["training"] |= {"max_steps": 2, "eval_frequency": 1}
    (tmp_path / "config.cfg").write_text(text := f"{config.to_str()}\n\n{documented('spaCy', 'ini')}")

    train(tmp_path / "config.cfg", tmp_path / "out")

    trained = spacy.load(tmp_path / "out" / "model-last")
    assert set(trained.get_pipe("ner").labels) == set(NAMES.values())
    assert trained.config["corpora"]["train"]["augmenter"]["@augmenters"] == "tta_edit.v1"
    (corpus,) = resolve_dot_names(load_config_from_str(text, interpolate=True), ["corpora.train"])
    examples = list(corpus(nlp))
    assert 0 < sum(example.text == paragraph for example in examples) < len(examples) == 12
    assert all(offsets(example.reference.ents) == names_in(example.text) for example in examples)


def test_entities_spans_and_cats_follow_the_edits(edited, nlp, with_alias):
    doc = with_entities(nlp, with_alias.replace("coast. ", "coast.\n\n") + "  ")
    doc.cats = {"travel": 1.0}
    doc.spans["sc"] = list(doc.ents)
    doc.spans["sc"].attrs["by"] = "model"
    docs = edited(nlp, doc, kinds=["swap", "insert", "reorder", "distractor"])
    # Among all the kinds, a move mostly rules out the copied name.
    docs += edited(nlp, doc, times=10, kinds=["insert"])
    for new in docs:
        assert offsets(new.ents) == offsets(new.spans["sc"]) == names_in(new.text)
        # Only a sentence's first word may have a new capital.
        inner = {token.text for token in new[1:] if token.nbor(-1).text not in (".", "\n\n")}
        assert {word for word in inner if not word.islower()} <= {*(token.text for token in doc), *",()"}
        assert all(token.ent_iob_ for token in new)
        assert {span.kb_id_ for span in (*new.ents, *new.spans["sc"])} == {"Q1"}
        assert (new.cats, new.spans["sc"].attrs) == (doc.cats, {"by": "model"})
        assert re.search(r"coast(, [a-z ]+)?\.\n\n", new.text) and new.text.endswith(".  ")
    assert any(len(new.ents) > len(doc.ents) for new in docs)


def test_unknown_labels_stay_unknown(edited, nlp, paragraph):
    doc = nlp(paragraph)
    doc.set_ents([Span(doc, 0, 1, "LOC")], default="missing")
    for new in edited(nlp, doc):
        assert [token.ent_iob_ for token in new] == ["B"] + [""] * (len(new) - 1)


def test_added_words_have_no_tag_and_start_no_sentence(edited, eager, nlp, paragraph):
    doc = nlp(paragraph)
    for token in doc:
        token.tag_, token.is_sent_start = "X", token.i == 0 or token.nbor(-1).text == "."
    docs = edited(nlp, doc)
    asides = [edit.text for edit in eager.candidates(paragraph) if edit.form == "aside"]
    added = {",", "who", *(token.text for aside in asides for token in nlp(aside))}
    for new in docs:
        assert {token.text for token in new if not token.tag} <= added
        assert [sentence[-1].text for sentence in new.sents] == ["."] * 5
    assert any(len(new) > len(doc) for new in docs)


def test_a_parse_is_kept(edited, nlp, paragraph):
    def trees(doc):
        return sorted([(t.tag_, t.dep_, t.head.i - t.i, t.ent_type_) for t in tokens] for tokens in doc.sents)

    doc = parser()(paragraph)
    lemmas = {(token.text, token.lemma_) for token in doc}
    for new in edited(parser(), doc):
        assert trees(new) == trees(doc)
        assert {(token.text, token.lemma_) for token in new if token.lemma} <= lemmas


def test_a_move_inside_a_sentence_keeps_each_words_head_and_labels(edited):
    def arcs(doc):
        return sorted((t.lower_, t.tag_, t.lemma_, t.dep_, t.head.lower_) for t in doc if t.text != ",")

    doc = parser()("In 1851, the council built a harbor. Farmers sell wheat and barley. He sold it in 1870.")
    docs = edited(parser(), doc, varied=False, kinds=["reorder"])
    assert all(arcs(new) == arcs(doc) and len(list(new.sents)) == 3 for new in docs)
    # The list would change its head, and a new comma would have none.
    moved = doc.text.replace("In 1851, the council built a harbor", "The council built a harbor in 1851")
    assert {new.text for new in docs} - {doc.text} == {moved}


def test_custom_attributes_stay_on_their_tokens(edited, nlp, paragraph):
    doc = nlp(paragraph)
    doc.user_data |= {("._.", "number", token.idx, None): token.i for token in doc}
    doc.user_data["._.", "relations", None, None] = {(0, 10): "near"}
    for new in edited(nlp, doc, times=5):
        assert [new.user_data["._.", "number", token.idx, None] for token in new] == list(range(len(doc)))
        assert new.user_data["._.", "relations", None, None] == {(0, 10): "near"}


def test_a_document_with_only_cats_takes_a_distractor_when_asked(edited, nlp, paragraph):
    doc = nlp(paragraph)
    doc.cats = {"travel": 1.0}
    for new in edited(nlp, doc, times=3, kinds=["distractor"]):
        assert len(new) > len(doc)
        assert new.cats == doc.cats
