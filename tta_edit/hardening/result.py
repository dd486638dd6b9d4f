"""What hardening came to. It goes out with the model, so it holds no text, id or path of the user's."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from tta_edit.data.survey import counted
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.paired import DIFFERENCE, Comparison, Figures
from tta_edit.evaluation.printing import WIDEST_PROSE
from tta_edit.evaluation.verdict import FEWEST, as_text, negated, sign_of
from tta_edit.hardening.settings import ADDSENT, ATTACKS, CLEAN, LEFT_OUT
from tta_edit.hardening.sides import SMALL_TEST

FORMAT_VERSION = 1
CONTROL, HARDENED = "control", "hardened"


@dataclass(frozen=True, repr=False)
class Hardening:
    comparison: Comparison
    steps: int
    #: By half, how many of the training questions had each form of probe, were restated, or were clean.
    trained_on: dict[str, dict[str, int]]
    settings: dict[str, Any]

    @property
    def control(self) -> Figures:
        return self.comparison[CONTROL]

    @property
    def hardened(self) -> Figures:
        return self.comparison[HARDENED]

    @property
    def difference(self) -> Figures:
        """Hardened minus control, question by question."""
        return self.comparison[DIFFERENCE]

    @property
    def verdict(self) -> str:
        return " ".join(self._sentences())

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "verdict": self.verdict,
            **self.comparison.to_dict(),
            "steps": self.steps,
            "trained_on": self.trained_on,
            "settings": self.settings,
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        comparison = Comparison.from_dict({name: fields[name] for name in (CONTROL, HARDENED, DIFFERENCE)})
        return cls(comparison, fields["steps"], fields["trained_on"], fields["settings"])

    def __repr__(self) -> str:
        edited = " and ".join(
            f"{sum(own.values()) - own.get(CLEAN, 0):,} of {sum(own.values()):,} {half}"
            for half, own in self.trained_on.items()
        )
        training = (
            f"Both readers took {counted(self.steps, 'step')} on the same questions. "
            f"The control's were clean. For the hardened one, {edited} questions were edited. "
            "The intervals leave out the luck of training: another --seed shows that."
        )
        verdict, training = (textwrap.fill(text, WIDEST_PROSE) for text in (self.verdict, training))
        return f"{verdict}\n\n{self.comparison.table(self._titles)}\n{training}"

    @property
    def _titles(self) -> dict[str, str]:
        left_out = f"the left-out form, {self.settings['leave_out']}"
        return {CLEAN: "clean text", ATTACKS: "our edits", ADDSENT: "our AddSent", LEFT_OUT: left_out}

    def _sentences(self) -> Iterator[str]:
        gaps = {(test, half): own["f1"] for test, row in self.difference.items() for half, own in row.items()}
        signs = {key: sign_of(gap) for key, gap in gaps.items()}
        has_cost = any(sign < 0 for sign in signs.values())
        if signs[ATTACKS, "answerable"] > 0:
            yield "Hardening helped, at a cost." if has_cost else "Hardening helped."
        elif any(sign > 0 for sign in signs.values()):
            yield "Hardening gave a mixed result."
        else:
            yield "Hardening did harm." if has_cost else "Hardening made no difference beyond noise."
        subject = "Against the control, the reader"
        for test in (ATTACKS, ADDSENT, LEFT_OUT, CLEAN):
            place = f"{'on' if test == CLEAN else 'under'} {self._titles[test]}"
            if gap := gaps.get((test, "answerable")):
                yield _said(subject, gap, place)
                subject = "It"
            elif test == LEFT_OUT and self.settings["leave_out"] != "none":
                yield f"No answerable question could be tested {place}."
            if (gap := gaps.get((test, "unanswerable"))) and (test == CLEAN or sign_of(gap)):
                yield _said(
                    subject, gap, f"on unanswerable questions {'in clean text' if test == CLEAN else place}"
                )
        if gaps[CLEAN, "answerable"].n < SMALL_TEST:
            yield "The test is small, so take all this as rough."


def _said(subject: str, gap: Estimate, place: str) -> str:
    if not (gap.mean or gap.low < gap.high):
        return f"{subject} scores the same {place}."
    change = f"loses {as_text(negated(gap), 'f1')}" if gap.mean < 0 else f"gains {as_text(gap, 'f1')}"
    doubt = ", on too few questions to tell" if gap.n < FEWEST else ", which is within noise"
    return f"{subject} {change} {place}{'' if sign_of(gap) else doubt}."
