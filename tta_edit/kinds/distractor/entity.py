"""The core of one of the text's own clauses, made to be about something else."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from tta_edit.edits.edit import Change, Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence
from tta_edit.english.assertion import is_asserted
from tta_edit.english.clauses import Clause, Part, clauses
from tta_edit.english.discourse import PRONOUNS
from tta_edit.english.render import render
from tta_edit.english.standins import Option, StandIns
from tta_edit.kinds.distractor.form import Form

_MOST_WORDS = 22
_STATEMENTS_A_CLAUSE = 4
_KIN_OF_PEOPLE = ("cousin", "rival", "assistant", "mentor")
_KIN_OF_THINGS = ("forerunner", "predecessor", "rival", "counterpart")
#: Only one subject can do these to a given thing, so the thing has to change too.
_ONCE_ONLY = frozenset(
    "found invent discover write build create establish design win kill compose introduce develop coin "
    "direct own lead head rule succeed replace marry become be produce construct publish name form "
    "dominate control command cede capture conquer defeat acquire patent prove destroy complete launch "
    "open annex".split()
)
_UNIQUE = frozenset("first only last sole main most capital".split())

Choice = tuple[Part, Option]
Plan = tuple[Sequence[Part], Sequence[Choice]]


class Entity(Form):
    name = "entity"

    def candidates(self, passage: Passage, index: int, gaps: list[bool]) -> Iterator[Edit]:
        for clause in (clause for clause in clauses(passage, index) if is_asserted(clause.verb)):
            yield from _statements(passage, index, clause, gaps)
            yield from _relatives(passage, index, clause) if gaps[index + 1] else ()


def _statements(passage: Passage, index: int, clause: Clause, gaps: list[bool]) -> Iterator[Edit]:
    """ "The Bregenz mill opened in 1874", as a sentence or joined to the one that it copies."""
    rng = passage.rng(clause.verb.i)
    # After "the Bregenz mill", a sentence that says "the mill" would seem to mean that one.
    nouns = {token.lemma_ for part in (clause.subject, *clause.predicate) for token in part.tokens}
    captured = [not nouns.isdisjoint(sentence.definite_nouns) for sentence in passage.sentences] + [False]
    gaps = [is_open and not risky for is_open, risky in zip(gaps, captured, strict=True)]
    plans = list(_plans(clause, StandIns(passage.vocabulary, rng)))
    # New names and numbers always read well; new common words only mostly do.
    plans.sort(key=lambda plan: rng.random() + 0.4 * sum(option.common_words for _, option in plan[1]))
    for parts, choices in plans[:_STATEMENTS_A_CLAUSE]:
        words = render(parts, [change for _, option in choices for change in option.changes], clause.copula)
        for form, place, offset, text in _placements(words, passage.sentences, index, gaps, rng):
            yield _distractor(passage, index, clause, (parts, choices), form, place, offset, text)


def _relatives(passage: Passage, index: int, clause: Clause) -> Iterator[Edit]:
    """ "The mill[, whose forerunner opened in 1836,] opened in 1851"."""
    subject, verb = clause.subject.tokens, clause.predicate[0].tokens
    person = subject.root.ent_type_ == "PERSON"
    named = subject.root.pos_ == "PROPN" and subject.root.ent_type_ not in ("GPE", "LOC", "")
    if clause.verb.dep_ != "ROOT" or subject.end != verb.start or not subject[-1].whitespace_:
        return
    if not (
        named
        or subject[0].lower_ == "the"
        and lexicon.noun_field(subject.root.lemma_) in ("artifact", "group")
    ):
        return
    rng = passage.rng("relative", clause.verb.i)
    kin = rng.choice(_KIN_OF_PEOPLE if person else _KIN_OF_THINGS) + "s" * clause.plural
    other = Option("kin", (Change((subject.start_char, subject.end_char), subject.text, kin),))
    plans = [
        (parts, ((clause.subject, other), choice))
        for parts, open_parts in _frames(clause, StandIns(passage.vocabulary, rng))
        for choices in open_parts
        for choice in choices[-1:]
        if choice[0] is not clause.subject
    ]
    plans = [plan for plan in plans if _is_about_something_else(clause, *plan)]
    for parts, choices in plans[:_STATEMENTS_A_CLAUSE]:
        text = f", whose {kin} {render(parts[1:], choices[1][1].changes)},"
        yield _distractor(passage, index, clause, (parts, choices), "relative", kin, subject.end_char, text)


def _distractor(
    passage: Passage, index: int, clause: Clause, plan: Plan, form: str, place: str, offset: int, text: str
) -> Edit:
    sentence, (parts, choices) = passage.sentences[index], plan
    own = [part.tokens for part in parts if part.tokens.start >= sentence.tokens.start]
    return Edit(
        "distractor",
        offset,
        offset,
        text,
        form=form,
        origin=(min(run.start_char for run in own), max(run.end_char for run in own)),
        changes=tuple(change for _, option in choices for change in option.changes),
        features=(f"place={place}", *_features(clause, parts, choices, index)),
        # Two copies of one clause would mostly contradict each other, and two asides overload a sentence.
        groups=(f"clause {clause.verb.i}", *(() if form == "sentence" else sentence.aside_groups(offset))),
    )


def _frames(clause: Clause, stand_ins: StandIns) -> Iterator[tuple[Sequence[Part], list[list[Choice]]]]:
    """Each way to cut the clause, with the choices for each of its phrases that can change."""
    core = (clause.subject, *clause.predicate)
    options = {
        id(part): [(part, option) for option in stand_ins.options(part.tokens)]
        for part in (*core, *clause.extras)
        if part.role != "verb"
    }
    for parts in (core, *((*core, extra) for extra in clause.extras)):
        if sum(not token.is_punct for part in parts for token in part.tokens) <= _MOST_WORDS:
            yield parts, [options[id(part)] for part in parts if options.get(id(part))]


def _plans(clause: Clause, stand_ins: StandIns) -> Iterator[Plan]:
    """Every way to change two or all of the clause's phrases that contradicts nothing."""
    for parts, open_parts in _frames(clause, stand_ins):
        picks: list[tuple[Choice, ...]] = [
            choices for pair in combinations(open_parts, 2) for choices in product(*pair)
        ]
        if len(open_parts) > 2:
            picks.append(tuple(choices[-1] for choices in open_parts))
        yield from ((parts, choices) for choices in picks if _is_about_something_else(clause, parts, choices))


