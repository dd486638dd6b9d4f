"""Questions and paragraphs, whatever file they came from."""

from dataclasses import dataclass

from tta_edit.edits.edit import Span


@dataclass(frozen=True)
class Answer:
    text: str
    start: int

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


@dataclass(frozen=True)
class Question:
    """A question without `golds` is unanswerable. `keep` lists other spans that must survive editing."""

    id: str
    text: str
    answers: tuple[Answer, ...] = ()
    keep: tuple[Span, ...] = ()
    #: The texts that count as right, where a data set lists them apart from the spans, as MRQA does.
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
    context: str
    questions: tuple[Question, ...]
