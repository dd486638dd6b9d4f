"""Only terms with no common harmless sense block a whole paragraph."""

import pytest

from tta_edit.english.sensitive import is_grave


@pytest.mark.parametrize(
    ("grave", "harmless"),
    [
        ("The rapist was never named.", "The therapist grows oilseed rape."),
        ("Two Lethal Doses were found.", "It needs a dose of humour."),
        ("They opened the mass graves.", "The derby was a massacre."),
        ("He attempted suicide in May.", "The speech was political suicide."),
    ],
)
def test_a_grave_term_counts_in_any_inflection_and_its_harmless_kin_does_not(grave, harmless):
    assert is_grave(grave)
    assert not is_grave(harmless)