def _is_about_something_else(clause: Clause, parts: Sequence[Part], choices: Sequence[Choice]) -> bool:
    changed = {id(part): option for part, option in choices}
    if sum(option.common_words for option in changed.values()) > 1:
        return False
    for part in parts[1:]:
        if id(part) in changed or part.role == "verb":
            continue
        definite = any(token.lower_ == "the" or token.pos_ == "PROPN" for token in part.tokens)
        if part.role == "object" and definite and clause.verb.lemma_ in _ONCE_ONLY:
            return False
        if any(token.tag_ in ("JJS", "RBS") or token.lower_ in _UNIQUE for token in part.tokens):
            return False
    subject = changed.get(id(clause.subject))
    if subject:
        # "40 people died" is still about the event that "60 people died" tells of.
        # A place that acts is mostly a person's name, misread.
        acts = clause.verb.lemma_ not in ("be", "have", "lie") and clause.verb.tag_ != "VBN"
        return subject.sort != "number" and not (acts and subject.sort in ("state", "city", "region"))
    return clause.verb.lemma_ not in ("be", "become", "have") and any(
        part.role == "object" and option.sort.startswith(("named", "person", "city", "country", "region"))
        for part, option in choices
    )


def _placements(
    words: str, sentences: list[Sentence], index: int, gaps: list[bool], rng: random.Random
) -> Iterator[tuple[str, str, int, str]]:
    """One place for the statement as a sentence, and one as a clause of the sentence that it copies."""
    source = sentences[index]
    # "She entered ..." means the right person only beside the sentence that it copies, and never first.
    has_pronoun = not PRONOUNS.isdisjoint(words.lower().split())
    places = [gap for gap in (index, index + 1) if gap] if has_pronoun else range(len(gaps))
    free = [gap for gap in places if gaps[gap]]
    if free:
        gap = rng.choices(free, [1 / (1 + abs(gap - index - 0.5)) for gap in free])[0]
        text = words[0].upper() + words[1:].removesuffix(".") + "."
        place = f"{max(-3, min(3, gap - index - (gap <= index)))}"
        at, text = (sentences[gap - 1].end, " " + text) if gap else (sentences[0].start, text + " ")
        yield "sentence", place, at, text
    if any(token.lower_ in ("while", "whereas", "although", ";", ":") for token in source.tokens):
        return
    joined = []
    first, last = source.tokens[0], source.tokens[-1]
    if gaps[index + 1] and last.text == ".":
        link = rng.choice(("while", "while", "whereas", "and"))
        joined.append(("clause", "after", last.idx, f", {link} {words.removesuffix('.')}"))
    # Only a name keeps its capital when it no longer opens the sentence.
    if gaps[index] and first.pos_ == "PROPN" and first.ent_type_ and not lexicon.lemmas(first.lower_):
        joined.append(("clause", "before", source.start, f"While {words}, "))
    if joined:
        yield rng.choice(joined)


def _features(
    clause: Clause, parts: Sequence[Part], choices: Sequence[Choice], index: int
) -> tuple[str, ...]:
    changed = {id(part) for part, _ in choices}
    changes = sum(len(option.changes) for _, option in choices)
    kept = [token for part in parts for token in part.tokens if not token.is_stop and not token.is_punct]
    whole = sum(not token.is_stop and not token.is_punct for token in clause.verb.sent)
    return (
        f"clause={clause.verb.dep_}",
        f"verb={clause.verb.lemma_}",
        f"sentence={min(index, 4)}",
        f"changes={min(changes, 6)}",
        f"kept={min(len(kept) - changes, 8)}",
        f"share={min(5, 5 * len(kept) // max(1, whole))}",
        f"subject-changed={id(clause.subject) in changed}",
        "sorts=" + "+".join(option.sort for _, option in choices),
        *(f"{part.role}={option.sort}" for part, option in choices),
        *(f"after={part.tokens[0].lower_}" for part, _ in choices if part.role == "adjunct"),
    )
