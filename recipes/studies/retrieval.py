"""Readers' verdicts and profiles on rows of ten passages, built from a SQuAD file.

A row has the gold passage among nine from nearby paragraphs, none of which has the answer. Passages are
whole sentences, cut to a length, since a reader's time goes by their tokens.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import tta_edit
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Span
from tta_edit.labels.examples import Paragraph
from tta_edit.labels.grounds import evidence, sentence_spans

READERS = ("distilbert/distilbert-base-uncased-distilled-squad", "google/flan-t5-small")
PASSAGES = 10
#: A row's other passages come from this many paragraphs on each side, and so mostly from its article.
NEARBY = 20


def cut(context: str, core: Span, most: int) -> str:
    """The span with the sentences after and before it that fit, or "" if it is too long itself."""
    start, end = core
    sentences = sentence_spans(context)
    end = max((b for _, b in sentences if end <= b <= start + most), default=end)
    start = min((a for a, _ in sentences if end - most <= a <= start), default=start)
    return context[start:end] if end - start <= most else ""


def rows_of(paragraphs: Sequence[Paragraph], most: int, seed: int) -> Iterator[dict[str, Any]]:
    """In a random order, one question of each paragraph."""
    rng = random.Random(seed)
    openings = [cut(one.context, sentence_spans(one.context)[0], most) for one in paragraphs]
    for number in rng.sample(range(len(paragraphs)), len(paragraphs)):
        context = paragraphs[number].context
        if not (questions := [one for one in paragraphs[number].questions if one.answers]):
            continue
        question = rng.choice(questions)
        gold, golds = cut(context, evidence(question, context), most), list(dict.fromkeys(question.golds))
        near = [*openings[max(0, number - NEARBY) : number], *openings[number + 1 : number + 1 + NEARBY]]
        others = [text for text in near if text and not any(x.lower() in text.lower() for x in golds)]
        if gold and len(others) >= PASSAGES - 1:
            passages = rng.sample(others, PASSAGES - 1)
            passages.insert(rng.randrange(PASSAGES), gold)
            yield {"id": question.id, "question": question.text, "contexts": passages, "answers": golds}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="A SQuAD file.")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--reader", action="append", help=f"By default {' and '.join(READERS)}.")
    parser.add_argument("--characters", type=int, default=300, help="The most in a passage.")
    parser.add_argument("--profile-questions", type=int, default=60)
    parser.add_argument("--adversary", default="shipped")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(arguments)
    rows = list(islice(rows_of(load_paragraphs(args.data), args.characters, args.seed), args.rows))
    result = tta_edit.evaluate(
        rows, args.reader or READERS, args.adversary, profile_questions=args.profile_questions, seed=args.seed
    )
    print(result)
    texts = [text for case in result.cases for text in {text for text, _ in case.asked}]
    print(f"\nEach reader read {len(texts):,} texts, of {sum(len(x.split()) for x in texts):,} words in all.")


if __name__ == "__main__":
    main()
