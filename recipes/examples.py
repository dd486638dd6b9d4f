"""Show a natural edit, and a distractor with its question, from a file that `augment` wrote."""

import argparse
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tta_edit.data.edit_log import mutation_of, read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.printing import WIDEST_PROSE
from tta_edit.evaluation.profile import excerpt_of
from tta_edit.kinds.registry import kind_of

NATURAL, AIMED = (
    "An edit that keeps the meaning:",
    "A distractor, which is invented and aimed at one question:",
)


def examples(augmented: Path) -> Iterator[tuple[str, list[str]]]:
    """Each edit alone in its paragraph, under its heading."""
    questions = {q.id: q for paragraph in load_paragraphs(augmented) for q in paragraph.questions}
    for entry in (entry for entry in read_log(augmented)[1] if entry["id"]):
        mutation, question = mutation_of(entry), questions[entry["source_id"]]
        for edit in mutation.edits:
            shown = excerpt_of(mutation.with_edits([edit]), edit)
            if not kind_of(edit).invents:
                yield NATURAL, [shown]
            elif question.answers and kind_of(edit).bears_on(edit, question, mutation.source):
                yield AIMED, [question.text, shown, f'The answer is still "{question.golds[0]}".']


def show(augmented: Path) -> None:
    found = list(examples(augmented))
    for heading in (NATURAL, AIMED):
        lines = next((lines for own, lines in found if own == heading), ["This adversary made none."])
        print(f"\n{heading}")
        for line in lines:
            print(textwrap.fill(line, WIDEST_PROSE, initial_indent="  ", subsequent_indent="    "))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("augmented", type=Path, help="With its originals, and its edit log beside it.")
    show(parser.parse_args().augmented)
