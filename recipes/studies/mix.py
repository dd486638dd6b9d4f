"""What an adversary's edits are: how many of each kind, where they fall, and how varied they are."""

import argparse
from collections import Counter

from recipes.studies.study import add_sample_flags, interval, print_row, sample
from tta_edit import Mutator
from tta_edit.evaluation.cases import mutations_by_question
from tta_edit.kinds.base import cost_by_effect


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_flags(parser)
    args = parser.parse_args()
    mutator = Mutator(args.adversary)
    rows: dict[str, list[tuple[int, float]]] = {}
    fifths: Counter[int] = Counter()

    for number, paragraph in enumerate(sample(args)):
        variants = mutator.variants(paragraph.context, 10, args.seed)
        first, words = variants[0], len(paragraph.context.split())
        drawn = {mutator.edit(paragraph.context, seed).text for seed in range(10)} if number < 100 else None
        additions = [edit for edit in first.edits if edit.is_addition]
        guarded = [own[0] for own in mutations_by_question(mutator, paragraph, seed=args.seed)]
        values: dict[str, list[float]] = {
            "paragraphs changed, %": [100 * bool(first.edits)],
            "questions whose context is changed, %": [100 * bool(kept.edits) for kept in guarded],
            "edits that the guard removes for a question, %": [
                100 * (edit not in kept.edits) for kept in guarded for edit in first.edits
            ],
            "distinct texts from `variants(context, 10)`": [len(variants)],
            "distinct texts from ten seeds": [len(drawn)] if drawn else [],
            "words swapped, %": [100 * sum(edit.kind == "swap" for edit in first.edits) / words],
            "words added, %": [
                100 * sum(cost_by_effect(edit, first.source)["growth"] for edit in additions) / words
            ],
            "additions that are inside a sentence, %": [
                100 * (edit.form != "sentence") for edit in additions
            ],
        }
        for kind in mutator.kinds:
            values[f"{kind}s in 100 paragraphs"] = [100 * sum(edit.kind == kind for edit in first.edits)]
        for form in ("retraction", "relative", "clause", "sentence"):
            values[f"distractors of the form `{form}`, %"] = [
                100 * (edit.form == form) for edit in additions if edit.kind == "distractor"
            ]
        for name, found in values.items():
            rows.setdefault(name, []).extend((number, value) for value in found)
        fifths.update(min(4, 5 * edit.start // len(first.source)) for edit in additions)

    print_row("what", "mean", "n")
    print_row("---", "---", "---")
    for name, pairs in rows.items():
        if pairs:
            print_row(
                name, interval((value for _, value in pairs), (group for group, _ in pairs)), len(pairs)
            )
    spread = ", ".join(f"{100 * fifths[fifth] / fifths.total():.0f}" for fifth in range(5))
    print_row("additions in each fifth of the paragraph, %", spread, fifths.total())


if __name__ == "__main__":
    main()
