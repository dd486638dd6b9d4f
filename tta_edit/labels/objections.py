"""The reasons to keep an edit from a question, and the checks that the kinds of edit share."""

import re

from tta_edit.edits.edit import Change, Edit, Span, overlap
from tta_edit.english.terms import Terms, terms_of
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import compares_all, grounds, ranking_words, sentence_spans

BREAKS_ANSWER = "changes the answer"
REPEATS_ANSWER = "repeats the answer"
SECOND_ANSWER = "may give a second answer"
GIVES_ANSWER = "may answer an unanswerable question"
ASKED_WORD = "changes a word that is asked about"
CHANGES_EVIDENCE = "may change what the question rests on"
ABOUT_TEXT = "changes a text that is itself asked about"
CONTRADICTS = "may contradict another passage"
NO_SPAN = "may change an answer that is no span"

#: Added words that hold this share of a question's content words may answer it.
ENOUGH_TO_ANSWER = 0.5
#: The characters on each side of added words that are taken to hold the phrase that they describe.
_MENTION = 30
_ASKS_ABOUT_WORDS = frozenset("word term synonym mean name call phrase".split())


def new_answer(question: Question) -> str:
    """The reason against added words that might answer the question."""
    return SECOND_ANSWER if question.answers else GIVES_ANSWER


def touches_grounds(edit: Edit, question: Question, context: str) -> bool:
    """Whether an edit touches the question's words, or the sentences that its answer rests on."""
    # Words added at the very edge of a sentence join it, unless they are a sentence themselves.
    whole = edit.is_addition and re.fullmatch(r"\s*[A-Z].*\.\s*", edit.text)
    low, high = edit.reach if whole or not edit.is_addition else (edit.start - 1, edit.end + 1)
    if any(overlap((low, high), span) for span in grounds(question, context)):
        return True
    old_and_new = map(terms_of, (context[edit.start : edit.end], edit.text))
    return not edit.is_addition and terms_of(question.text).names_any(old_and_new)


def repeats_answer(text: str, question: Question) -> bool:
    """Whether the text has an answer's content words, or the answer itself if it has none, like "one"."""
    for answer in question.answers:
        terms = terms_of(answer.text)
        if terms.is_within(terms_of(text)) if terms else _quotes(answer.text, text):
            return True
    return False


