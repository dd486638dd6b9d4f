"""What a sentence says of one thing, cut out so that it can stand as a relative clause."""

from dataclasses import dataclass

from tta_edit.english.analysis import Passage, Sentence, Token, Tokens
from tta_edit.english.noun_phrases import SUBJECTS, phrase_of

_FINITE = ("VBD", "VBZ", "VBP", "MD")
_CLAUSES = ("ccomp", "advcl", "relcl", "parataxis", "conj", "csubj", "acl", "pcomp")


@dataclass(frozen=True)
class Predication:
    """A main clause: its subject, and all that follows up to the sentence's last mark."""

    sentence: Sentence
    subject: Token
    said: Tokens

    @property
    def verb(self) -> Token:
        return self.subject.head

    @property
    def opens_sentence(self) -> bool:
        return self.subject.left_edge.i == self.sentence.tokens.start

    @property
    def other_clauses(self) -> list[Token]:
        """The verbs in `said` that have a subject of their own."""
        return [
            token.head for token in self.said if token.dep_ in (*SUBJECTS, "expl") and token.head != self.verb
        ]

    @property
    def is_one_clause(self) -> bool:
        """Whether all of `said` is about the subject, with no second main clause joined on."""
        marks = any(token.text in (";", ":", "—", "–", "--", "...", "!", "?", ".") for token in self.said)
        dash = " - " in self.said.text or "- " in self.said.text
        return not (marks or dash or ", so " in self.said.text) and all(
            verb.dep_ in _CLAUSES and verb.dep_ not in ("conj", "parataxis") and not _is_spliced(verb)
            for verb in self.other_clauses
        )


def _is_spliced(verb: Token) -> bool:
    first = verb.left_edge
    return first.lower_ == "so" or (verb.dep_ == "ccomp" and first.nbor(-1).text == ",")


def finite_part(verb: Token) -> Token | None:
    """The word that carries the verb's tense: "has" in "has been built"."""
    first = next((child for child in verb.lefts if child.dep_ in ("aux", "auxpass")), verb)
    return first if first.tag_ in _FINITE else None


def predication(sentence: Sentence, passage: Passage) -> Predication | None:
    tokens = sentence.tokens
    subjects = [child for child in tokens.root.lefts if child.dep_ in SUBJECTS]
    if not sentence.statement or len(subjects) != 1 or tokens[-1].text != ".":
        return None
    if any(token.is_space for token in tokens) or any(c.dep_ == "ccomp" for c in tokens.root.lefts):
        return None
    phrase = phrase_of(subjects[0])
    said = tokens.doc[phrase.end : tokens.end - 1]
    verbs = [token for token in said[:2] if token.tag_ in _FINITE and tokens.root in (token, token.head)]
    if len(said) < 2 or not verbs or (verbs[0] != said[0] and said[0].pos_ != "ADV"):
        return None
    if not passage.is_free(sentence.start, said[0].idx + 1) or not passage.is_free(
        sentence.end - 1, sentence.end
    ):
        return None
    return Predication(sentence, subjects[0], said)


def object_pronoun(clause: Predication, words: tuple[str, ...]) -> Token | None:
    """The "it" of "I bought it for my son", where a relative pronoun could stand for it."""
    if clause.subject.lower_ not in ("i", "we") or not clause.opens_sentence:
        return None
    found = next((child for child in clause.verb.rights if child.dep_ == "dobj"), None)
    if found is None or found.lower_ not in words or found.i != clause.verb.i + 1:
        return None
    # In "I washed it and left", the second verb has no place for "which".
    joined = any(child.dep_ in ("conj", "cc") for child in clause.verb.rights)
    return None if joined or found.n_lefts or found.n_rights else found


def tense_of(word: Token) -> str | None:
    """Of the nearest clause above the word that has one."""
    for verb in word.ancestors:
        for part in (*(child for child in verb.lefts if child.dep_ in ("aux", "auxpass")), verb):
            if part.tag_ in ("VBD", "VBZ", "VBP"):
                return "past" if part.tag_ == "VBD" else "present"
    return None
