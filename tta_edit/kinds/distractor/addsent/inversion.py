"""Putting a question's words back in a statement's order."""

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.kinds.distractor.addsent.questions import (
    ADVERBS,
    AUXILIARIES,
    BE,
    DO,
    NO_RULE,
    Asked,
    NoStatement,
)

Pieces = list[Tokens | str]

_TAKE_AMOUNT = ("take", "cost")
_SETTINGS = ("in ", "on ")


def uninvert(asked: Asked, filler: str) -> Pieces:
    """The clause that the question phrase opens, with `filler` where the answer belongs."""
    rest = asked.rest
    if len(rest) < 2 and (not len(rest) or rest[0].lower_ in AUXILIARIES):
        raise NoStatement(NO_RULE)
    adverbial = bool(len(asked.preposition)) or filler.startswith(_SETTINGS) or _is_adverb(asked)
    if _is_subject(rest):
        if len(asked.preposition) and asked.preposition[0].lower_ in ("about", "approximately", "roughly"):
            return [filler, rest]
        if asked.word in ADVERBS - {"how"} or len(asked.preposition):
            raise NoStatement(NO_RULE)
        return [filler.removeprefix("in ").removeprefix("on "), rest]
    auxiliary, clause = rest[0].lower_, rest[1:]
    # With a second clause, there is no telling which of the two has the gap, or which verbs need a tense.
    if any(t.pos_ == "VERB" and t.dep_ == "conj" or not adverbial and t.dep_ == "mark" for t in clause):
        raise NoStatement(NO_RULE)
    negated = clause[0].lower_ in ("n't", "n’t", "not") and len(clause) > 1
    clause = clause[negated:]
    spoken = "is" if auxiliary == "'s" else auxiliary
    spoken += " not" * negated
    verb = _main_verb(auxiliary, clause, adverbial)
    if verb is None and auxiliary in BE:
        return _copular(spoken, clause, filler, adverbial)
    if verb is None and auxiliary in ("has", "have", "had") and not adverbial:
        return [filler, rest]
    if verb is None:
        raise NoStatement(NO_RULE)
    doc, start = verb.doc, verb.i
    while start - 1 > clause.start and (
        doc[start - 1].pos_ == "ADV" or doc[start - 1].lower_ in ("not", "first")
    ):
        start -= 1
    subject, adverbs = doc[clause.start : start], doc[start : verb.i]
    inner = (t.i for t in doc[verb.i : clause.end] if t.dep_ == "mark" or t.tag_ == "WRB")
    # "How long did it take to dry" and "where did it come from in 1900" leave a gap as an object does.
    is_object = verb.lemma_ in _TAKE_AMOUNT and asked.word == "how" or stranded(clause) is not None
    gap = next(inner, clause.end) if adverbial and not is_object else _gap(verb, clause)
    after = [doc[verb.i + 1 : gap], filler, doc[gap : clause.end]]
    if auxiliary in DO and not negated and "not" not in adverbs.text.split():
        return [
            subject,
            adverbs,
            lexicon.inflect(verb.lower_, DO[auxiliary]) or f"{spoken} {verb.text}",
            *after,
        ]
    return [subject, spoken, adverbs, verb.text, *after]


def _is_adverb(asked: Asked) -> bool:
    return asked.word in ADVERBS and asked.noun not in ("many", "much")


def _is_subject(rest: Tokens) -> bool:
    """Whether the question phrase is the subject, as in "who built it" and "what was built"."""
    if rest[0].lower_ not in AUXILIARIES:
        return True
    if rest[1].lower_ == "there" or rest[0].lower_ in DO and rest[1].dep_ != "neg" and rest[1].tag_ != "VB":
        return False
    following = next((t for t in rest[1:] if t.pos_ != "ADV" and t.dep_ != "neg"), rest[-1])
    if following.pos_ in ("VERB", "AUX") and following.is_lower:
        return following.dep_ not in ("amod", "compound", "csubj", "nsubj", "nsubjpass")
    describes = following.pos_ == "ADJ" and following.nbor().pos_ in ("ADP", "PART", "PUNCT", "SCONJ")
    return rest[0].lower_ not in DO and (
        following.pos_ == "ADP" or describes and following.nbor().text != "-"
    )


