"""`Mutator(nlp=...)`."""

import pickle

import pytest
import spacy

from tta_edit import Edit, InputError, Mutator, register_kind
from tta_edit.kinds import registry

TEXT = "The Lindau mill opened in 1851. Farmers bought large amounts of flour there."


def test_a_pipeline_does_the_parsing_pickles_and_enters_the_fingerprint(mutator, monkeypatch):
    monkeypatch.setattr(registry, "_KINDS", dict(registry._KINDS))
    register_kind(
        "food",
        lambda p: [Edit("food", x.start_char, x.end_char, "rye") for x in p.doc.ents if x.label_ == "FOOD"],
    )
    nlp = spacy.load("en_core_web_sm")
    plain = Mutator(nlp=nlp)
    assert plain.edit(TEXT, 0) == mutator.edit(TEXT, 0)
    named = Mutator(nlp="en_core_web_sm")
    assert Mutator(nlp=nlp).fingerprint == plain.fingerprint == named.fingerprint
    assert len(pickle.dumps(named)) < 10_000 and "nlp='en_core_web_sm'" in repr(named)

    nlp.add_pipe("entity_ruler").add_patterns([{"label": "FOOD", "pattern": "flour"}])
    assert Mutator(nlp=nlp).fingerprint != named.fingerprint
    ruled = Mutator(nlp=nlp, kinds=["food"])
    again = pickle.loads(pickle.dumps(ruled))
    assert again.fingerprint == ruled.fingerprint
    assert [edit.text for edit in again.candidates(TEXT)] == ["rye"]
    assert not Mutator(kinds=["food"]).candidates(TEXT)


@pytest.mark.parametrize(
    ("nlp", "cause"),
    [
        ("blank:en", "lacks a tagger"),
        ("blank:de", "not for English"),
        ("en_absent", "not installed"),
        (3, "int"),
    ],
)
def test_a_pipeline_that_cannot_serve_is_refused(nlp, cause):
    with pytest.raises(InputError, match=cause):
        Mutator(nlp=nlp)
