"""What a reader that writes its answers is asked."""

import re
from pathlib import Path

from tta_edit.errors import InputError
from tta_edit.models.protocol import Item

NO_ANSWER = "unanswerable"
_TASK = "{context}\n\nAnswer the question with a few words from the text above."
ANSWERING_PROMPT = _TASK + "\n\nQuestion: {question}"
ABSTAINING_PROMPT = _TASK + f' If the text does not say, reply "{NO_ANSWER}".' + "\n\nQuestion: {question}"

_FIELD = re.compile(r"\{(context|question)\}")


def load_prompt(prompt: str) -> str:
    """The prompt itself, or the one in the file that it names."""
    if not _FIELD.search(prompt) and len(prompt) < 256 and Path(prompt).is_file():
        try:
            prompt = Path(prompt).read_text("utf-8-sig").strip()
        except UnicodeError:
            raise InputError(f"{prompt}: it is not UTF-8 text: save it as UTF-8") from None
    if len(set(_FIELD.findall(prompt))) < 2:
        raise InputError("the prompt must hold {context} and {question}: give such a text or file")
    return prompt


def filled(prompt: str, item: Item) -> str:
    """Other braces, in the prompt or in the texts, stay as they are."""
    text = _FIELD.sub(lambda field: getattr(item, field[1]).strip(), prompt)
    return text.encode(errors="replace").decode()  # Nothing takes half a surrogate pair.