def _quotes(words: str, text: str) -> list[Span]:
    """Where the text has these very words, in any case."""
    return [found.span() for found in re.finditer(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", text)]


def names_new_word(edit: Edit, question: Question, context: str) -> bool:
    """Whether the question has a word that the edit brings in and the text lacks."""
    return terms_of(question.text).shares_word(terms_of(edit.text).without(terms_of(context)))


def against_rewording(edit: Edit, question: Question, context: str) -> str | None:
    if repeats_answer(edit.text, question):
        return REPEATS_ANSWER
    asked, old, new = map(terms_of, (question.text, context[edit.start : edit.end], edit.text))
    if not question.answers:
        # The question may have been made unanswerable with just this word, or a synonym of it.
        return GIVES_ANSWER if asked.names_any([new]) and not asked.shares_word(old) else None
    return ASKED_WORD if asks_about(old, question) else None


def asks_about(words: Terms, question: Question) -> bool:
    asked = terms_of(question.text)
    quoted = '"' in question.text or "“" in question.text or asked.has_any(_ASKS_ABOUT_WORDS)
    return quoted and asked.shares_word(words)


def against_free_form(edit: Edit, question: Question, context: str) -> str | None:
    """A right answer is scored by its words, so the text must go on offering those of the gold one."""
    if any(edit.breaks(span) for gold in question.golds for span in _quotes(gold.strip(" ."), context)):
        return BREAKS_ANSWER
    if edit.to is not None:
        return None
    old, new = terms_of(context[edit.start : edit.end]), terms_of(edit.text)
    golds = terms_of(" ".join(question.golds))
    if golds.shares_word(old.without(new)):
        return BREAKS_ANSWER
    if golds.shares_word(new.without(old)):
        return REPEATS_ANSWER
    return ASKED_WORD if asks_about(old, question) else None


def against_aside(edit: Edit, question: Question, context: str) -> str | None:
    """A true aside is unsafe where it describes the answer, or the very thing that is asked about."""
    if repeats_answer(edit.text, question):
        return REPEATS_ANSWER
    asked, added = terms_of(question.text), terms_of(edit.text)
    if edit.origin is None and (not question.answers or compares_all(question, context)):
        # It says what the text did not, and the label rests on what the text leaves out.
        return new_answer(question)
    host = terms_of(context[max(0, edit.start - _MENTION) : edit.start])
    describes_answer = edit.origin is None and any(one.span[1] == edit.start for one in question.answers)
    if describes_answer or asked.share_in(added) or (len(asked) < 3 and asked.shares_word(host)):
        return new_answer(question)
    return None


def against_repetition(edit: Edit, question: Question, context: str) -> str | None:
    """Words that the text already has are unsafe where they lengthen the answer, or put it a second way."""
    asked, added = terms_of(question.text), terms_of(edit.text)
    if not question.answers:
        return GIVES_ANSWER if asked.names_any([added]) else None
    answers = terms_of(" ".join(answer.text for answer in question.answers))
    if repeats_answer(edit.text, question) or answers.shares_word(added):
        return REPEATS_ANSWER
    low, high = next((s for s in sentence_spans(context) if edit.start <= s[1]), (0, len(context)))
    host = terms_of(context[max(low, edit.start - _MENTION) : min(high, edit.start + _MENTION)])
    # "Savery, who built the pump," answers "Who built the pump?" once more, and "Who was Savery?" anew.
    describes_answer = answers.shares_word(host) and asked.shares_word(added)
    describes_topic = asked.shares_word(host) and asked.share_in(host + added) > ENOUGH_TO_ANSWER
    joins_answer = any(start - 4 <= edit.start <= end for start, end in (a.span for a in question.answers))
    is_clause = edit.text.startswith((",", " ("))
    return SECOND_ANSWER if joins_answer or describes_answer or (is_clause and describes_topic) else None


def against_statement(edit: Edit, question: Question, context: str) -> str | None:
    """An added statement is unsafe unless it can be shown not to answer the question.

    Sharing few words shows nothing, since the question may put any of them another way. It must name
    what the statement took away, or else rest on words from elsewhere in the text.
    """
    if repeats_answer(edit.text, question):
        return REPEATS_ANSWER
    if compares_all(question, context):
        return new_answer(question)
    asked, added = terms_of(question.text), terms_of(edit.text)
    changes = [(replaced_terms(change, context), terms_of(change.new)) for change in edit.changes]
    changes = changes or added.differences_from(context)
    real = [(old.without(new), new.without(old)) for old, new in changes if not old.means_same(new)]
    if asked.names_any(new for _, new in real):
        return new_answer(question)
    # The question must ask for the original, and not just mention a word that the statement still has.
    # Nor does a word of the answer count: "which engine" does not rule out what replaced "steam engine".
    answered = terms_of(" ".join(answer.text for answer in question.answers))
    ruled_out = any(asked.shares_word(old.without(added + answered)) for old, _ in real)
    return None if ruled_out or _is_beside(edit, question, context) else new_answer(question)


def _is_beside(edit: Edit, question: Question, context: str) -> bool:
    """Whether more of the question's words come from the rest of the text than from the statement."""
    if copies_answer(edit, question):
        return False
    asked, added = terms_of(question.text), terms_of(edit.text)
    shared = asked.share_in(added) * len(asked)
    # One shared word is enough to make a rival for "the first site".
    if shared and ranking_words(question):
        return False
    unsaid = asked.without(added + terms_of(context[slice(*edit.origin)] if edit.origin else ""))
    return len(unsaid) - len(unsaid.without(terms_of(context))) > shared


def copies_answer(edit: Edit, question: Question) -> bool:
    """Whether the edit was built from the words that hold the answer."""
    return any(edit.origin and overlap(edit.origin, answer.span) for answer in question.answers)


def replaced_terms(change: Change, context: str) -> Terms:
    """The words that a change takes away. "He" and "she" stand for the subject of an earlier sentence."""
    if change.old.lower() not in ("he", "she"):
        return terms_of(change.old)
    before = context[max(0, change.span[0] - 600) : change.span[0]]
    return terms_of(" ".join(re.findall(r"(?:^|(?<=[.,] ))(?:[A-Z]\w+ ){1,3}(?=[a-z])", before)))
