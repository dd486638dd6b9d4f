"""Paragraphs as rows in the Hugging Face layout."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tta_edit.labels.examples import Paragraph


def rows_of(paragraphs: Iterable[Paragraph]) -> list[dict[str, Any]]:
    return [
        {
            "id": question.id,
            "context": paragraph.context,
            "question": question.text,
            "answers": {
                "text": [answer.text for answer in question.answers],
                "answer_start": [answer.start for answer in question.answers],
            },
        }
        for paragraph in paragraphs
        for question in paragraph.questions
    ]


def write_rows(paragraphs: Iterable[Paragraph], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for paragraph in paragraphs:
            file.writelines(json.dumps(row) + "\n" for row in rows_of([paragraph]))
