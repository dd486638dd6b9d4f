"""What scoring, attacking and training need of a reader."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from tta_edit.edits.edit import Span
from tta_edit.edits.joined import is_joined, readable, readable_passages
from tta_edit.errors import InputError


class Item(NamedTuple):
    """A question on a context, with the spans of its gold answers: none if it is unanswerable."""

    question: str
    context: str
    answers: tuple[Span, ...] = ()
    #: The question's id, for a reader that looks its answers up.
    id: str = ""
    #: Off, it spares a reader for which the loss is a second pass.
    with_loss: bool = True
    #: The passages that `context` joins, if the row has a list of them.
    passages: tuple[str, ...] = ()

    @classmethod
    def of(cls, question: str, context: str, *rest: Any) -> "Item":
        """From a context that may be a list of passages, with the marks that part them."""
        passages = tuple(readable_passages(context)) if is_joined(context) else ()
        return cls(question, readable(context), *rest)._replace(passages=passages)


class Reading(NamedTuple):
    """A reader's answer, which is "" if it abstains."""

    text: str
    #: Where the answer is in the context, if the reader points at it.
    span: Span | None = None
    #: The negative log-likelihood of the item's gold answer, if the reader has one.
    loss: float | None = None
    #: Whether the reply ran into the limit that we set on its length.
    is_cut: bool = False


class Unanswered(InputError):
    """Items that a reader failed on, each with the cause and the cure. It can answer the others.

    `readings` has those of the others that it has read already, so that they are not read again.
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
        """One reading an item, in order. A reader that fails raises: no failure passes for an answer."""
