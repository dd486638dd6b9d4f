"""What a worker times. The peers' environment imports this too, so it needs the standard library alone."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any


@dataclass(frozen=True)
class Settings:
    adversary: str | None
    seed: int
    search_seconds: float


class Editor(ABC):
    """Making one loads its models."""

    #: The distributions whose versions are reported.
    packages: tuple[str, ...] = ()
    #: How it was set up, for the reader of the table.
    note = ""
    #: Trained parameters, by what they belong to.
    parameters: dict[str, int] | None = None
    #: How many paragraphs it has given up on. Its true time is then longer than the one measured.
    cut_short = 0

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def edit(self, texts: list[str], share: float) -> list[Any]:
        """The timed work: a result for each text, with `share` of its words swapped if that is a setting."""

    def reworded(self, result: Any) -> str | None:
        """The text whose changed words are counted, if there is one. This is not timed."""
        return result


def words(text: str) -> list[str]:
    """Case and the spacing of punctuation are left out, because some peers do not keep them."""
    return re.findall(r"\w+", text.lower())


def changed_words(source: str, edited: str) -> int:
    before = words(source)
    blocks = SequenceMatcher(None, before, words(edited), autojunk=False).get_matching_blocks()
    return len(before) - sum(block.size for block in blocks)


def swap_count(text: str, share: float) -> int:
    return max(1, round(share * len(words(text))))
