import copy

import pytest


@pytest.fixture(scope="module")
def eager(mutator):
    """It takes whatever is on offer, so that no test rests on the weights."""
    eager = copy.copy(mutator)
    eager.keep_bias = -30
    return eager
