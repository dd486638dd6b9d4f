"""A scorer of the user's own, such as a model as judge."""

from collections.abc import Callable
from functools import cache
from typing import Any

from tta_edit.errors import InputError
from tta_edit.evaluation.marking import Mark
from tta_edit.labels.examples import Question
from tta_edit.models.function import import_function, names_function

#: From a question, a reply and the gold answers to a score from 0 to 1.
Metric = Callable[[str, str, list[str]], float]


class UserMetric:
    """It is asked once about each distinct reply to a question, since a judge is slow and may waver."""

    def __init__(self, source: Metric | str) -> None:
        score = import_function(source) if isinstance(source, str) and names_function(source) else source
        if not callable(score):
            raise InputError(
                f"the metric is {source!r}: give a function of question, reply and golds, or MODULE:FUNCTION"
            )
        self._score = cache(lambda question, reply, golds: _checked(score(question, reply, list(golds))))

    def added_to(self, one: Mark, question: Question) -> Mark:
        """Where there is no gold answer, only declining is right, and the scorer is not asked."""
        golds = tuple(question.golds)
        return one._replace(custom=self._score(question.text, one.text, golds) if golds else one.contains)


def _checked(score: Any) -> float:
    if not (hasattr(score, "__float__") and 0 <= float(score) <= 1):
        raise InputError(f"the metric returned {score!r:.60}: return a number from 0 to 1")
    return float(score)
