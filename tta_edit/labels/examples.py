"""Questions and paragraphs, whatever file they came from."""

from dataclasses import dataclass

from tta_edit.edits.edit import Span


@dataclass(frozen=True)
class Answer:
    """An answer and its offset.

    Args:
        text: The answer's words.
        start: Where they start in the context, as a Python string index.
    """

    text: str
    start: int

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


@dataclass(frozen=True)
class Question:
    """A question and its gold answers.

    Args:
        id: Its id.
        text: The question itself.
        answers: Its answers, as spans of the context.
        keep: Other spans that edits must spare.
        accepted: The texts that count as right, where a data set lists them apart from the spans, as MRQA
            does.

    Attributes:
        golds: The texts that count as right. With none, the question is unanswerable.
    """

    id: str
    text: str
    answers: tuple[Answer, ...] = ()
    keep: tuple[Span, ...] = ()
    accepted: tuple[str, ...] = ()

    @property
    def golds(self) -> list[str]:
        """What a prediction is scored against."""
        return list(self.accepted) or [answer.text for answer in self.answers]

    @property
    def is_free_form(self) -> bool:
        """Whether it has an answer, but none that is a span of its context."""
        return bool(self.accepted) and not self.answers


@dataclass(frozen=True)
class Paragraph:
    """A context and its questions.

    Args:
        context: The text. A list of passages is joined into one.
        questions: The questions on it.
    """

    context: str
    questions: tuple[Question, ...]
