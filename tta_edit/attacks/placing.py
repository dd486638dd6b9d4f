"""Where in a paragraph an added sentence goes."""

import logging
import random
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

from tta_edit.data.ids import digest
from tta_edit.data.records import moved
from tta_edit.data.survey import counted
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.joined import bodies, is_joined
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import Passage, passages
from tta_edit.english.discourse import PRONOUNS
from tta_edit.evaluation.cases import choose_cases
from tta_edit.labels.examples import Paragraph, Question

logger = logging.getLogger(__name__)

Position = Literal["end", "start", "random"]

_ENDED = re.compile(r"[.!?][\"”'’)]*(?:\[[^\]]*\])*$")
_REFERRING = PRONOUNS | {"this", "these"}


@lru_cache(maxsize=4)
def parsed(context: str) -> list[Passage]:
    """A paragraph's questions come together, and share one parse."""
    return list(passages(context))


def place(
    kind: str, sentence: str, context: str, question: Question, at: Position, rng: random.Random
) -> Mutation:
    """Add a sentence at the start, at the end, or in a random gap that splits no answer."""
    start = extent(context)[0]
    first, last = Edit(kind, start, start, f"{sentence} "), appended(kind, sentence, context)
    if at != "random":
        return Mutation(context, (first if at == "start" else last,))
    inner = [Edit(kind, gap, gap, f"{sentence} ") for gap in inner_gaps(context)]
    whole = [edit for edit in inner if not any(map(edit.breaks, kept_spans(question)))]
    return Mutation(context, (rng.choice([first, *whole, last]),))


def kept_spans(question: Question) -> list[Span]:
    return [*(answer.span for answer in question.answers), *question.keep]


def appended(kind: str, sentence: str, context: str) -> Edit:
    end = extent(context)[1]
    return Edit(kind, end, end, sentence if context[:end][-1:].isspace() else f" {sentence}")


def extent(context: str) -> tuple[int, int]:
    """Find the text's two ends. In a list of passages, these are its first word and its last."""
    filled = [(start, context[start:end]) for start, end in bodies(context) if context[start:end].strip()]
    if not (filled and is_joined(context)):
        return 0, len(context)
    (low, first), (high, last) = filled[0], filled[-1]
    return low + len(first) - len(first.lstrip()), high + len(last.rstrip())


def inner_gaps(context: str) -> Iterator[int]:
    """Find where sentences start, except those whose first word would then refer to the added one."""
    for passage in parsed(context):
        for sentence in passage.sentences:
            start = passage.offset + sentence.start
            refers_back = sentence.tokens[0].lower_ in _REFERRING or sentence.tokens.text[0].islower()
            before = context[max(0, start - 80) : start]
            if not refers_back and before[-1:].isspace() and _ENDED.search(before.rstrip()):
                yield start


def move_distractors(
    paragraphs: Sequence[Paragraph], seed: int = 0, position: Position = "random"
) -> list[Paragraph]:
    """Move each attacked copy's last sentence.

    Copies are found by their ids. One that is not its original plus an ending is left out, with a warning.

    Args:
        paragraphs: Originals, with copies that end in an added sentence, as in AddOneSent.
        seed: Fixes the random places.
        position: Where the sentence goes: at the "end", the "start", or a "random" gap between sentences.

    Returns:
        The originals as they are, and the copies with the same ids and mended offsets.
    """
    groups: dict[str, list[Question]] = {}
    cases, left_out = choose_cases(paragraphs), 0
    contexts = {case.place: case.context for case in cases}
    for case in cases:
        context, question = case.context, case.question
        if case.original != case.place:
            source = contexts.get(case.original, "").rstrip()
            sentence = context[len(source) :].strip()
            reach = max((end for _, end in kept_spans(question)), default=0)
            if not (source and sentence and context.startswith(source)) or reach > len(source):
                left_out += 1
                continue
            rng = random.Random(digest(seed, question.id))
            mutation = place("addsent", sentence, source, question, position, rng)
            context, question = mutation.text, moved(question, mutation)
        groups.setdefault(context, []).append(question)
    if left_out:
        logger.warning("Left out %s: no sentence was appended.", counted(left_out, "attacked question"))
    return [Paragraph(context, tuple(questions)) for context, questions in groups.items()]
