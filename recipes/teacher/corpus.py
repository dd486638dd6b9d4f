"""The training text, in one fixed order. Its parses are kept in `runs/`, since every step needs them."""

import argparse
import hashlib
import random
from pathlib import Path

from spacy.tokens import DocBin

from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import Passage, parser, passages


def add_corpus_flags(flags: argparse.ArgumentParser, paragraphs: int) -> None:
    flags.add_argument("data", nargs="+", help="Training files.")
    flags.add_argument("--paragraphs", type=int, default=paragraphs, help="The most to take from each file.")


def read_corpus(args: argparse.Namespace) -> list[Passage]:
    found: list[Passage] = []
    for file in args.data:
        paragraphs = load_paragraphs(file)
        random.Random(0).shuffle(paragraphs)
        for paragraph in paragraphs[: args.paragraphs]:
            # Probes are listed only on answers, where most are used.
            answers = [question.answers[0].span for question in paragraph.questions if question.answers]
            found += passages(paragraph.context, focus=answers)
    return parsed(found)


def parsed(found: list[Passage]) -> list[Passage]:
    texts = [passage.text for passage in found]
    path = Path("runs/teacher", hashlib.sha256(ascii(texts).encode()).hexdigest()[:16] + ".spacy")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        DocBin(docs=parser().pipe(texts, batch_size=16)).to_disk(path)
    for passage, doc in zip(found, DocBin().from_disk(path).get_docs(parser().vocab), strict=True):
        passage.doc = doc
    return found
