"""The training text, in one fixed order."""

import argparse
import random

from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import Passage, passages


def add_corpus_flags(parser: argparse.ArgumentParser, paragraphs: int) -> None:
    parser.add_argument("data", nargs="+", help="Training files.")
    parser.add_argument("--paragraphs", type=int, default=paragraphs, help="The most to take from each file.")


def read_corpus(args: argparse.Namespace) -> list[Passage]:
    found = []
    for file in args.data:
        contexts = [paragraph.context for paragraph in load_paragraphs(file)]
        random.Random(0).shuffle(contexts)
        found += [passage for context in contexts[: args.paragraphs] for passage in passages(context)]
    return found
