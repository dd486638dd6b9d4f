"""The form `addsent`, whose sentences are made from a question and not from the text alone."""

import random
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress, product

from tta_edit.edits.edit import Change, Edit
from tta_edit.english.analysis import Passage, Tokens
from tta_edit.english.discourse import open_gaps
from tta_edit.english.sensitive import is_avoided
from tta_edit.english.standins import Option, StandIns
from tta_edit.english.terms import terms_of
from tta_edit.english.ties import is_personal
from tta_edit.kinds.distractor.addsent.answers import Found, answer_slots, answering_words, wanted
from tta_edit.kinds.distractor.addsent.changes import other_topics
from tta_edit.kinds.distractor.addsent.questions import NO_RULE, Asked, NoStatement, read_question
from tta_edit.kinds.distractor.addsent.statement import state
from tta_edit.kinds.distractor.addsent.traits import traits
from tta_edit.kinds.distractor.form import Form
from tta_edit.kinds.distractor.source import Source
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import has_range

MOST_OFFERED = 6  # Enough for the head that judges them to have a choice.
AVOIDED = "it is on an avoided topic"


class AddSent(Form):
    """The question, changed to be about something else, as a statement with a false answer.

    An edit's first change is the false answer. The others are to the question's words, and span no text.
    """

    name = "addsent"
    version = "2"

    def candidates(self, source: Source) -> Iterable[Edit]:
        return ()

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        if not any(group.startswith(_group(question)) for group in edit.groups):
            return super().objection(edit, question, context)
        if objections.repeats_answer(edit.text, question):
            return objections.REPEATS_ANSWER
        # It keeps the question's bound, and what "closed prior to 1930" also "opened prior to 1930".
        if has_range(question):
            return objections.new_answer(question)
        changes = [(terms_of(change.old), terms_of(change.new)) for change in edit.changes[1:]]
        # A pronoun has no content word to lose.
        loses_word = any(not old or old.without(terms_of(edit.text)) for old, _ in changes)
        if loses_word and not terms_of(question.text).names_any(new.without(old) for old, new in changes):
            return None
        return objections.new_answer(question)


def _group(question: Question) -> str:
    """It marks the question that an edit was made for. For any other, it is a statement like the rest."""
    return f"addsent for {question.text!r}"


def addsent_edits(
    passage: Passage, question: Question, rng: random.Random, parses: Mapping[str, Tokens] | None = None
) -> list[Edit]:
    """A few sentences that echo the question, at a gap that breaks no reference.

    The question's offsets are into `passage.text`. The guard passes all of them.
    """
    sentences = passage.sentences
    if not sentences or question.is_free_form or has_range(question):  # The guard refuses every bound.
        return []
    spans = [*(answer.span for answer in question.answers), *question.keep]
    places = [*((one.start, "{} ") for one in sentences), (sentences[-1].end, " {}")]
    gaps = [gap for gap in compress(places, open_gaps(passage)) if not any(a < gap[0] < b for a, b in spans)]
    try:
        edits = statements(passage, question, rng, parses=parses) if gaps else []
    except NoStatement:
        return []
    at, spacing = rng.choice(gaps or places)
    return [replace(edit, start=at, end=at, text=spacing.format(edit.text)) for edit in edits]


def statements(
    passage: Passage,
    question: Question,
    rng: random.Random,
    fixed: bool = False,
    parses: Mapping[str, Tokens] | None = None,
) -> list[Edit]:
    """The sentences, as yet with no place. Raises `NoStatement`.

    With `fixed`, every false answer is drawn from one seed, so that those of a type recur.
    """
    asked = read_question(question.text, parses)
    if not wanted(asked) or not passage.sentences:
        raise NoStatement(NO_RULE)
    used = passage.vocabulary | set(re.findall(r"\w+", question.text.lower()))
    topics = other_topics(asked, StandIns(used, rng), is_personal(passage.doc))
    if not topics:
        raise NoStatement("nothing in it can be changed")
    found = answer_slots(passage, question, asked, StandIns(used, random.Random(0) if fixed else rng))
    if not found:
        raise NoStatement("no false answer suits it")
    if is_avoided(f"{question.text} {found[0].sentence.tokens.text}", passage):
        raise NoStatement(AVOIDED)
    # Each slot's first false answer, and then their second ones.
    ranks = (0,) if fixed else (0, 1)
    answers = [(one, foil) for n in ranks for one in found[:3] for foil in one.slot.foils[n : n + 1]]
    pairs = product(enumerate(topics[:4]), enumerate(answers[:3]))
    edits: dict[str, Edit] = {}
    refusal = NoStatement(AVOIDED)
    for (_, topic), (_, answer) in sorted(pairs, key=lambda pair: pair[0][0] + pair[1][0]):
        try:
            edit = _edit(question, asked, topic, *answer)
        except NoStatement as reason:
            refusal = reason
            continue
        if objection := AddSent().objection(edit, question, passage.text):
            refusal = NoStatement(f"the statement {objection}")
        elif not is_avoided(edit.text, passage):
            edits.setdefault(edit.text, edit)
        if len(edits) == MOST_OFFERED:
            break
    if not edits:
        raise refusal
    return list(edits.values())


def _edit(question: Question, asked: Asked, topic: list[Option], found: Found, foil: Option) -> Edit:
    changes = [change for option in topic for change in option.changes]
    words, start = answering_words(found.slot, asked), found.sentence.start
    text, seams = state(asked, changes, words, foil.changes, "stock" in found.traits)
    old, new = " ".join(c.old for c in foil.changes), " ".join(c.new for c in foil.changes)
    made = (replace(c, span=(start, start)) for c in changes if c.new.lower() in text.lower())
    return Edit(
        "distractor",
        0,
        0,
        text,
        form=AddSent.name,
        slot=found.span,
        origin=(start, found.sentence.end),
        changes=(Change(found.span, old, new), *made),
        features=(*seams, *traits(asked, topic, found, foil)),
        groups=(_group(question),),
    )
