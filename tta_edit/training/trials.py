"""A paragraph's candidate edits, and the trials in which the readers get a sample of them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from tta_edit.adversary.heads import slot
from tta_edit.adversary.judge import Judge
from tta_edit.adversary.screening import accepted
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import passages
from tta_edit.english.lexicon import words_pattern
from tta_edit.kinds.proposals import Proposal, proposal_for
from tta_edit.kinds.registry import BUILT_IN_KINDS, GUARD, kind_of
from tta_edit.kinds.strength import full_repertoire
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.labels.grounds import evidence
from tta_edit.labels.objections import BREAKS_ANSWER
from tta_edit.models.protocol import Item
from tta_edit.training.config import TrainConfig


class Trial(NamedTuple):
    """An edit of a context, tried on one of its questions."""

    edit: Edit
    question: Question
    context: str
    #: What a reader gets: the excerpt without the edit, and with it.
    items: tuple[Item, Item]
    #: The edit's place among the candidates, and the number of candidates that this trial stands for.
    row: int = 0
    weight: float = 1.0


@dataclass
class Candidates:
    """The edits that the teams may make to a paragraph, and what is known of them without the readers."""

    paragraph: Paragraph
    #: How many of its questions enter the loss.
    questions: int
    proposals: list[Proposal]
    #: The proposals' edits, in the offsets of the whole context.
    edits: list[Edit]
    #: [edit]: the share of the questions on which it bears, and which the guard lets it reach.
    bearing: np.ndarray
    #: [edit]: the share of the questions on which it bears, but for which the guard rejects it.
    rejected: np.ndarray
    trials: list[Trial] = field(default_factory=list)


def find_candidates(
    paragraph: Paragraph, both_abstain: bool, config: TrainConfig, judge: Judge
) -> Candidates:
    """Unless both readers can abstain, only the answerable questions count."""
    context = paragraph.context
    questions = [question for question in paragraph.questions if question.answers or both_abstain]
    proposals = list(sampled_proposals(context, config, judge))
    edits = [edit.shifted(proposal.offset) for proposal in proposals for edit in proposal.edits]
    found = Candidates(paragraph, len(questions), proposals, edits, *np.zeros((2, len(edits))))
    for question in questions if edits else ():
        sentence, groups = evidence(question, context), defaultdict(list)
        for row, edit in enumerate(edits):
            if not kind_of(edit).bears_on(edit, question, context):
                continue
            reason = GUARD.objection(edit, question, context)
            # Even with the guard off, a reader has no loss on an answer whose words are gone.
            if reason and (config.guard or reason == BREAKS_ANSWER):
                found.rejected[row] += 1 / len(questions)
            else:
                found.bearing[row] += 1 / len(questions)
                groups[_group_of(edit)].append(row)
        for rows in groups.values():
            # Drawn by the edits' own words, so that a change in other candidates spoils few cached losses.
            rows.sort(key=lambda row: slot(f"{question.text} {edits[row].text}", 2**32))
            tried = rows[: config.probes]
            for row in tried:
                items = excerpts(edits[row], question, context, sentence)
                found.trials.append(Trial(edits[row], question, context, items, row, len(rows) / len(tried)))
    return found


def sampled_proposals(context: str, config: TrainConfig, judge: Judge) -> Iterator[Proposal]:
    """Every plain edit, and one probe drawn from each phrase's offers.

    The heads add up a probe's parts, so what they learn from a few combinations serves for all.
    """
    repertoire = full_repertoire(sorted(config.kinds))
    for passage in passages(context, words_pattern(config.avoid_words)):
        proposal = accepted(judge, proposal_for(passage, repertoire))
        # Drawn by the offers' own words, so that a change in other candidates spoils few cached losses.
        drawn = (one[slot(f"{one.site} {one.site.slot} {one.shape}", len(one))] for one in proposal.offers)
        if edits := tuple(dict.fromkeys((*proposal.edits, *drawn))):
            yield replace(proposal, edits=edits, offers=())


def _group_of(edit: Edit) -> tuple[str, bool]:
    """Each group gets its own trials. Built-in edits other than probes seldom sway a reader, so share one."""
    is_plain = edit.kind in BUILT_IN_KINDS and not edit.is_probe
    return "plain" if is_plain else kind_of(edit).skill(edit), bool(edit.changes)


def excerpts(edit: Edit, question: Question, context: str, sentence: Span) -> tuple[Item, Item]:
    """The question on its evidence without the edit, and with it."""
    start, end = sentence
    if edit.is_addition:
        # Text added elsewhere is read right beside the evidence, on the side where it falls.
        at = min(max(edit.start, start), end)
        words = edit.text.strip(" ,")
        moved = edit.text if at == edit.start else f"{words} " if at == start else f" {words}"
        local = Edit(edit.kind, at - start, at - start, moved)
    else:
        start, end = min(start, edit.reach[0]), max(end, edit.reach[1])
        local = edit.shifted(-start)
    clean, answers = context[start:end], (answer.span for answer in question.answers)
    spans = tuple((first - start, last - start) for first, last in answers if start <= first < last <= end)
    return Item.of(question.text, clean, spans), edited_item(question, Mutation(clean, (local,)), spans)


def edited_item(question: Question, mutation: Mutation, spans: tuple[Span, ...]) -> Item:
    """The question on an edited text, with those of the source's answer `spans` that are still whole."""
    mapped = (mutation.map_span(*span) for span in spans)
    return Item.of(question.text, mutation.text, tuple(filter(None, mapped)))
