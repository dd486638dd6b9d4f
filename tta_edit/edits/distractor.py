"""Distractors: the core of one of the text's own clauses, made to be about something else."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from tta_edit.edits import lexicon
from tta_edit.edits.analysis import Passage, Sentence, Token
from tta_edit.edits.clauses import Clause, Part, clauses
from tta_edit.edits.discourse import open_gaps
from tta_edit.edits.edit import Change, Edit
from tta_edit.edits.standins import Option, StandIns

_MOST_WORDS = 22
_STATEMENTS_A_CLAUSE = 12
#: Only one subject can do these to a given thing, so the thing has to change too.
_ONCE_ONLY = frozenset(
    "found invent discover write build create establish design win kill compose introduce develop coin "
    "direct own lead head rule succeed replace marry become be produce construct publish name form "
    "cede capture conquer defeat acquire patent prove destroy complete launch open annex".split()
)
_UNIQUE = frozenset("first only last sole main most capital".split())

Choice = tuple[Part, Option]


def propose_distractors(passage: Passage) -> Iterator[Edit]:
    gaps = open_gaps(passage)
    for index, sentence in enumerate(passage.sentences):
        if not sentence.statement or sentence.tokens.text.isupper():
            continue
        for clause in clauses(passage, index):
            rng = passage.rng(clause.verb.i)
            plans = list(_plans(clause, StandIns(passage.vocabulary, rng)))
            # New names and numbers always read well; new common words only mostly do.
            plans.sort(
                key=lambda plan: rng.random() + 0.4 * sum(option.common_words for _, option in plan[1])
            )
            for parts, choices in plans[:_STATEMENTS_A_CLAUSE]:
                changes = tuple(change for _, option in choices for change in option.changes)
                words = render(parts, changes, clause.copula)
                own = [part.tokens for part in parts if part.tokens.start >= sentence.tokens.start]
                origin = min(run.start_char for run in own), max(run.end_char for run in own)
                features = _features(clause, parts, choices, index)
                # Two copies of one clause would mostly contradict each other.
                groups = (f"clause {clause.verb.i}",)
                for place, offset, text in _placements(words, passage.sentences, index, gaps, rng):
                    yield Edit(
                        "distractor", offset, offset, text, None, origin, changes, (place, *features), groups
                    )


def _plans(clause: Clause, stand_ins: StandIns) -> Iterator[tuple[Sequence[Part], Sequence[Choice]]]:
    """Every way to change two or three of the clause's phrases that contradicts nothing."""
    core = (clause.subject, *clause.predicate)
    options = {
        id(part): [(part, option) for option in stand_ins.options(part.tokens)]
        for part in (*core, *clause.extras)
        if part.role != "verb"
    }
    for parts in (core, *((*core, extra) for extra in clause.extras)):
        if sum(not token.is_punct for part in parts for token in part.tokens) > _MOST_WORDS:
            continue
        open_parts = [options[id(part)] for part in parts if options.get(id(part))]
        picks = [choices for pair in combinations(open_parts, 2) for choices in product(*pair)]
        if len(open_parts) > 2:
            picks.append(tuple(choices[-1] for choices in open_parts))
        yield from ((parts, choices) for choices in picks if _is_about_something_else(clause, parts, choices))


def _is_about_something_else(clause: Clause, parts: Sequence[Part], choices: Sequence[Choice]) -> bool:
    changed = {id(part): option for part, option in choices}
    if sum(option.common_words for option in changed.values()) > 2:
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
        # "40 people died in Tampa" is still about the event that "60 people died" tells of.
        return subject.sort != "number" or any(option.sort not in ("number", "date") for _, option in choices)
    return clause.verb.lemma_ not in ("be", "become", "have") and any(
        part.role == "object" and option.sort.startswith(("named", "person", "city", "country", "region"))
        for part, option in choices
    )


def render(parts: Sequence[Part], changes: Sequence[Change] = (), copula: str = "") -> str:
    """The parts as running text, with the changes made and no capital that only began a sentence."""
    starting = {change.span[0]: change for change in changes}
    words: list[str] = []
    for part in parts:
        skip_to = 0
        for token in part.tokens:
            if token.idx >= skip_to and not token.is_space:
                change = starting.get(token.idx)
                word, skip_to = (change.new, change.span[1]) if change else (_mid_sentence(token), 0)
                if words[-2:] in (["a", " "], ["an", " "]):
                    words[-2] = lexicon.article(word)
                words.append(word)
            ends_word = token.whitespace_ or token.is_space or token.i == part.tokens.end - 1
            if ends_word and token.idx + len(token) >= skip_to and words[-1:] != [" "]:
                words.append(" ")
        if copula and part.role == "subject":
            words += [copula, " "]
    return "".join(words).strip()


def _mid_sentence(token: Token) -> str:
    if token.lower_ in ("this", "these") or (token.is_sent_start and token.text == "The"):
        return "the"
    is_name = (
        token.pos_ == "PROPN" or token.ent_type_ in ("NORP", "LANGUAGE") or not lexicon.lemmas(token.lower_)
    )
    opens = token.is_sent_start and token.is_title and (token.is_stop or not is_name)
    return token.lower_ if opens else token.text


def _placements(
    words: str, sentences: list[Sentence], index: int, gaps: list[bool], rng: random.Random
) -> Iterator[tuple[str, int, str]]:
    """One place for the statement as a sentence, and one as a clause of the sentence that it copies."""
    source = sentences[index]
    free = [gap for gap, is_open in enumerate(gaps) if is_open]
    if free:
        gap = rng.choices(free, [1 / (1 + abs(gap - index - 0.5)) for gap in free])[0]
        text = words[0].upper() + words[1:].removesuffix(".") + "."
        place = f"place=sentence{max(-3, min(3, gap - index - (gap <= index)))}"
        yield (place, sentences[gap - 1].end, " " + text) if gap else (place, sentences[0].start, text + " ")
    if any(token.lower_ in ("while", "whereas", "although", ";", ":") for token in source.tokens):
        return
    joined = []
    first, last = source.tokens[0], source.tokens[-1]
    if gaps[index + 1] and last.text == ".":
        link = rng.choice(("while", "while", "whereas", "and"))
        joined.append(("place=clause-after", last.idx, f", {link} {words.removesuffix('.')}"))
    # Only a name keeps its capital when it no longer opens the sentence.
    if gaps[index] and first.pos_ == "PROPN" and first.ent_type_ and not lexicon.lemmas(first.lower_):
        joined.append(("place=clause-before", source.start, f"While {words}, "))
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
