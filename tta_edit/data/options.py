"""How to read a user's file, where the file itself cannot tell."""

import codecs
from dataclasses import asdict, dataclass, field
from typing import Any

from tta_edit.errors import InputError


def setting(text: str, default: Any = None, metavar: str | None = "NAME") -> Any:
    """A dataclass field that is also a command's flag, with `text` as its help."""
    return field(default=default, metadata={"help": text, "metavar": metavar})


@dataclass(frozen=True)
class ReadOptions:
    """The settings for reading a data set.

    Each is also a flag of the commands that read data: `context_column` is `--context-column`. A column that
    is not named here is found by its usual names.

    Args:
        split: The split of a hub data set or a data set folder. By default "train".
        subset: The configuration of a hub data set that has several.
        sheet: The Excel sheet to read, if several hold questions.
        encoding: The encoding of a text file, such as "cp1252".
        context_column: The column or field with the paragraph.
        question_column: The one with the question.
        answer_column: The one with the answer.
        start_column: The one with the answer's offset.
        id_column: The one with the question's id.
        empty_answers: What a blank answer means: "unlabelled" or "unanswerable".
        free_form: Whether to admit answers that are no span of their context. Training refuses it.
    """

    split: str | None = setting("The split of a hub data set or data set folder (default: train).")
    subset: str | None = setting("The configuration of a hub data set that has several.")
    sheet: str | None = setting("The Excel sheet to read, if several hold questions.")
    encoding: str = setting("The encoding of a text file, such as cp1252 or utf-16.", "utf-8")
    context_column: str | None = setting("The column or field with the paragraph.")
    question_column: str | None = setting("The column or field with the question.")
    answer_column: str | None = setting("The column or field with the answer.")
    start_column: str | None = setting("The column or field with the answer's offset.")
    id_column: str | None = setting("The column or field with the question's id.")
    empty_answers: str = setting("What a blank answer means.", "unlabelled", "unlabelled|unanswerable")
    free_form: bool = setting("Admit answers that are no span of the context. Not for training.", False, None)

    def __post_init__(self) -> None:
        if self.empty_answers not in ("unlabelled", "unanswerable"):
            raise InputError(f"--empty-answers is {self.empty_answers!r}: use unlabelled or unanswerable")
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise InputError(f"--encoding {self.encoding} is unknown: try cp1252 or utf-16") from None

    def require_spans(self) -> "SpansOnly":
        """These options for a trainer, which would take an answer that is no span for no answer."""
        if self.free_form:
            raise InputError("training needs answers that are spans: leave --free-form out")
        return SpansOnly(**asdict(self))

    def column(self, role: str) -> str | None:
        return getattr(self, f"{role}_column")


class SpansOnly(ReadOptions):
    """Sets aside the free-form answers that need no flag, such as those beside a list of passages."""
