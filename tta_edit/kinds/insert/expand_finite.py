"""An "-ing" phrase becomes a clause with a subject and a tense of its own."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Token, span_of
from tta_edit.english.noun_phrases import (
    SUBJECTS,
    core_of,
    is_name,
    is_plural,
    may_be_person_or_thing,
    phrase_of,
    relative_pronoun,
)
from tta_edit.english.predicates import finite_part, tense_of
from tta_edit.kinds.insert.traits import seam, size

#: After a noun, these say what it is like, and seldom how something was done.
_DESCRIBING = frozenset(
    "contain consist comprise involve feature belong represent cover surround connect link depict describe "
    "show require allow state indicate range relate affect support govern bear resemble originate extend "
    "result lead serve provide offer reside lie border separate prohibit ban weigh measure hold carry "
    "run live date span explain declare define deal call claim grant lack own occupy produce".split()
)
#: After a comma, these tell what the whole clause brought about.
_RESULTS = frozenset("make allow result cause lead enable give force prompt mean leave prevent".split())


def finite_clauses(passage: Passage) -> Iterator[Edit]:
    for sentence in passage.sentences:
        for word in sentence.tokens[1:-1] if sentence.editable else ():
            if word.tag_ != "VBG" or not word.is_lower or word.n_lefts or not word.n_rights or word.conjuncts:
                continue
            found = _of_noun(word) or _of_list(word) or _of_result(word) or _of_time(word)
            start, end = span_of(word)
            if found is None or word.nbor(-1).whitespace_ != " " or not passage.is_free(start - 2, end + 1):
                continue
            shape, subject, tag = found
            verb = lexicon.inflect(word.lemma_, tag)
            nearby = word.doc[max(sentence.tokens.start, word.i - 10) : word.i + 8]
            crowded = shape != "time" and any(token.tag_ in ("WDT", "WP") for token in nearby)
            if verb is None or crowded or word.lemma_ in ("be", word.text):
                continue
            features = (
                f"expand=finite {shape}",
                f"wording={subject} {tag}",
                f"lemma={word.lemma_ if shape != 'time' else word.head.lower_}",
                f"dep={word.head.dep_}",
                f"attached={word.head.head.pos_}",
                size("phrase", len(phrase_of(word))),
                *seam(word.nbor(-1), word.nbor()),
            )
            groups, text = ("expand", *sentence.aside_groups(start)), f"{subject} {verb}"
            yield Edit("insert", start, end, text, form="expand", features=features, groups=groups)


def _tag(word: Token, plural: bool) -> str | None:
    return {"past": "VBD", "present": "VBP" if plural else "VBZ"}.get(tense_of(word) or "")


def _of_noun(word: Token) -> tuple[str, str, str] | None:
    """ "A box containing maps" becomes "a box that contains maps"."""
    noun = word.head
    if word.dep_ != "acl" or word.lemma_ not in _DESCRIBING or noun.i != word.i - 1 or noun.pos_ != "NOUN":
        return None
    if noun.conjuncts or noun.head.lower_ in ("with", "without") or noun.left_edge.tag_ == "PRP$":
        return None
    # "A good job holding it" tells what is done, and "the main event leading to it" keeps its own time.
    ranked = any(word.tag_ in ("JJS", "RBS") for word in core_of(noun))
    if noun.lemma_ in ("job", "time", "trouble", "problem") or ranked:
        return None
    # In "a history of clubs dating back", either noun may date back.
    if word.lemma_ == "date" and noun.head.lower_ == "of":
        return None
    pronoun, tag = relative_pronoun(noun), _tag(word, is_plural(noun))
    who = pronoun == "who" or noun.lower_ == "people"
    return ("noun", "who" if who else "that", tag) if pronoun and tag else None


def _of_list(word: Token) -> tuple[str, str, str] | None:
    """ "Many crops, including rye," becomes "many crops, which include rye,"."""
    noun = word.head
    if word.lower_ != "including" or word.nbor(-1).text != "," or noun.i != word.i - 2 or noun.tag_ != "NNS":
        return None
    tag = _tag(word, plural=True)
    if tag is None or word.nbor().dep_ == "prep" or noun.conjuncts or noun.left_edge.lower_ in ("all", "no"):
        return None
    # "Many firms, which include ours," would say it of firms at large.
    if noun.dep_ in SUBJECTS and noun.left_edge.lower_ != "the":
        return None
    if may_be_person_or_thing(noun) or (relative_pronoun(noun) == "who" and noun.dep_ == "pobj"):
        return None
    return "list", "who" if relative_pronoun(noun) == "who" else "which", tag


def _of_result(word: Token) -> tuple[str, str, str] | None:
    """ "It froze, making travel hard" becomes "It froze, which made travel hard"."""
    main = word.head
    if word.dep_ != "advcl" or word.lemma_ not in _RESULTS or word.nbor(-1).text != "," or main > word:
        return None
    subject = next((child for child in main.lefts if child.dep_ in SUBJECTS), None)
    finite = finite_part(main)
    if subject is None or finite is None or finite.tag_ == "MD":
        return None
    # "He wrote back, giving no reason" tells what he did.
    acts = subject.dep_ == "nsubj" and (
        is_name(subject)
        or subject.lower_ in ("i", "we", "he", "she", "they")
        or relative_pronoun(subject) == "who"
    )
    if acts and word.lemma_ in ("make", "give", "leave", "lead") and word.nbor().lower_ not in ("it", "to"):
        return None
    tag = "VBD" if finite.tag_ == "VBD" else "VBZ"
    perfect = finite.lemma_ == "have" and finite != main and tag == "VBZ"
    return None if perfect or word.nbor().lower_ in ("from", "sure") else ("result", "which", tag)


def _of_time(word: Token) -> tuple[str, str, str] | None:
    """ "After reading it, I left" becomes "After I read it, I left"."""
    opener, main = word.head, word.head.head
    if word.dep_ != "pcomp" or opener.lower_ not in ("after", "before") or opener.i != word.i - 1:
        return None
    subject = next((child for child in main.lefts if child.dep_ == "nsubj"), None)
    finite = finite_part(main)
    if subject is None or finite is None or finite.tag_ != "VBD" or word.lemma_ == "have":
        return None
    if subject.lower_ not in ("i", "we", "he", "she", "they") or subject.conjuncts or finite != main:
        return None
    # "I always read them" may be present.
    if main.lower_ == main.lemma_ or any(child.lower_ in ("always", "usually") for child in main.lefts):
        return None
    # A second "-ing" verb would be left hanging; a joined "after" may belong to a later verb.
    joined = any(
        token.tag_ == "VBG" and token.nbor(-1).dep_ == "cc" for token in word.doc[word.i : word.sent.end]
    )
    if joined or opener.dep_ != "prep":
        return None
    return "time", "I" if subject.lower_ == "i" else subject.lower_, "VBD"
