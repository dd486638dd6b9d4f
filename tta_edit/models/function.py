"""A Python function as a reader."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tta_edit.errors import InputError
from tta_edit.models.protocol import Reading

if TYPE_CHECKING:
    from tta_edit.models.reader import Item

#: From a question and its context to the answer, or to "" for none.
AnswerFunction = Callable[[str, str], str]


class FunctionReader:
    can_abstain = True
    #: Nobody can tell what a function's answers depend on.
    cache_key = None

    def __init__(self, answer: AnswerFunction) -> None:
        self.answer = answer
        self.name = getattr(answer, "__name__", type(answer).__name__)
        #: Two closures of one function can answer differently, and so can one function in two runs.
        self.fingerprint = f"{self.name} {os.getpid()} {id(answer)}"

    def __repr__(self) -> str:
        return f"FunctionReader({self.name})"

    def read(self, items: "Sequence[Item]") -> list[Reading]:
        return [Reading(self._checked(self.answer(item.question, item.context))) for item in items]

    def _checked(self, answer: object) -> str:
        if not isinstance(answer, str):
            raise InputError(
                f'the reader {self.name} returned {type(answer).__name__}: return text, or "" for no answer'
            )
        return answer
