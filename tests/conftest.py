import pytest


@pytest.fixture(scope="session")
def mutator():
    """The shipped adversary, loaded once."""
    from tta_edit.mutator import Mutator

    return Mutator.from_pretrained()
