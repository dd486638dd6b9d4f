"""Taking a subordinate clause to the other side of its main clause."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.ties import (
    FINITE,
    are_tied,
    family,
    is_negative,
    is_person,
    is_personal,
    may_mean,
    subject_of,
    tense_of,
    whole,
)
from tta_edit.kinds.reorder.layout import bucket, rearranged, seam, without_commas

_CONCESSIONS = ("even though", "even if", "although", "though", "despite")
_LINKS = (
    *_CONCESSIONS,
    *("as soon as", "as long as", "in order to", "because of", "due to", "because", "whenever", "when"),
    *("if", "unless", "once", "after", "before", "since", "until", "while", "whereas", "as", "to", "having"),
)
#: At the end these read as the clause's own object, or as "and then".
_ONLY_TO_END = ("to", "until", "before", "having")
#: At the end these add an afterthought, which needs the main clause before it.
_AFTERTHOUGHTS = ("though", "although", "as")
_TAKEN_UP = ("this ", "these ", "such ", "the latter", "the former")
_ASIDES = frozenset("say state mention note see show know describe expect suggest indicate do".split())
_CONTRASTS = ("while", "whereas", "as")
_FOCUS = frozenset(
    "only just even especially mainly largely partly mostly simply shortly soon right long".split()
)
#: What follows these may be their content, as in "I wonder if".
_TAKES_CLAUSE = frozenset(
    "know wonder ask see check tell remember love like hate mind care be seem feel".split()
)
_LONGEST = 32


def clause_moves(passage: Passage, body: Tokens) -> Iterator[Edit]:
    doc, verb = body.doc, body.root
    subject = subject_of(verb)
    for head in verb.children:
        clause = without_commas(doc[head.left_edge.i : min(whole(head).end, body.end)])
        link = _link(head, clause) if head.dep_ in ("advcl", "prep") else None
        if link is None or not 2 < len(clause) <= _LONGEST or any(w.text in ";:()–—" for w in clause):
            continue
        fronted = clause.start == body.start
        if not fronted and clause.end != body.end:
            continue
        main = without_commas(doc[clause.end : body.end] if fronted else doc[body.start : clause.start])
        # A condition or a reason at the end is still read with the main verb, past a short inner clause.
        reaches = fronted and link in ("if", "unless", "since", "because") and len(main) <= 16
        if (
            not 1 < len(main) <= _LONGEST
            or main[0] != subject.left_edge
            or not _is_one_clause(main, verb, link in (*_CONCESSIONS, "while", "whereas") or reaches)
        ):
            continue
        if is_negative(main) and link not in (*_CONCESSIONS, "if", "unless", "when", "whenever", "since"):
            continue
        earlier, later = (clause, main) if fronted else (main, clause)
        subjects = (subject_of(head), subject) if fronted else (subject, subject_of(head))
        traded = _share_subject(earlier, later, *subjects)
        tied = are_tied(earlier, later) and not traded
        if (tied and not _is_loosely_tied(earlier, later)) or _runs_on(clause, head):
            continue
        acts = any(word.tag_ == "VBG" and not subject_of(word) for word in (head, clause[1]))
        if acts and subject.dep_ != "nsubj":
            continue
        inner = sum(word.pos_ == "VERB" for word in main if word.i > verb.i)
        comma = clause.end < main.start or main.end < clause.start
        if link in _CONTRASTS and tense_of(head) and (not comma or clause[1].lower_ in ("if", "though")):
            continue
        if link in ("if", "when") and any(
            word.lemma_ in ("know", "wonder", "ask", "see", "tell") for word in main
        ):
            continue
        features = [
            f"{link} to {'end' if fronted else 'front'}",
            f"fronted={fronted} comma={comma}",
            f"length={bucket(len(clause))}",
            f"passes={bucket(len(main))}",
            f"fronted={fronted} inner verbs={min(inner, 2)}",
            f"pronouns={any(map(family, clause))} {any(map(family, main))}",
            f"negative={is_negative(main)}",
            f"tenses={tense_of(head)} {tense_of(verb)}",
            f"commas={min(2, clause.text.count(',') + main.text.count(','))}",
            seam("main ends", main[-1]),
            f"subjects traded={traded}",
            f"loosely tied={tied}",
            f"inner clause={any(word.tag_ in FINITE and word.i > verb.i for word in main)}",
        ]
        first, second = [later], [earlier]
        if traded:
            name, pronoun = map(whole, subjects)
            first, second = _with_subject(later, pronoun, name), _with_subject(earlier, name, pronoun)
        if fronted:
            # "While it is small, it works" concedes, and only does so from the front.
            if (link == "while" and tense_of(head)) or _is_taken_up(passage, body):
                continue
            apart = (
                link in _CONCESSIONS
                or (link in (*_CONTRASTS, "since") and tense_of(head))
                or "," in main.text
                or (inner and link == "because")
                or link == "having"
            )
            passes = (*_CONCESSIONS, *_CONTRASTS[:2], "if", "unless", "since", "because", "having")
            if (inner > (link in ("when", "whenever", "once")) and link not in passes) or not (
                comma or subject.pos_ == "PRON"
            ):
                continue
            parts = [*first, ",", *second] if apart else [*first, *second]
            yield from rearranged(passage, "clause", clause, parts, features)
        elif not inner and _can_open(link, main, verb, comma) and not _follows_on(link, head, main):
            yield from rearranged(passage, "clause", clause, [*first, ",", *second], features)


def _is_taken_up(passage: Passage, body: Tokens) -> bool:
    """Whether the next sentence points to what was said last. A writer's "this" is the thing in hand."""
    following = passage.doc[body.sent.end : body.sent.end + 2].text.lower()
    return following.startswith(_TAKEN_UP) and not is_personal(passage.doc)


