"""Counting the rows that were read, mended or set aside, so that none goes missing unreported."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from tta_edit.data.records import Record
from tta_edit.data.rows.gold import gold_note
from tta_edit.edits.joined import is_joined
from tta_edit.errors import InputError

logger = logging.getLogger(__name__)

MOST_NAMED = 20


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass
class Survey:
    name: str
    usable: int = 0
    mended: int = 0
    unlabelled: int = 0
    free_form: int = 0
    set_aside: int = 0
    #: Whether a plain context has an answer with no offset, as DROP's may without `--free-form`.
    has_loose: bool = False
    #: The place and the cure for each of the first rows that were set aside.
    problems: list[str] = field(default_factory=list)
    #: Which column was taken as gold, where rows left a choice.
    gold_notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, records: Iterable[Record]) -> Self:
        survey = cls(name)
        for context, entry in ((one.context, entry) for one in records for entry in one.entries):
            survey.has_loose |= bool(entry.loose) and not is_joined(context)
            survey.usable += entry.usable
            survey.mended += entry.mended
            survey.unlabelled += entry.unlabelled
            survey.free_form += entry.question.is_free_form
            survey.set_aside += entry.problem is not None
            if entry.problem and survey.set_aside <= MOST_NAMED:
                survey.problems.append(f"{name}, {entry.place}: {entry.problem}")
            if (note := gold_note(entry.fields, entry.columns)) and note not in survey.gold_notes:
                survey.gold_notes.append(note)
        return survey

    def require_usable(self, allow_unlabelled: bool = False) -> Self:
        if self.usable or (allow_unlabelled and self.unlabelled):
            return self
        if self.problems:
            others = self.set_aside + self.unlabelled - 1
            fault = self.problems[0] + (f" (none of the other {others:,} is usable)" if others else "")
        elif self.unlabelled:
            fault = f"{self.name}: every answer is blank: label them, or pass --empty-answers unanswerable"
        else:
            fault = f"{self.name}: there are no questions in it: check that it is the right file"
        raise InputError(". ".join([fault, *self.gold_notes[:1]]))

    def warn(self) -> None:
        for problem in self.problems:
            logger.warning("Set aside %s", problem)

    def lines(self) -> list[str]:
        lines = list(self.gold_notes)
        if self.set_aside:
            lines.append(f"Set aside {counted(self.set_aside, 'row')}.")
        if self.mended:
            lines.append(f"Mended {counted(self.mended, 'wrong or missing offset')}.")
        if self.free_form:
            lines.append(
                f"Took {counted(self.free_form, 'answer')} as free-form: "
                "such a question gets only edits that keep the meaning, and false answers that are denied."
            )
        if self.unlabelled:
            lines.append(
                f"Took {counted(self.unlabelled, 'blank answer')} as unlabelled: "
                "if blank means no answer, pass --empty-answers unanswerable."
            )
        return lines
