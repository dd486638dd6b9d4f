"""The label guard: takes out of a blind mutation the edits that could change one question's label."""

import re
from typing import NamedTuple

from tta_edit.data.examples import Question
from tta_edit.data.guard_terms import Terms, terms_of
from tta_edit.edits.edit import RETRACTION, Change, Edit
from tta_edit.edits.mutation import Mutation

BREAKS_ANSWER = "changes the answer"
REPEATS_ANSWER = "repeats the answer"
SECOND_ANSWER = "may give a second answer"
GIVES_ANSWER = "may answer an unanswerable question"
ASKED_WORD = "changes a word that is asked about"

#: Added words that hold this share of a question's content words may answer it.
_ENOUGH_TO_ANSWER = 0.5
_ASKS_ABOUT_WORDS = frozenset("word term synonym mean name call phrase".split())
_ASKS_ABOUT_CLAIMS = frozenset(
    "wrong wrongly false falsely myth legend rumor rumour mistake mistaken mistakenly misprint faulty "
    "incorrect incorrectly erroneously untrue supposedly allegedly believe think claim".split()
)
_NEGATION = re.compile(r"(?i)\b(?:not|never|no)\b|n['’]t\b")


class Guarded(NamedTuple):
    """One question's paragraph, and the edits that were taken out of it, each with the reason."""

    mutation: Mutation
    removed: tuple[tuple[Edit, str], ...]


def guard(mutation: Mutation, question: Question) -> Guarded:
    """Only ever removes edits, and never looks at how hard they are."""
    verdicts = [(edit, objection(edit, question, mutation.source)) for edit in mutation.edits]
    removed = tuple((edit, reason) for edit, reason in verdicts if reason)
    kept = mutation.with_edits(edit for edit, reason in verdicts if not reason) if removed else mutation
    return Guarded(kept, removed)


def objection(edit: Edit, question: Question, context: str) -> str | None:
    """Why this edit is unsafe for this question, or None if it is safe."""
    if any(edit.breaks(span) for span in (*(answer.span for answer in question.answers), *question.keep)):
        return BREAKS_ANSWER
    if edit.to is not None:
        return None
    asked, added = terms_of(question.text), terms_of(edit.text)
    if not edit.is_addition:
        return _against_rewording(asked, terms_of(context[edit.start : edit.end]), added, question)
    if edit.form == RETRACTION:
        return _against_retraction(edit, asked, question)
    if edit.kind == "insert":
        return _against_aside(edit, asked, added, question, context)
    return _against_statement(edit, asked, added, question, context)


def _against_rewording(asked: Terms, old: Terms, new: Terms, question: Question) -> str | None:
    if not question.answers:
        # The question may have been made unanswerable with just this word.
        return GIVES_ANSWER if asked.shares_word(new) and not asked.shares_word(old) else None
    if any(terms_of(answer.text).is_within(new) for answer in question.answers):
        return REPEATS_ANSWER
    quoted = '"' in question.text or "“" in question.text or asked.has_any(_ASKS_ABOUT_WORDS)
    return ASKED_WORD if quoted and asked.shares_word(old) else None


def _against_retraction(edit: Edit, asked: Terms, question: Question) -> str | None:
    """A claim that is taken back answers only questions about itself, or about what is not so."""
    foils = [terms_of(change.new) for change in edit.changes]
    if any(terms_of(answer.text).shares_word(foil) for answer in question.answers for foil in foils):
        return REPEATS_ANSWER
    if asked.names_any(foils) or asked.has_any(_ASKS_ABOUT_CLAIMS) or _NEGATION.search(question.text):
        return SECOND_ANSWER if question.answers else GIVES_ANSWER
    return None


def _against_aside(edit: Edit, asked: Terms, added: Terms, question: Question, context: str) -> str | None:
    """A true aside is unsafe where it describes the answer, or the very thing that is asked about."""
    if any(terms_of(answer.text).is_within(added) for answer in question.answers):
        return REPEATS_ANSWER
    host = terms_of(context[max(0, edit.start - 30) : edit.start])
    describes_answer = edit.origin is None and any(
        answer.span[1] == edit.start for answer in question.answers
    )
    if describes_answer or asked.share_in(added) or (len(asked) < 3 and asked.shares_word(host)):
        return SECOND_ANSWER if question.answers else GIVES_ANSWER
    return None


def _against_statement(
    edit: Edit, asked: Terms, added: Terms, question: Question, context: str
) -> str | None:
    """An added statement is safe if it is beside the question, or the question names what it changed."""
    changes = [(_replaced(change, context), terms_of(change.new)) for change in edit.changes]
    changes = changes or added.differences_from(context)
    share = asked.share_in(added)
    copies_answer = edit.origin is not None and any(
        answer.span[0] < edit.origin[1] and edit.origin[0] < answer.span[1] for answer in question.answers
    )
    if (
        share < _ENOUGH_TO_ANSWER
        and not copies_answer
        and not (share and asked.names_any(new for _, new in changes))
    ):
        return None
    real = [(old.without(new), new.without(old)) for old, new in changes if not old.means_same(new)]
    # The question must ask for the original, and not just mention a word that the statement still has.
    ruled_out = any(asked.shares_word(old.without(added)) for old, _ in real)
    if ruled_out and not asked.names_any(new for _, new in real):
        return None
    return SECOND_ANSWER if question.answers else GIVES_ANSWER


def _replaced(change: Change, context: str) -> Terms:
    """The words that a change takes away. "He" and "she" stand for the subject of an earlier sentence."""
    if change.old.lower() not in ("he", "she"):
        return terms_of(change.old)
    before = context[max(0, change.span[0] - 600) : change.span[0]]
    return terms_of(" ".join(re.findall(r"(?:^|(?<=[.,] ))(?:[A-Z]\w+ ){1,3}(?=[a-z])", before)))
