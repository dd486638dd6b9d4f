import pytest

from tta_edit.evaluation.intervals import Estimate
from tta_edit.hardening.result import Hardening

GAIN, NOISE, LOSS = Estimate(9, 5, 13, 400), Estimate(2, -1, 5, 400), Estimate(-3, -5, -1, 400)


def verdict(attacks, clean=NOISE, unanswerable=NOISE):
    gaps = {
        "attacks": {"answerable": {"f1": attacks}},
        "clean": {"answerable": {"f1": clean}, "unanswerable": {"f1": unanswerable}},
    }
    return Hardening({}, {}, gaps, 1, {}, {"leave_out": "plan"}).verdict


@pytest.mark.parametrize(
    ("gaps", "opening", "detail"),
    [
        ([GAIN], "Hardening helped.", "gains 9.0 F1 (5.0, 13.0) under our edits."),
        ([NOISE], "Hardening made no difference", "(-1.0, 5.0) under our edits, which is within noise."),
        ([LOSS], "Hardening did harm.", "loses 3.0 F1 (1.0, 5.0) under our edits."),
        ([GAIN, LOSS], "Hardening helped, at a cost.", "loses 3.0 F1 (1.0, 5.0) on clean text."),
        ([GAIN, NOISE, LOSS], "Hardening helped, at a cost.", "(1.0, 5.0) on unanswerable questions"),
        ([NOISE, GAIN], "Hardening gave a mixed result.", "No answerable question could be tested under"),
        ([GAIN._replace(n=4)], "Hardening made no difference", "too few questions to tell"),
    ],
)
def test_the_verdict_claims_only_what_is_beyond_noise(gaps, opening, detail):
    assert verdict(*gaps).startswith(opening)
    assert detail in verdict(*gaps)
