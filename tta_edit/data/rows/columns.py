"""Which of a row's fields hold the context, the question, the answer, its offset and the id."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from tta_edit.data.options import ReadOptions

#: What a retriever returned, as Ragas and DeepEval name it.
RETRIEVED_NAMES = ("retrieved_contexts", "retrieval_context")
PASSAGE_NAMES = (*RETRIEVED_NAMES, "passages", "paragraphs", "reference_contexts")
#: Those tools' names for the question.
INPUT_NAMES = ("user_input", "input")
#: The usual names of each column, likeliest first.
USUAL_NAMES = {
    "context": ("context", "contexts", "paragraph", "passage", "text", *PASSAGE_NAMES),
    "question": ("question", "questions", "query", *INPUT_NAMES),
    "answer": ("answers", "answer_text", "answer_texts", "answers_text", "answer"),
    "start": ("answer_start", "answer_starts", "answers_answer_start", "answer_offset", "start_char"),
    "id": ("id", "qid", "question_id", "uid"),
}
#: The names of an answer's text and offset inside an object such as SQuAD's.
TEXT_NAMES = ("text", "answer_text", "answer")
START_NAMES = (*USUAL_NAMES["start"], "start", "start_offset", "offset")
#: The field of a paragraph that lists its questions, in SQuAD and in DROP.
QUESTION_LISTS = ("qas", "qa_pairs")


class Columns(NamedTuple):
    context: str | None = None
    question: str | None = None
    answer: str | None = None
    start: str | None = None
    id: str | None = None


@lru_cache(maxsize=1024)
def plain(name: Any) -> str:
    """`Answer Start`, `answerStart` and `answer.start` are all `answer_start`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)).casefold()
    return re.sub(r"\W+", "_", words).strip("_")


def find_name(names: Iterable[str], *wanted: str) -> str | None:
    """The first of `wanted` that is among `names`, as it is spelled there."""
    return first_among(tuple(names), wanted)


@lru_cache(maxsize=4096)
def first_among(names: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    for target in wanted:
        if alike := [name for name in names if plain(name) == plain(target)]:
            return target if target in alike else alike[0]
    return None


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...], options: ReadOptions) -> Columns:
    given = {role: name for role in USUAL_NAMES if (name := options.column(role))}
    found = {role: find_name(names, name) for role, name in given.items()}
    free = [name for name in names if name not in found.values()]
    columns = Columns(**{role: find_name(free, *usual) for role, usual in USUAL_NAMES.items()} | found)
    if columns.answer is None and columns.start and "answer" not in given:
        # Beside a context and an offset, as Haystack writes them, `text` is the answer.
        return columns._replace(answer=find_name((name for name in free if name not in columns), "text"))
    return columns


def no_such_column(role: str, names: Iterable[Any], options: ReadOptions) -> str:
    listed = ", ".join(map(shorten, names))
    wanted = repr(options.column(role)) if options.column(role) else role
    return f"there is no {wanted} field among {listed or 'none'}: add it, or name it with --{role}-column"


def shorten(value: Any, width: int = 60) -> str:
    """A user's value, fit to quote in a one-line message."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 3] + "...")
