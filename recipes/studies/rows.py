"""Writing paragraphs as JSON Lines in the Hugging Face layout."""

import json
from collections.abc import Iterable
from pathlib import Path

from tta_edit.labels.examples import Paragraph


def write_rows(paragraphs: Iterable[Paragraph], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for paragraph in paragraphs:
            for question in paragraph.questions:
                answers = {
                    "text": [answer.text for answer in question.answers],
                    "answer_start": [answer.start for answer in question.answers],
                }
                row = {"id": question.id, "context": paragraph.context, "question": question.text}
                print(json.dumps({**row, "answers": answers}), file=file)
