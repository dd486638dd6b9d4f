"""How to read a user's file, where the file itself cannot tell."""

import codecs
from dataclasses import asdict, dataclass

from tta_edit.errors import InputError
from tta_edit.flags import help_from_docstring


@help_from_docstring
@dataclass(frozen=True)
class ReadOptions:
    """The settings for reading a data set.

    Each is also a flag of the commands that read data: `context_column` is `--context-column`. A column that
    is not named here is found by its usual names.

    Args:
        split (NAME): The split of a hub data set or a data set folder. By default "train".
        subset (NAME): The configuration of a hub data set that has several.
        sheet (NAME): The Excel sheet to read, if several hold questions.
        encoding (NAME): The encoding of a text file, such as cp1252 or utf-16.
        context_column (NAME): The column or field with the paragraph.
        question_column (NAME): The column or field with the question.
        answer_column (NAME): The column or field with the answer.
        start_column (NAME): The column or field with the answer's offset.
        id_column (NAME): The column or field with the question's id.
        empty_answers (unlabelled|unanswerable): What a blank answer means.
        free_form: Admit answers that are no span of their context. Training refuses it.
    """

    split: str | None = None
    subset: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"
    context_column: str | None = None
    question_column: str | None = None
    answer_column: str | None = None
    start_column: str | None = None
    id_column: str | None = None
    empty_answers: str = "unlabelled"
    free_form: bool = False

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
