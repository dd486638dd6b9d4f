"""A kind of edit made from a user's function."""

from collections.abc import Callable, Iterable

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage
from tta_edit.kinds.base import Kind
from tta_edit.kinds.code_version import code_version

Proposer = Callable[[Passage], Iterable[Edit]]


class FunctionKind(Kind):
    def __init__(self, name: str, propose: Proposer, keeps_meaning: bool = False) -> None:
        self.name, self.propose, self.keeps_meaning = name, propose, keeps_meaning

    @property
    def version(self) -> str:
        return f"{code_version(self.propose)} {self.keeps_meaning}"

    def candidates(self, passage: Passage) -> Iterable[Edit]:
        return self.propose(passage)
