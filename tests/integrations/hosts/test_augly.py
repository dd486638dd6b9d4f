import json

import augly.text as textaugs

from tta_edit import Edit, Mutation
from tta_edit.edits.edit import Run
from tta_edit.integrations.augly import TagTeamEdit, intensity


def test_the_example(run_example):
    result = run_example("AugLy")
    assert [entry["name"] for entry in result["metadata"]] == ["tag_team_edit", "change_case"]
    assert result["texts"] == [result["metadata"][0]["mutations"][0]["text"].upper()]


def test_metadata_is_json_that_replays_the_edits(eager, review, paragraph):
    sources, metadata = [review, paragraph, ""], []
    texts = textaugs.Compose([TagTeamEdit(eager)])(sources, metadata=metadata)
    (entry,) = json.loads(json.dumps(metadata))
    assert (entry["input_type"], entry["src_length"], entry["dst_length"]) == ("list", 3, 3)
    assert 0 < entry["intensity"] <= 100
    assert "distractor" not in entry["kinds"]
    for source, text, mutation in zip(sources, texts, entry["mutations"], strict=True):
        assert Mutation(source, tuple(map(Edit.from_dict, mutation["edits"]))).text == text


def test_a_deferral_counts_its_new_words_and_its_phrase():
    layout = Run(13, 13, "one year"), Run(17, 18), Run(18, 18, " It was "), Run(13, 17), Run(18, 18, ".")
    mutation = Mutation("It opened in 1851.", (Edit("insert", 13, 17, "1851", 18, "defer", layout=layout),))
    assert mutation.text == "It opened in one year. It was 1851."
    assert intensity([mutation]) == 100 * 5 / 8


def test_seeds_and_probability(eager, paragraph):
    transform = TagTeamEdit(eager)
    compose = textaugs.Compose([textaugs.OneOf([transform])])
    assert compose(paragraph, seed=1) == compose(paragraph, seed=1) != compose(paragraph, seed=2)
    assert transform(paragraph, seed=1) == transform(paragraph, seed=1) != [paragraph]
    assert TagTeamEdit(eager, p=0)(paragraph) == [paragraph]
