"""The result of `harden`. It goes out with the model, so it holds no text, id or path of the user's."""

import textwrap
from dataclasses import dataclass
from typing import Any, Self

from tta_edit.data.survey import counted
from tta_edit.evaluation.intervals import Estimate
from tta_edit.evaluation.paired import DIFFERENCE, Comparison, Figures
from tta_edit.evaluation.printing import FEWEST, WIDEST_PROSE, as_text, negated, sign_of
from tta_edit.hardening.settings import ADDSENT, ATTACKS, CLEAN, LEFT_OUT
from tta_edit.hardening.sides import SMALL_TEST

FORMAT_VERSION = 1
CONTROL, HARDENED = "control", "hardened"


@dataclass(frozen=True, repr=False)
class Hardening:
    control: Figures
    hardened: Figures
    #: Hardened minus control, question by question.
    difference: Figures
    steps: int
    #: By half, how many of the training questions had each form of probe, were restated, or were clean.
    trained_on: dict[str, dict[str, int]]
    settings: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        training = {"steps": self.steps, "trained_on": self.trained_on, "settings": self.settings}
        return {"version": FORMAT_VERSION, "verdict": self.verdict} | self._comparison.to_dict() | training

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        scores = Comparison.from_dict({name: fields[name] for name in (CONTROL, HARDENED, DIFFERENCE)})
        control, hardened, difference = scores.values()
        return cls(control, hardened, difference, fields["steps"], fields["trained_on"], fields["settings"])

    def __repr__(self) -> str:
        sizes = {half: (sum(own.values()), own.get(CLEAN, 0)) for half, own in self.trained_on.items()}
        edited = " and ".join(f"{size - clean:,} of {size:,} {half}" for half, (size, clean) in sizes.items())
        training = (
            f"Both readers took {counted(self.steps, 'step')} on the same questions. "
            f"The control's were clean. For the hardened one, {edited} questions were edited. "
            "The intervals leave out the luck of training: another --seed shows that."
        )
        verdict, training = (textwrap.fill(text, WIDEST_PROSE) for text in (self.verdict, training))
        return f"{verdict}\n\n{self._comparison.table(self._titles)}\n{training}"

    @property
    def _comparison(self) -> Comparison:
        return Comparison({CONTROL: self.control, HARDENED: self.hardened, DIFFERENCE: self.difference})

    @property
    def _titles(self) -> dict[str, str]:
        left_out = f"the left-out form, {self.settings['leave_out']}"
        return {CLEAN: "clean text", ATTACKS: "our edits", ADDSENT: "our AddSent", LEFT_OUT: left_out}

    @property
    def verdict(self) -> str:
        """Whether hardening helped, and then a sentence for each test."""
        gaps = {(test, half): own["f1"] for test, row in self.difference.items() for half, own in row.items()}
        signs = set(map(sign_of, gaps.values()))
        if sign_of(gaps[ATTACKS, "answerable"]) > 0:
            outcome = "helped, at a cost" if -1 in signs else "helped"
        elif 1 in signs:
            outcome = "gave a mixed result"
        else:
            outcome = "did harm" if -1 in signs else "made no difference beyond noise"
        sentences, subject = [f"Hardening {outcome}."], "Against the control, the reader"
        for test in (ATTACKS, ADDSENT, LEFT_OUT, CLEAN):
            place = f"{'on' if test == CLEAN else 'under'} {self._titles[test]}"
            if gap := gaps.get((test, "answerable")):
                sentences.append(_said(subject, gap, place))
                subject = "It"
            elif test == LEFT_OUT and self.settings["leave_out"] != "none":
                sentences.append(f"No answerable question could be tested {place}.")
            if (gap := gaps.get((test, "unanswerable"))) and (test == CLEAN or sign_of(gap)):
                place = "in clean text" if test == CLEAN else place
                sentences.append(_said(subject, gap, f"on unanswerable questions {place}"))
        if gaps[CLEAN, "answerable"].n < SMALL_TEST:
            sentences.append("The test is small, so take all this as rough.")
        return " ".join(sentences)


def _said(subject: str, gap: Estimate, place: str) -> str:
    if not (gap.mean or gap.low < gap.high):
        return f"{subject} scores the same {place}."
    change = f"loses {as_text(negated(gap), 'f1')}" if gap.mean < 0 else f"gains {as_text(gap, 'f1')}"
    doubt = ", on too few questions to tell" if gap.n < FEWEST else ", which is within noise"
    return f"{subject} {change} {place}{'' if sign_of(gap) else doubt}."
