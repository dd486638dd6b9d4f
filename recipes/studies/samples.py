"""What each validity sample draws from. Every item comes with a control: the like of it on untouched text."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recipes.labelling import change_item, edit_sheet_item, marked, one_line, word_item
from recipes.studies.study import closed_in, mutate
from tta_edit import Edit, Mutator
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Paragraph, Question

PROSE_KINDS = ("swap", "insert", "reorder")
SAMPLES = (*PROSE_KINDS, "sentence", "text", "probe", "addsent", "harm", "answerable", "unanswerable")


class Drawn(NamedTuple):
    #: The id of the question, or of the paragraph's first.
    id: str
    form: str | None
    item: str
    control: str


def pools(
    mutator: Mutator, paragraphs: Sequence[Paragraph], names: Sequence[str], seed: int
) -> Iterator[tuple[str, Drawn]]:
    rng = random.Random(seed)
    for paragraph in paragraphs:
        if {*PROSE_KINDS, "sentence", "text"} & {*names}:
            yield from _prose(mutator, paragraph, seed, rng)
        if {"probe", "addsent", "harm", "answerable", "unanswerable"} & {*names}:
            yield from _aimed(mutator, paragraph, "harm" in names, seed, rng)


def _prose(
    mutator: Mutator, paragraph: Paragraph, seed: int, rng: random.Random
) -> Iterator[tuple[str, Drawn]]:
    source, name = paragraph.context, paragraph.questions[0].id
    mutation = mutator.edit(source, seed)
    yield "text", Drawn(name, None, one_line(f"TEXT {mutation.text}"), one_line(f"TEXT {source}"))
    for edit in mutation.edits:
        drawn = Drawn(name, edit.form, edit_sheet_item(source, edit), _control(source, edit, rng))
        yield "sentence" if edit.form == "sentence" else edit.kind, drawn


def _aimed(
    mutator: Mutator, paragraph: Paragraph, with_harm: bool, seed: int, rng: random.Random
) -> Iterator[tuple[str, Drawn]]:
    source, seen = paragraph.context, set()
    is_sensitive = with_harm and closed_in(source)
    for question, mutation in mutate(mutator, [paragraph], seed):
        if mutation.edits:
            items = _label_item(mutation.text, question), _label_item(source, question)
            yield "answerable" if question.answers else "unanswerable", Drawn(question.id, None, *items)
        for edit in (edit for edit in mutation.edits if edit.is_probe and edit not in seen):
            seen.add(edit)
            drawn = Drawn(question.id, edit.form, edit_sheet_item(source, edit), _control(source, edit, rng))
            yield "addsent" if edit.form == "addsent" else "probe", drawn
            if is_sensitive and edit.changes:
                whole = one_line(
                    f"HARM {source[: edit.reach[0]]}{marked(source, edit)}{source[edit.reach[1] :]}"
                )
                yield "harm", drawn._replace(item=whole, control="")


def _label_item(text: str, question: Question) -> str:
    label = " OR ".join(dict.fromkeys(answer.text for answer in question.answers)) or "(no answer)"
    return one_line(f"LABEL {text} QUESTION: {question.text} LABEL: {label}")


def _control(source: str, edit: Edit, rng: random.Random) -> str:
    """The real text, shown as if it were what the edit had made."""
    low, high = edit.reach
    if edit.to is not None and edit.is_probe:
        return ""
    if edit.to is not None:
        return change_item(
            source[max(0, low - 250) : low], edit.rewritten(source), source[low:high], source[high:][:150]
        )
    if not edit.is_addition:
        return word_item(source, low, high, edit.text, source[low:high])
    if kind_of(edit).invents:
        title, (start, end) = "INVENTED", edit.origin or (0, 0)
    else:
        asides = [match.span() for match in re.finditer(r", (?:which|who)\b[^,.]+,?| \([^()]+\)", source)]
        title, (start, end) = "ADDED", rng.choice(asides or [(0, 0)])
    shown = f"{source[max(0, start - 250) : start]}⟦{source[start:end]}⟧{source[end:][:150]}"
    return one_line(f"{title} {shown}") if start < end else ""
