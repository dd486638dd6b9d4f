"""Paragraphs and their questions, from any source that we read."""

import json
from pathlib import Path

from tta_edit.data.examples import Answer, Paragraph, Question
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError


def load_paragraphs(
    source: str | Path, split: str | None = None, options: ReadOptions | None = None
) -> list[Paragraph]:
    try:
        document = json.loads(Path(source).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{source}: {error}: give the path of a SQuAD JSON file") from error
    groups: dict[str, list[Question]] = {}
    for article in document["data"]:
        for paragraph in article["paragraphs"]:
            for qa in paragraph["qas"]:
                answers = tuple(Answer(answer["text"], answer["answer_start"]) for answer in qa["answers"])
                question = Question(str(qa["id"]), qa["question"], answers)
                groups.setdefault(paragraph["context"], []).append(question)
    return [Paragraph(context, tuple(questions)) for context, questions in groups.items()]
