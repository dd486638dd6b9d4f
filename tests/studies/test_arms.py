"""The settings that the studies compare."""

from recipes.studies.arms import arm

TEXT = "The Lindau mill opened in 1851. Farmers bought large amounts of flour there."


def test_the_stateless_arm_scores_otherwise_and_leaves_the_policy_as_it_was(mutator):
    def scores(one):
        return one.explain(TEXT, seed=0)["blind"].tolist()

    before = scores(mutator)
    with arm("stateless") as stateless:
        assert [] != scores(stateless) != before
    assert scores(mutator) == before
