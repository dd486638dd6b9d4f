import re
import runpy
from pathlib import Path

import pytest
from tiny import save_model
from transformers import AutoModelForSequenceClassification

RECIPES = Path(__file__).parents[3] / "recipes/studies"


@pytest.fixture(scope="module")
def recipe():
    return runpy.run_path(str(RECIPES / "label_stability.py"))


def test_changed_words_are_counted_whatever_the_spacing(recipe):
    count = recipe["words_changed"]
    assert count("It's a big house.", "It's  a big house .") == 0
    assert count("They bought a big house.", "They paid for a large house.") == 2
    assert count("She lives in Paris.", "She lives in Paris, which is a city.") == 4


def test_synonym_aug_is_held_to_the_same_number_of_words(recipe, review):
    synonyms = recipe["MatchedSynonyms"]()
    assert [recipe["words_changed"](review, synonyms(review, n)) for n in (1, 2, 3)] == [1, 2, 3]
    assert synonyms("The film.", 5) is None


def test_the_table_is_paired(recipe, eager, tmp_path):
    classifier = save_model(AutoModelForSequenceClassification, tmp_path, "bert", 0, {})
    texts = (RECIPES / "review-sentences.txt").read_text().splitlines()[:20]
    lines = recipe["compare"](texts, recipe["TagTeamAug"](eager, seed=0), str(classifier), 2, 0)
    rows = re.findall(r"\| (-?[\d.]+) \| \S+ to \S+ \| (\d+) \|", "\n".join(lines))
    (ours, theirs, difference), counts = zip(*((float(mean), int(n)) for mean, n in rows), strict=True)
    assert difference == pytest.approx(ours - theirs, abs=0.11)
    assert set(counts) == {int(lines[0].split()[0])}