def _main_verb(auxiliary: str, clause: Tokens, adverbial: bool) -> Token | None:
    """The verb that follows the subject."""
    words = [
        t for t in clause[1:] if t.is_lower and t.nbor(-1).lower_ not in ("to", "-", "the", "a", "an", "of")
    ]
    words = [token for token in words if token.nbor().text != "-"]
    if auxiliary in BE and clause[-1].lower_ in ("called", "named"):
        return clause[-1]
    if auxiliary in BE or auxiliary in ("has", "have", "had"):
        tags = ("VBN", "VBD", "VBG") if auxiliary in BE else ("VBN", "VBD")
        forms = [t for t in words if t.tag_ in tags and t.dep_ not in ("amod", "compound", "pcomp", "prep")]
        forms = [
            t
            for t in forms
            if not any(w.tag_[0] == "W" or w.lower_ == "that" for w in clause[: t.i - clause.start])
        ]
        main = [token for token in forms if token.dep_ in ("ROOT", "auxpass", "aux", "ccomp")]
        # The parser takes "what is the mill called" for "the mill that is called".
        misread = [t for t in forms if t.dep_ != "relcl" and (adverbial or _lacks_object(t, clause))]
        return next(iter(main or misread), None)
    bare = [
        token
        for token in words
        if lexicon.inflect(token.lower_, "VBG") and token.lower_ in lexicon.lemmas(token.lower_)
    ]
    tagged = [token for token in bare if token.tag_ in ("VB", "VBP")]
    main = [token for token in tagged if token.dep_ != "relcl"]
    # "When did the war end" often gets no verb at all, but a noun "war end".
    nouns = [t for t in bare if t.nbor(-1).pos_ in ("NOUN", "PROPN", "ADJ")]
    nouns.sort(key=lambda token: token.dep_ == "compound")
    return next(iter(main or tagged or [token for token in bare if token.dep_ == "ROOT"] or nouns), None)


def _lacks_object(verb: Token, clause: Tokens) -> bool:
    naming = verb.lower_ in ("called", "named") and verb.nbor().pos_ == "ADP"
    return naming or verb.i == clause.end - 1 or stranded(clause[verb.i - clause.start :]) is not None


def stranded(tokens: Tokens) -> Token | None:
    """A preposition whose object is the question phrase."""
    for token in tokens:
        if token.tag_ in ("IN", "TO") or token.lower_ == "as":
            after = token.nbor()
            if token.i == tokens.end - 1 or after.lower_ in (",", "instead", "rather"):
                return token
            follows = after.tag_ in ("IN", "TO", "WRB") and after.lower_ != "of"
            if follows and token.lower_ in (
                "as",
                "for",
                "with",
                "to",
                "of",
                "on",
                "by",
                "from",
                "into",
                "in",
            ):
                return token
    return None


def _gap(verb: Token, clause: Tokens) -> int:
    """Where the missing object goes: after a stranded preposition, or the first verb that lacks one."""
    doc = verb.doc
    tail = doc[verb.i : clause.end]
    if (preposition := stranded(tail)) is not None:
        return preposition.i + 1
    for token in tail:
        if token != verb and token.pos_ not in ("VERB", "AUX"):
            continue
        end = token.i + 1 + (token.nbor().tag_ == "RP")
        after = doc[end]
        if end >= clause.end:
            break
        if after.tag_ == "TO" or after.lower_ == "to" and after.nbor().pos_ == "VERB":
            # The second verb of "what did it use to pump water" has its object, so the first lacks one.
            is_full = any(word.dep_ == "dobj" for word in after.nbor().rights)
            if is_full and token.tag_ != "VBN" and doc[clause.end - 1].pos_ != "VERB":
                return end
        elif (
            after.dep_ == "prep"
            or after.pos_ in ("ADP", "SCONJ", "PUNCT")
            and after.lower_ not in ("that", '"', "-")
        ):
            return end
        elif token == verb and token.pos_ == "VERB" and (after.pos_ == "AUX" or after.tag_ == "VBZ"):
            return end  # "What did she say was lost"
    return clause.end


def _copular(be: str, clause: Tokens, filler: str, adverbial: bool) -> Pieces:
    """ "What is the capital", "where is the mill" and "what is the mill a part of"."""
    doc = clause.doc
    if clause[0].lower_ == "there":
        return ["there", be, *([clause[1:], filler] if adverbial else [filler, clause[1:]])]
    preposition = stranded(clause)
    split = next((token.i for token in clause[1:] if _opens_predicate(token, clause)), None)
    if preposition is not None:
        gap = preposition.i + 1
        split = split if split is not None and split < gap else preposition.i
        return [doc[clause.start : split], be, doc[split:gap], filler, doc[gap : clause.end]]
    if split is not None and adverbial:
        return [doc[clause.start : split], be, doc[split : clause.end], filler]
    return [clause, be, filler]


def _opens_predicate(token: Token, clause: Tokens) -> bool:
    before = token.nbor(-1)
    if before.pos_ not in ("NOUN", "PROPN", "PRON", "NUM"):
        return False
    return token.pos_ in ("DET", "ADJ", "ADV") or token.lower_ in ("part", "home")
