"""What scoring, attacking and training need of a reader."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from tta_edit.edits.edit import Span

if TYPE_CHECKING:
    from tta_edit.models.reader import Item


class Reading(NamedTuple):
    """A reader's answer, which is "" if it abstains."""

    text: str
    #: Where the answer is in the context, if the reader points at it.
    span: Span | None = None
    #: The negative log-likelihood of the item's gold answer, if the reader has one.
    loss: float | None = None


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

    def read(self, items: "Sequence[Item]") -> list[Reading]:
        """One reading an item, in order. A reader that fails raises: no failure passes for an answer."""
