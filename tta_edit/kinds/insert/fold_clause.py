"""Folds inside a sentence: of two clauses joined by "and", one becomes a relative clause."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit, Run
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens, span_of
from tta_edit.english.discourse import POINTERS
from tta_edit.english.noun_phrases import SUBJECTS, is_first_person, phrase_of
from tta_edit.english.predicates import Predication, finite_part
from tta_edit.kinds.insert.links import link_to_last, link_to_subject, own_link
from tta_edit.kinds.insert.traits import in_order, size

_MOST_INSIDE = 28
_ADDING = frozenset("too both either however therefore thus only but".split())


def clause_folds(passage: Passage) -> Iterator[Edit]:
    informal = is_first_person(passage)
    for number, sentence in enumerate(passage.sentences):
        tokens, doc = sentence.tokens, passage.doc
        joint = _joint(sentence)
        if joint is None:
            continue
        conjunction, verb, second = joint
        last = conjunction.nbor(-2 if conjunction.nbor(-1).text == "," else -1)
        repeated = next((child for child in verb.lefts if child.dep_ in SUBJECTS), None)
        dropped = conjunction if repeated is None else repeated
        if doc[dropped.i + 1 : second.i].text not in ("", "also", "later", "then", "now", "still", "soon"):
            continue
        cut, rest = span_of(last)[1], span_of(dropped)[1]
        if dropped.i > conjunction.i + 1 or not dropped.whitespace_ or not passage.is_free(cut, rest + 1):
            continue
        subject = next(child for child in tokens.root.lefts if child.dep_ in SUBJECTS)
        phrase = phrase_of(subject)
        earlier = Predication(sentence, subject, doc[phrase.end : last.i + 1])
        link = own_link(subject) if repeated is None else link_to_subject(earlier, repeated, informal)
        if link and _can_go_inside(earlier) and passage.is_free(phrase.start_char, phrase.end_char + 1):
            shape, (start, end), to, name = "first clause", (phrase.start_char, cut), rest, phrase.end_char
            layout: tuple[Run, ...] = (
                Run(start, name),
                Run(name, name, f", {link.pronoun}"),
                Run(name, cut),
                Run(cut, rest, ","),
            )
        elif repeated is not None and (
            link := link_to_last(doc[tokens.start : last.i + 1], repeated, informal)
        ):
            shape, (start, end), to = "second clause", (conjunction.idx, sentence.end), cut
            if not Predication(sentence, repeated, doc[repeated.i + 1 : tokens.end - 1]).is_one_clause:
                continue
            layout = (Run(cut, rest, f", {link.pronoun}"), Run(rest, end))
        else:
            continue
        features = (
            f"fold={shape}",
            f"link={link.how}",
            f"pronoun={link.pronoun}",
            f"informal={informal}",
            f"bare={last.i == tokens.root.i + 1}",
            f"label={link.noun.ent_type_}",
            f"first verb={tokens.root.tag_} {tokens.root.lemma_ == 'be'}",
            f"second verb={second.tag_} {verb.lemma_ == 'be'}",
            f"before={last.tag_} {conjunction.nbor(-1).text == ','}",
            size("first", len(earlier.said)),
            size("second", tokens.end - second.i),
            size("commas", tokens.text.count(",")),
        )
        groups = (*in_order(number), *sentence.aside_groups(start), *sentence.aside_groups(cut))
        text, groups = passage.text[start:end], tuple(dict.fromkeys(groups))
        yield Edit(
            "insert", start, end, text, to, form="fold", features=features, groups=groups, layout=layout
        )


def _joint(sentence: Sentence) -> tuple[Token, Token, Token] | None:
    """The "and" between two main verbs, the second verb, and the part of it that carries the tense."""
    tokens, root = sentence.tokens, sentence.tokens.root
    joined = [child for child in root.rights if child.dep_ in ("cc", "conj")]
    if (
        not sentence.statement
        or [child.dep_ for child in joined] != ["cc", "conj"]
        or joined[0].lower_ != "and"
    ):
        return None
    if sum(child.dep_ in SUBJECTS for child in root.lefts) != 1 or any(
        child.dep_ == "ccomp" for child in root.children
    ):
        return None
    if any(word.is_space or word.lower_ in ("which", "who") for word in tokens[: joined[0].i - tokens.start]):
        return None
    conjunction, verb = joined
    first, second = finite_part(root), finite_part(verb)
    if first is None or second is None or second.i < conjunction.i or verb.i + 2 >= tokens.end:
        return None
    # In "was built and opened in May", the second verb needs the first one's "was".
    shares = first != root and second == verb and verb.pos_ != "AUX" and verb.tag_ != "VBZ"
    acts = (
        first.lemma_ == "be"
        and verb.tag_ == "VBD"
        and any(child.dep_ == "dobj" and child.ent_type_ != "QUANTITY" for child in verb.rights)
    )
    subjectless = all(child.dep_ not in SUBJECTS for child in verb.lefts)
    if subjectless and ((shares and not acts) or {first.tag_, second.tag_} == {"VBZ", "VBP"}):
        return None
    # In "the meanings and uses", "uses" may be taken for a verb.
    if (
        verb.tag_ == "VBZ"
        and verb.pos_ == "VERB"
        and verb.nbor(-2).tag_ == "NNS"
        and verb.nbor().pos_ != "DET"
    ):
        return None
    return conjunction, verb, second


def _is_background(front: Tokens) -> bool:
    """Whether the opening words hold for both clauses alike."""
    return front.text.lower().startswith(("today", "overall", "for example", "in addition,", "in fact"))


def _can_go_inside(clause: Predication) -> bool:
    said, verb = clause.said, clause.verb
    if not 1 < len(said) <= _MOST_INSIDE or said[-1].i < verb.i + 1 or not said[0].nbor(-1).whitespace_:
        return False
    # A fronted time or place would no longer reach into the relative clause.
    front = verb.doc[clause.sentence.tokens.start : clause.subject.left_edge.i]
    if any(word.lower_ not in POINTERS and word.text != "," for word in front) and not _is_background(front):
        return False
    # In "A, B, and C", the first two would be left with no "and".
    if "," in said.text and said[-1].nbor().text == ",":
        return False
    # A short step of a story is no background to the next step.
    if verb.tag_ == "VBD" and verb.pos_ == "VERB" and len(said) <= 3:
        return False
    balanced = said.text.count("(") == said.text.count(")") and said.text.count(",") < 2
    starts = said[0] == finite_part(verb) or said[0].dep_ == "advmod"
    # The second verb may belong with a verb further in: "said that it grew and paid well".
    plain = not clause.other_clauses and not any(
        word.lower_ in _ADDING or (word.dep_ == "cc" and word.head.pos_ in ("VERB", "AUX")) for word in said
    )
    return balanced and starts and plain and clause.is_one_clause
