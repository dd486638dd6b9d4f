"""The API reference's checks, for the names that cannot be imported without their toolkits."""

import pytest
import test_docs

pytestmark = pytest.mark.usefixtures("our_textattack")
NAMES = sorted(test_docs.reference().keys() - test_docs.WITHOUT_TOOLKITS)


def test_each_toolkit_has_a_listed_name():
    assert {name.split(".")[2] for name in NAMES} == {"augly", "nlpaug", "textattack"}


@pytest.mark.parametrize("name", NAMES)
def test_the_row_is_the_docstrings_first_sentence(name):
    test_docs.test_a_listed_names_row_is_its_docstrings_first_sentence(name)


@pytest.mark.parametrize("name", NAMES)
def test_the_docstring_gives_each_argument(name):
    test_docs.test_a_listed_names_docstring_gives_each_argument_and_the_result(name)
