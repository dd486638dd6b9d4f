"""A spaCy pipeline of the user's choice, in place of the default one."""

import hashlib
from pathlib import Path
from typing import Any

from tta_edit.english.analysis import parser
from tta_edit.errors import InputError

#: What the kinds of edit read from a parse, and the component that gives it.
_NEEDED = {
    "TAG": "tagger",
    "POS": "attribute_ruler",
    "DEP": "parser",
    "LEMMA": "lemmatizer",
    "ENT_IOB": "ner",
}


class Pipeline:
    """One that was given by name or folder pickles as that, and each process loads it once."""

    def __init__(self, source: Any) -> None:
        if isinstance(source, str | Path):
            source = str(Path(source).resolve() if Path(source).is_dir() else source)
        elif not hasattr(source, "pipe_names"):
            raise InputError(f"nlp is {type(source).__name__}: give a spaCy pipeline, or its name")
        self._source = source
        nlp = self._nlp
        self.name = f"{nlp.lang}_{nlp.meta['name']}"
        if nlp.lang != "en":
            raise InputError(f"the pipeline {self.name} is not for English: give one such as en_core_web_md")
        parsed = nlp("Maria Keller opened the mill in 1851.")
        if lacking := [part for label, part in _NEEDED.items() if not parsed.has_annotation(label)]:
            raise InputError(
                f"the pipeline {self.name} lacks a {lacking[0]}: give a whole one, such as en_core_web_md"
            )
        # The vocabulary's strings grow with use, and decide nothing.
        weights = nlp.to_bytes(exclude=["vocab"]) + nlp.vocab.vectors.to_bytes(exclude=["strings"])
        self.digest = hashlib.sha256(repr(nlp.pipe_names).encode() + weights).hexdigest()

    def __call__(self, text: str) -> Any:
        return self._nlp(text)

    @property
    def _nlp(self) -> Any:
        return parser(self._source) if isinstance(self._source, str) else self._source
