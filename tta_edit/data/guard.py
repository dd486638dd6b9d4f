"""The label guard: takes out of a blind mutation the edits that could change one question's label."""

import re
from typing import NamedTuple

from tta_edit.data.examples import Question
from tta_edit.data.guard_questions import compares_all, grounds, is_negated, ranking_words
from tta_edit.data.guard_terms import Terms, terms_of
from tta_edit.edits.edit import RETRACTION, Change, Edit, overlap
from tta_edit.edits.kinds import BUILT_IN_KINDS, keeps_meaning
from tta_edit.edits.mutation import Mutation

BREAKS_ANSWER = "changes the answer"
REPEATS_ANSWER = "repeats the answer"
SECOND_ANSWER = "may give a second answer"
GIVES_ANSWER = "may answer an unanswerable question"
ASKED_WORD = "changes a word that is asked about"
CHANGES_EVIDENCE = "may change what the question rests on"

#: Added words that hold this share of a question's content words may answer it.
_ENOUGH_TO_ANSWER = 0.5
_ASKS_ABOUT_WORDS = frozenset("word term synonym mean name call phrase".split())
_ASKS_ABOUT_CLAIMS = frozenset(
    "wrong wrongly false falsely myth legend rumor rumour mistake mistaken mistakenly misprint faulty "
    "incorrect incorrectly erroneously untrue supposedly allegedly believe think claim say source account "
    "report record according some error dispute alternative alternatively belief misconception".split()
)
#: A claim that is taken back is one more date or name for an unanswerable question to find.
_ASKS_FOR_MORE = frozenset("other another else also second different originally initially once".split())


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
    asked, added = terms_of(question.text), terms_of(edit.text)
    undeclared = edit.kind not in BUILT_IN_KINDS and not keeps_meaning(edit.kind)
    if undeclared and _touches_grounds(edit, asked, question, context):
        return CHANGES_EVIDENCE
    if edit.to is not None:
        return None
    if _repeats_answer(edit.text, question):
        return REPEATS_ANSWER
    if not edit.is_addition:
        return _against_rewording(asked, terms_of(context[edit.start : edit.end]), added, question)
    if edit.form == RETRACTION:
        return _against_retraction(edit, asked, question)
    if keeps_meaning(edit.kind):
        return _against_aside(edit, asked, added, question, context)
    return _against_statement(edit, asked, added, question, context)


def _touches_grounds(edit: Edit, asked: Terms, question: Question, context: str) -> bool:
    """For an edit that may mean anything: whether it comes near the question's words or sentences."""
    # Words added at the very edge of a sentence join it, unless they are a sentence themselves.
    whole = edit.is_addition and re.fullmatch(r"\s*[A-Z].*\.\s*", edit.text)
    low, high = edit.reach if whole or not edit.is_addition else (edit.start - 1, edit.end + 1)
    if any(overlap((low, high), span) for span in grounds(question, context)):
        return True
    return not edit.is_addition and asked.names_any(
        map(terms_of, (context[edit.start : edit.end], edit.text))
    )


def _repeats_answer(text: str, question: Question) -> bool:
    """An answer such as "one" has no content words, and must be there as it is."""
    return any(
        terms.is_within(terms_of(text))
        if (terms := terms_of(answer.text))
        else re.search(rf"(?i)(?<!\w){re.escape(answer.text)}(?!\w)", text)
        for answer in question.answers
    )


def _against_rewording(asked: Terms, old: Terms, new: Terms, question: Question) -> str | None:
    if not question.answers:
        # The question may have been made unanswerable with just this word.
        return GIVES_ANSWER if asked.shares_word(new) and not asked.shares_word(old) else None
    quoted = '"' in question.text or "“" in question.text or asked.has_any(_ASKS_ABOUT_WORDS)
    return ASKED_WORD if quoted and asked.shares_word(old) else None


def _against_retraction(edit: Edit, asked: Terms, question: Question) -> str | None:
    """A claim that is taken back answers only questions about itself, or about what is not so."""
    foils = [terms_of(change.new) for change in edit.changes]
    if any(terms_of(answer.text).shares_word(foil) for answer in question.answers for foil in foils):
        return REPEATS_ANSWER
    if asked.names_any(foils) or asked.has_any(_ASKS_ABOUT_CLAIMS) or is_negated(question):
        return SECOND_ANSWER if question.answers else GIVES_ANSWER
    return GIVES_ANSWER if not question.answers and asked.has_any(_ASKS_FOR_MORE) else None


def _against_aside(edit: Edit, asked: Terms, added: Terms, question: Question, context: str) -> str | None:
    """A true aside is unsafe where it describes the answer, or the very thing that is asked about."""
    if edit.origin is None and (not question.answers or compares_all(question, context)):
        # It says what the text did not, and the label rests on what the text leaves out.
        return SECOND_ANSWER if question.answers else GIVES_ANSWER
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
    if compares_all(question, context):
        return SECOND_ANSWER if question.answers else GIVES_ANSWER
    changes = [(_replaced(change, context), terms_of(change.new)) for change in edit.changes]
    changes = changes or added.differences_from(context)
    share = asked.share_in(added)
    copies_answer = edit.origin is not None and any(
        answer.span[0] < edit.origin[1] and edit.origin[0] < answer.span[1] for answer in question.answers
    )
    # One shared word is enough to make a rival for "the first site".
    may_rival = share and (ranking_words(question) or asked.names_any(new for _, new in changes))
    if share < _ENOUGH_TO_ANSWER and not copies_answer and not may_rival:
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
