"""What an adversary's edits are: how much of the text and how many of the questions each kind reaches."""

import argparse
from collections import defaultdict
from collections.abc import Iterator

from recipes.studies.study import Asked, add_sample_flags, closed_in, interval, mutate, print_row, sample
from tta_edit import Mutation, Mutator
from tta_edit.edits.edit import overlap
from tta_edit.labels.examples import Paragraph
from tta_edit.labels.grounds import evidence, sentence_spans

Figure = tuple[str, float]


def without_questions(mutator: Mutator, variants: list[Mutation], seed: int) -> Iterator[Figure]:
    context, edits = variants[0].source, variants[0].edits
    yield "paragraphs changed, %", 100 * bool(edits)
    yield "distinct texts among ten variants", len(variants)
    yield "words swapped, %", 100 * sum(edit.kind == "swap" for edit in edits) / len(context.split())
    for kind in ("swap", "insert", "reorder"):
        yield f"paragraphs with an edit of kind `{kind}`, %", 100 * any(edit.kind == kind for edit in edits)
    yield "paragraphs with a sentence moved, %", 100 * any(edit.form == "sentence" for edit in edits)
    sentences = (context[start:end] for start, end in sentence_spans(context))
    for sentence in [sentence for sentence in sentences if 6 <= len(sentence.split()) <= 15][:2]:
        yield "single sentences of 6 to 15 words changed, %", 100 * bool(mutator.edit(sentence, seed).edits)


def with_questions(paragraph: Paragraph, asked: list[Asked]) -> Iterator[Figure]:
    sensitive = closed_in(paragraph.context)
    for question, mutation in asked:
        sort = "answerable" if question.answers else "unanswerable"
        forms = [edit.form for edit in mutation.edits if edit.is_probe]
        yield f"{sort} questions with a probe, %", 100 * bool(forms)
        yield f"{sort} questions with `addsent`, %", 100 * ("addsent" in forms)
        place = question.answers[0].span if question.answers else evidence(question, paragraph.context)
        is_spared = any(overlap(place, span) for span in sensitive)
        yield f"{sort} questions on a sensitive sentence, %", 100 * is_spared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    parser.add_argument("--strength")
    args = parser.parse_args()
    mutator = Mutator(args.adversary, strength=args.strength)
    rows: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    forms: defaultdict[str, list[tuple[int, str | None]]] = defaultdict(list)
    for number, paragraph in enumerate(sample(args)):
        variants, asked = (
            mutator.variants(paragraph.context, 10, args.seed),
            mutate(mutator, [paragraph], args.seed),
        )
        for name, value in (
            *without_questions(mutator, variants, args.seed),
            *with_questions(paragraph, asked),
        ):
            rows[name].append((number, value))
        forms["`edit`'s inserts"] += [(number, e.form) for e in variants[0].edits if e.kind == "insert"]
        forms["aimed probes"] += [(number, e.form) for _, one in asked for e in one.edits if e.is_probe]
    for among, made in forms.items():
        for form in sorted({str(form) for _, form in made}):
            rows[f"`{form}` among {among}, %"] = [(n, 100 * (own == form)) for n, own in made]
    print_row("what", "mean", "n")
    print_row("---", "---", "---")
    for name, pairs in rows.items():
        print_row(name, interval((value for _, value in pairs), (group for group, _ in pairs)), len(pairs))


if __name__ == "__main__":
    main()
