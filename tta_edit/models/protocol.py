"""What scoring, attacking and training need of a reader."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from tta_edit.edits.edit import Span
from tta_edit.edits.joined import is_joined, readable, readable_passages
from tta_edit.errors import InputError


class Item(NamedTuple):
    """A question for a reader, with its context.

    Args:
        question: The question.
        context: The text to answer it from.
        answers: The spans of the gold answers, for the loss. An unanswerable question has none.
        id: The question's id, for a reader that looks its answers up.
        with_loss: Whether the loss is wanted. Off, it spares a reader for which the loss is a second pass.
        passages: The passages that `context` joins, if the row has a list of them.
    """

    question: str
    context: str
    answers: tuple[Span, ...] = ()
    id: str = ""
    with_loss: bool = True
    passages: tuple[str, ...] = ()

    @classmethod
    def of(cls, question: str, context: str, *rest: Any) -> "Item":
        """Make an item from a context that may join several passages, with marks between them."""
        passages = tuple(readable_passages(context)) if is_joined(context) else ()
        return cls(question, readable(context), *rest)._replace(passages=passages)


class Reading(NamedTuple):
    """A reader's answer to an `Item`.

    Args:
        text: The answer, or "" if the reader abstains.
        span: Where the answer is in the context, if the reader points at it.
        loss: The negative log-likelihood of the item's gold answer, if the reader has one.
        is_cut: Whether the reply ran into the limit that was set on its length.
    """

    text: str
    span: Span | None = None
    loss: float | None = None
    is_cut: bool = False


class Unanswered(InputError):
    """The error for items that a reader cannot answer.

    Args:
        reader: The reader's name.
        reasons: For each such item, the cause and the cure.
        readings: What it has read of the other items already, so that they are not read again.
    """

    def __init__(
        self, reader: str, reasons: Mapping[Item, str], readings: Mapping[Item, Reading] | None = None
    ) -> None:
        item, reason = next(iter(reasons.items()))
        super().__init__(f"{reader} cannot answer {item.id or item.question[:60]!r}: {reason}")
        self.reasons, self.readings = reasons, readings or {}


@runtime_checkable
class Answerer(Protocol):
    """Any reader: a model, a function, an endpoint, or a file of predictions."""

    @property
    def name(self) -> str: ...

    @property
    def can_abstain(self) -> bool:
        """Whether it may give no answer."""

    @property
    def fingerprint(self) -> str:
        """The same for one reader under two names."""

    @property
    def cache_key(self) -> str | None:
        """All that a reading depends on, besides its item's texts. With None, no reading is stored."""

    def read(self, items: Sequence[Item]) -> list[Reading]:
        """Answer a batch of questions.

        It never gives "" for a failure, since that is scored as "no answer". It raises `Unanswered` for items
        that it can never answer: they are left out, and the rest are asked again. Any other exception stops
        the run.

        Args:
            items: The questions, with their contexts.

        Returns:
            A `Reading` for each item, in order.
        """
