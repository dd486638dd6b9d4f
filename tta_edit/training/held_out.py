"""The paragraphs that a run with no `--dev` keeps out of training, to be scored on."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from tta_edit.data.documents import document_names
from tta_edit.data.families import SIMILARITY, find_families
from tta_edit.data.ids import digest, find_originals
from tta_edit.data.records import Entry, Record
from tta_edit.labels.examples import Paragraph
from tta_edit.training.config import TrainConfig

SHARE, MOST_QUESTIONS = 0.25, 60
#: With less, a figure would be noise. The intervals resample paragraphs.
FEWEST_QUESTIONS, FEWEST_PARAGRAPHS = 8, 3


def hold_out(
    data: list[Paragraph], trained: list[Paragraph], records: list[Record], config: TrainConfig
) -> tuple[list[Paragraph], list[Paragraph]]:
    """What is left of `trained`, and the paragraphs of `data` to score on: none if there are too few.

    A sample that `max_paragraphs` drew is left whole. `records`, if there are any, name the documents.
    """
    scorable, contexts = _scorable(data), {paragraph.context for paragraph in trained}
    is_sample = len(trained) == config.max_paragraphs < len(data)
    total = sum(len(paragraph.questions) for paragraph in scorable)
    wanted = min(round(SHARE * total), MOST_QUESTIONS, config.dev_questions)
    fewest = min(FEWEST_QUESTIONS, config.dev_questions)
    if wanted < fewest:
        return trained, []
    for family_of in _families(records or list(map(_as_record, data))):
        closed = {family_of[context] for context in contexts if is_sample}
        free = [paragraph for paragraph in scorable if family_of[paragraph.context] not in closed]
        chosen = _choose(free, family_of, wanted, config.seed)
        held = [paragraph for paragraph in free if family_of[paragraph.context] in chosen]
        count = sum(len(paragraph.questions) for paragraph in held)
        is_enough = count >= fewest and len(held) >= FEWEST_PARAGRAPHS
        if is_enough and count >= 0.75 * wanted:
            break
    rest = [paragraph for paragraph in trained if family_of[paragraph.context] not in chosen]
    return (rest, held) if is_enough and rest else (trained, [])


def _scorable(data: list[Paragraph]) -> list[Paragraph]:
    """With their answerable questions alone, and without mutated copies unless there is nothing else."""
    answerable = [question for paragraph in data for question in paragraph.questions if question.answers]
    copies = find_originals(answerable)
    kept = {question for question in answerable if question.id not in copies} or set(answerable)
    return [
        Paragraph(paragraph.context, questions)
        for paragraph in data
        if (questions := tuple(filter(kept.__contains__, paragraph.questions)))
    ]


def _as_record(paragraph: Paragraph) -> Record:
    return Record(paragraph.context, tuple(Entry("", {}, question=one) for one in paragraph.questions))


def _families(records: list[Record]) -> Iterator[dict[str, Hashable]]:
    """Each context's family: first by document, and then by copies and near-duplicates alone."""
    for by_document in (True, False):
        names = document_names(records, None) if by_document else [set() for _ in records]
        families = find_families(records, names, by_document, SIMILARITY)
        yield {record.context: families.find(index) for index, record in enumerate(records)}


def _choose(free: list[Paragraph], family_of: dict[str, Hashable], wanted: int, seed: int) -> set[Hashable]:
    """Whole families with up to `wanted` questions in all. None has over half, so that they vary."""
    sizes, contexts = Counter[Hashable](), defaultdict(list)
    for paragraph in free:
        sizes[family_of[paragraph.context]] += len(paragraph.questions)
        contexts[family_of[paragraph.context]].append(paragraph.context)
    chosen, left = set(), wanted
    for family in sorted(sizes, key=lambda family: digest(seed, min(contexts[family]))):
        if sizes[family] <= min(left, wanted / 2):
            chosen.add(family)
            left -= sizes[family]
    return chosen
