import augmenty
import spacy


def test_the_example(run_example):
    (doc,) = run_example("augmenty")["docs"]
    assert [span.text for span in doc.ents] == ["Maren Tolvik", "Texas"]


def test_combined_with_one_of_its_own(eager, review):
    ours = augmenty.load("tta_edit.v1", level=1.0, adversary=eager, seed=0)
    both = augmenty.combine([augmenty.repeat(ours, 3), augmenty.load("upper_case_v1", level=1.0)])
    texts = list(augmenty.texts([review], both, spacy.blank("en")))
    assert len(texts) == 3
    assert all(text.isupper() and text != review.upper() for text in texts)
