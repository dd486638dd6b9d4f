"""Features and groups that the forms of insert share."""

from bisect import bisect_left

from tta_edit.english.analysis import Passage, Token


def size(name: str, count: int) -> str:
    return f"{name}={bisect_left((0, 1, 2, 4, 7, 11, 16, 24, 36), count)}"


def seam(before: Token, after: Token) -> tuple[str, str]:
    return f"before={before.tag_}", f"after={after.tag_}"


def sentence_numbers(passage: Passage) -> dict[int, int]:
    """For each token's index, its sentence's."""
    return {token.i: number for number, sentence in enumerate(passage.sentences) for token in sentence.tokens}


def in_order(*numbers: int) -> tuple[str, ...]:
    """Groups that keep these sentences from moving, and their words from being repeated twice."""
    return tuple(f"order {number}" for number in dict.fromkeys(numbers))
