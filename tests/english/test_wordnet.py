"""Our reader of WordNet answers as NLTK's does."""

import random
import shutil

import nltk
import pytest
from nltk.corpus import wordnet as theirs

from tta_edit import InputError
from tta_edit.english import lexicon
from tta_edit.english.wordnet import HYPERNYM, INSTANCE_OF, SEE_ALSO, SIMILAR, VERB_GROUP, WordNet

AWKWARD = "axes geese better ran Paris galore glasses ISN'T s ies 1 café prime_number geologic hot".split()
RELATIONS = {
    HYPERNYM: "hypernyms",
    INSTANCE_OF: "instance_hypernyms",
    SEE_ALSO: "also_sees",
    SIMILAR: "similar_tos",
    VERB_GROUP: "verb_groups",
}


def spelled(senses):
    return [(sense.lexname, *sense.words) for sense in senses]


def spelled_by_nltk(senses):
    return [(sense.lexname(), *sense.lemma_names()) for sense in senses]


@pytest.fixture(scope="module")
def words():
    drawn = random.Random(0).sample(sorted(theirs.all_lemma_names()), 300)
    return ["", *AWKWARD, *(word + ending for word in drawn for ending in ("", "s", "ed", "er"))]


def test_it_has_the_same_words():
    assert lexicon.wordnet().all_lemma_names() == set(theirs.all_lemma_names())


def test_senses_come_in_the_same_order_with_the_same_relations(words):
    for word in words:
        ours, known = lexicon.wordnet().synsets(word), theirs.synsets(word)
        assert spelled(ours) == spelled_by_nltk(known)
        for sense, other in zip(ours, known, strict=True):
            for symbol, method in RELATIONS.items():
                assert sorted(spelled(sense.related(symbol))) == sorted(
                    spelled_by_nltk(getattr(other, method)())
                )
            if other.pos() == "n":
                assert sense.classes() == {step.name() for path in other.hypernym_paths() for step in path}


def test_a_word_in_a_sense_has_the_same_roots(words):
    for word in words:
        for lemma, other in zip(lexicon.wordnet().lemmas(word), theirs.lemmas(word), strict=True):
            assert lemma.pertainyms() == [one.name() for one in other.pertainyms()]


def test_the_zip_that_nltk_downloads_is_read(tmp_path, monkeypatch):
    (tmp_path / "plain/wordnet").mkdir(parents=True)
    for name in theirs.fileids():
        short = b"" if name.endswith((".noun", ".verb", ".sense")) else theirs.abspath(name).open().read()
        (tmp_path / "plain/wordnet" / name).write_bytes(short)
    shutil.make_archive(tmp_path / "corpora/wordnet", "zip", tmp_path / "plain")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    assert [lemma.pertainyms() for lemma in WordNet().lemmas("quickly")[:1]] == [["quick"]]


def test_without_it_the_cure_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(InputError, match="tta-edit download"):
        lexicon.wordnet.__wrapped__()
