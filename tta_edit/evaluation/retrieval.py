"""The skills of a reader that gets several passages: each moves, adds or takes out whole ones."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from tta_edit.edits.edit import Edit
from tta_edit.edits.joined import PASSAGE_END, is_joined, passage_at, passage_spans
from tta_edit.edits.mutation import Mutation
from tta_edit.english.terms import terms_of
from tta_edit.evaluation.cases import Case, Skill, Trial
from tta_edit.evaluation.containment import holds
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import evidence, is_about_text
from tta_edit.labels.targets import shared_facts, targets

SKILLS = ("passage order", "noise", "no evidence")
#: How many passages `noise` adds.
ADDED = 3


class Corpus:
    """The passages of all the rows, by their words."""

    def __init__(self, contexts: Iterable[str]) -> None:
        self._passages = list(dict.fromkeys(x for one in contexts if is_joined(one) for x in _passages(one)))
        self._having = defaultdict(list)
        for number, text in enumerate(self._passages):
            for word in set(terms_of(text).words):
                self._having[word].append(number)

    def similar_to(self, text: str) -> Iterator[str]:
        """Those that share a word with it, best first. A rare word counts for more."""
        scores = defaultdict[int, float](float)
        for word in dict.fromkeys(terms_of(text).words):
            for number in (found := self._having.get(word, [])):
                scores[number] += math.log(1 + len(self._passages) / len(found))
        return (self._passages[number] for number in sorted(scores, key=lambda number: -scores[number]))


def passage_trials(case: Case, corpus: Corpus, seed: int, first_rank: int) -> Iterator[Trial]:
    """Nothing can say which passages hold an answer such as "yes", so its passages are only reordered."""
    question, context, own = case.question, case.context, _passages(case.context)
    if len(own) < 2 or not question.golds or is_about_text(question, context):
        return
    rng, best = random.Random(f"{seed} {question.id}"), targets(question, context)[0]
    order, noise, no_evidence = (Skill(rank, name) for rank, name in enumerate(SKILLS, first_rank))

    def trial(skill: Skill, passages: list[str], note: str, asked: Question | None = None) -> Trial:
        edit = Edit(skill.name, 0, len(context), "".join(text + PASSAGE_END for text in passages))
        return Trial(Mutation(context, (edit,)), 0, skill, note=note, question=asked)

    start = best.answers[0].start if best.answers else evidence(best, context)[0]
    old = passage_spans(context).index(passage_at(context, start))
    if places := [number for number, text in enumerate(own) if text != own[old]]:
        moved, new = [*own], rng.choice(places)
        moved.insert(new, moved.pop(old))
        yield trial(order, moved, f"Passage {old + 1} of {len(own)} was moved to place {new + 1}.")
    if not best.answers:
        return
    similar = (text for text in corpus.similar_to(question.text) if text not in own)
    if added := list(islice((text for text in similar if not _has_answer(text, question)), ADDED)):
        noisy = [*own]
        for text in added:
            noisy.insert(rng.randint(0, len(noisy)), text)
        yield trial(noise, noisy, f"Similar passages were added: {len(added)} to its {len(own)}.")
    if rest := [text for text in own if not _has_answer(text, question)]:
        note = f"The passages with the answer were taken out: {len(own) - len(rest)} of {len(own)}."
        yield trial(no_evidence, rest, note, replace(question, answers=(), keep=(), accepted=()))


def _passages(context: str) -> list[str]:
    return [context[start:end] for start, end in passage_spans(context)]


def _has_answer(text: str, question: Question) -> bool:
    """Also in another case, or in part: "Savery" for "Thomas Savery"."""
    is_quoted = any(answer.text in text for answer in question.answers)
    return is_quoted or holds(text, question.golds) or bool(shared_facts(question, text))