def _follows_on(link: str, head: Token, main: Tokens) -> bool:
    """Whether a last clause builds on some part of the main one, and so cannot set the scene for it all."""
    if link in _AFTERTHOUGHTS or any(word.lower_ in (",", "only") or word.pos_ == "CCONJ" for word in main):
        return True
    if link == "when":
        # "... in June when the winds turn" explains the date.
        return any(word.ent_type_ in ("DATE", "TIME") or word.tag_ == "WRB" for word in main)
    if link == "if":
        # In "they expected losses if war came", the condition is part of what was expected.
        return tense_of(head.head) == "VBD"
    return bool(tense_of(head)) and link == "after"


def _is_loosely_tied(earlier: Tokens, later: Tokens) -> bool:
    """Whether only words tie them that, from someone who writes of a thing in hand, point to no words."""
    pointing = ("this", "these", "too", "so", "one")
    others = [w for w in later if w.lower_ not in pointing and w.tag_ not in ("JJR", "RBR")]
    # A bare "this" after a clause may stand for that clause.
    sums_up = any(
        word.lower_ == "this" and word.dep_ == "nsubj" and word.head.lemma_ != "be" for word in later
    )
    return is_personal(later.doc) and bool(others) and not sums_up and not are_tied(earlier, others)


def _share_subject(earlier: Tokens, later: Tokens, noun: Token | None, pronoun: Token | None) -> bool:
    """Whether only a pronoun for the first's subject ties the two, so that the subjects can trade."""
    if (
        noun is None
        or pronoun is None
        or pronoun.lower_ not in ("he", "she", "it", "they")
        or not pronoun.whitespace_
    ):
        return False
    name = whole(noun)
    if not may_mean(pronoun.lower_, noun) or len(name) > 6 or "," in name.text or not name[-1].whitespace_:
        return False
    if (pronoun.lower_ in ("he", "she")) != is_person(noun) and pronoun.lower_ != "they":
        return False
    if pronoun.lower_ == "they" and not noun.tag_.endswith("S"):
        return False
    others, rest = [word for word in earlier if word not in name], [word for word in later if word != pronoun]
    empty = any(child.dep_ in ("xcomp", "ccomp", "advcl") and child in later for child in pronoun.head.rights)
    rivals = any(may_mean(pronoun.lower_, word) for word in others if word.dep_ != "attr")
    return not (empty or rivals or any(map(family, [*earlier, *rest])) or are_tied(earlier, rest))


def _with_subject(clause: Tokens, old: Tokens, new: Tokens) -> list[Tokens]:
    return [
        part
        for part in (clause.doc[clause.start : old.start], new, clause.doc[old.end : clause.end])
        if len(part)
    ]


def _link(head: Token, clause: Tokens) -> str | None:
    words = f"{clause[:3].text.lower()} "
    link = next((link for link in _LINKS if words.startswith(f"{link} ")), None)
    if link in ("despite", "because of", "due to"):
        return link
    if head.dep_ == "prep":
        acts = any(child.dep_ == "pcomp" and child.tag_ == "VBG" for child in head.rights)
        return link if acts and link in ("after", "before") else None
    if link in ("to", "in order to"):
        return (
            link
            if head.lemma_ not in ("be", "add", "say", "sum", "put", "top", "make", "begin", "start")
            else None
        )
    if link == "as" and (
        head.lemma_ in _ASIDES or not head.n_rights or head.nbor(-1).lower_ in ("if", "though")
    ):
        return None
    if link == "having":
        return link if head.tag_ == "VBN" and head.lemma_ != "say" else None
    if link in ("when", "if", "once") and head.tag_ in ("VBG", "VBN") and clause[1] == head:
        return link
    if link == "while" and head.tag_ == "VBG" and not tense_of(head):
        return link if subject_of(head.head).pos_ == "PRON" else None
    return link if subject_of(head) and tense_of(head) else None


def _is_one_clause(main: Tokens, verb: Token, concedes: bool) -> bool:
    """With a second, the moved clause would come to govern more, or less, than it did."""
    joined = any(c.dep_ in ("conj", "cc", "ccomp", "advcl", "parataxis") and c in main for c in verb.children)
    finite = any(word.tag_ in FINITE and word.i > verb.i for word in main)
    return not (
        joined or (finite and not concedes) or main[-1].is_punct or any(_is_break(word) for word in main)
    )


def _is_break(word: Token) -> bool:
    return word.text in ";:–—" or (word.text.endswith("-") and bool(word.whitespace_))


def _runs_on(clause: Tokens, head: Token) -> bool:
    """The parser hangs whatever follows a clause on it."""
    beyond = ("conj", "ccomp", "advcl", "parataxis", "cc")
    return any(word.text == "," and word.head.pos_ in ("VERB", "AUX") for word in clause) or any(
        child.dep_ in beyond and child in clause for child in head.children
    )


def _can_open(link: str, main: Tokens, verb: Token, comma: bool) -> bool:
    # In "it is still usable since ...", the reason is for "still".
    if any(word.lower_ in ("still", "also") for word in main) and link not in _CONCESSIONS:
        return False
    if link in _ONLY_TO_END:
        return False
    if main[-1].pos_ in ("ADV", "CCONJ", "SCONJ") and main[-1].head != verb or main[-1].lower_ in _FOCUS:
        return False
    described = any(child.dep_ in ("acomp", "dobj", "attr") and child in main for child in verb.rights)
    if verb.lemma_ in _TAKES_CLAUSE and not described or (main[-1] == verb and verb.tag_ == "VBN"):
        return False
    # "..., when the war ended" adds to a date, and "It would be nice if" cannot lose its subject.
    return not (comma and link == "when") and not (
        main[0].lower_ in ("it", "that", "this") and link in ("if", "when")
    )
