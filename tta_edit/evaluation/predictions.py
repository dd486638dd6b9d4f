"""Answers that were made elsewhere, in SQuAD's official format, as a reader."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tta_edit.data.formats.json_files import loads
from tta_edit.data.formats.streams import check_fits_memory, open_text, unpacked_size
from tta_edit.data.ids import digest
from tta_edit.data.rows.columns import shorten
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case
from tta_edit.models.protocol import Item, Reading, Unanswered

_CURE = "answer the questions that --export writes with these flags"
MISSING = f"a prediction is missing: {_CURE}"
_FORMAT = 'write {"ID": "the answer", ...}, with "" for no answer'


def require_distinct_ids(cases: Sequence[Case]) -> None:
    """Refuse data in which two files share an id. Within one file, ids are always distinct."""
    name, uses = Counter(case.question.id for case in cases).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two files have the id {shorten(name)}, and predictions go by id: score them apart")


class Predictions:
    """A reader that looks each answer up by its id. For a null or absent one, the reason is `missing`."""

    can_abstain = True
    cache_key = None

    def __init__(self, path: str | Path, missing: str = MISSING) -> None:
        self._missing = missing
        self.name, path = str(path), Path(path)
        if not path.is_file():
            raise InputError(f"{path}: there is no such file of predictions: check the path")
        check_fits_memory(path, unpacked_size(path))
        with open_text(path, "utf-8", cure="save it as UTF-8") as stream:
            answers = loads(stream.read(), path)
        if not isinstance(answers, dict):
            raise InputError(f"{path}: it is no JSON object: {_FORMAT}")
        for name, answer in answers.items():
            if not isinstance(answer, str | None):
                raise InputError(f"{path}: the prediction for {shorten(name)} is not text: {_FORMAT}")
        self.answers: dict[str, str] = {name: text for name, text in answers.items() if text is not None}
        self.fingerprint = digest(self.answers).hex()

    def require_mutated(self, cases: Sequence[Case]) -> None:
        """Refuse answers to clean text alone: only unedited questions would be scored, with a drop of 0."""
        ids = {question.id for case in cases for text, question in case.asked if text != case.context}
        if ids and ids.isdisjoint(self.answers):
            raise InputError(f"{self.name} has no prediction for a mutated text: {_CURE}")

    def read(self, items: Sequence[Item]) -> list[Reading]:
        if missing := [item for item in items if item.id not in self.answers]:
            raise Unanswered(self.name, dict.fromkeys(missing, self._missing))
        return [Reading(self.answers[item.id]) for item in items]
