"""Putting a question's words back in a statement's order."""

from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.kinds.distractor.addsent.questions import AUXILIARIES, BE, DO, NO_RULE, Asked, NoStatement

Pieces = list[Tokens | str]

_STRANDED = frozenset("as for with to of on by from into in".split())
_BEFORE_VERB = ("not", "first")
_BEFORE_NO_VERB = frozenset("to - the a an of".split())
_NO_PREDICATE = frozenset("amod compound pcomp prep".split())
_HAVE = ("has", "have", "had")


def uninvert(asked: Asked, filler: str) -> Pieces:
    """The clause that the question phrase opens, with `filler` where the answer belongs."""
    rest = asked.rest
    if len(rest) < 2 and (not len(rest) or rest[0].lower_ in AUXILIARIES):
        raise NoStatement(NO_RULE)
    is_setting = bool(len(asked.preposition)) or asked.word in ("when", "where", "why")
    if _is_subject(rest):
        if is_setting:
            raise NoStatement(NO_RULE)
        return [filler.removeprefix("in ").removeprefix("on "), rest]
    is_manner = asked.word == "how" and asked.noun not in ("many", "much")
    adverbial = is_setting or is_manner or filler.startswith(("in ", "on "))
    auxiliary, clause = rest[0].lower_, rest[1:]
    # With a second clause, there is no telling which of the two has the gap, or which verbs need a tense.
    if any(t.pos_ == "VERB" and t.dep_ == "conj" or not adverbial and t.dep_ == "mark" for t in clause):
        raise NoStatement(NO_RULE)
    negated = clause[0].lower_ in ("n't", "n’t", "not") and len(clause) > 1
    clause = clause[negated:]
    spoken = ("is" if auxiliary == "'s" else auxiliary) + " not" * negated
    verb = _main_verb(auxiliary, clause, adverbial)
    if verb is None and auxiliary in BE:
        return _copular(spoken, clause, filler, adverbial)
    if verb is None and auxiliary in _HAVE and not adverbial:
        return [filler, rest]
    if verb is None:
        raise NoStatement(NO_RULE)
    doc, start = verb.doc, verb.i
    while start - 1 > clause.start and (doc[start - 1].pos_ == "ADV" or doc[start - 1].text in _BEFORE_VERB):
        start -= 1
    subject, adverbs = doc[clause.start : start], doc[start : verb.i]
    inner = (t.i for t in doc[verb.i : clause.end] if t.dep_ == "mark")
    # "How long did it take to dry" and "where did it come from in 1900" leave a gap as an object does.
    is_object = verb.lemma_ in ("take", "cost") and asked.word == "how" or stranded(clause) is not None
    gap = next(inner, clause.end) if adverbial and not is_object else _gap(verb, clause)
    after = [doc[verb.i + 1 : gap], filler, doc[gap : clause.end]]
    is_plain = auxiliary in DO and not negated and "not" not in adverbs.text.split()
    if is_plain and (inflected := lexicon.inflect(verb.lower_, DO[auxiliary])):
        return [subject, adverbs, inflected, *after]
    return [subject, spoken, adverbs, verb.text, *after]


def _is_subject(rest: Tokens) -> bool:
    """Whether the question phrase is the subject, as in "who built it" and "what was built"."""
    if rest[0].lower_ not in AUXILIARIES:
        return True
    if rest[1].lower_ == "there" or rest[0].lower_ in DO and rest[1].dep_ != "neg" and rest[1].tag_ != "VB":
        return False
    following = next((t for t in rest[1:] if t.pos_ != "ADV" and t.dep_ != "neg"), rest[-1])
    if following.pos_ in ("VERB", "AUX") and following.is_lower:
        return following.dep_ not in ("amod", "compound", "csubj", "nsubj", "nsubjpass")
    after = following.nbor()
    describes = following.pos_ == "ADJ" and after.pos_ in ("ADP", "PART", "PUNCT", "SCONJ")
    return rest[0].lower_ not in DO and (following.pos_ == "ADP" or describes and after.text != "-")


def _main_verb(auxiliary: str, clause: Tokens, adverbial: bool) -> Token | None:
    """The verb that follows the subject."""
    words = [t for t in clause[1:] if t.is_lower and t.nbor(-1).lower_ not in _BEFORE_NO_VERB]
    words = [token for token in words if token.nbor().text != "-"]
    if auxiliary in BE and clause[-1].lower_ in ("called", "named"):
        return clause[-1]
    if auxiliary in BE or auxiliary in _HAVE:
        tags = ("VBN", "VBD", "VBG") if auxiliary in BE else ("VBN", "VBD")
        end = next((word.i for word in clause if word.tag_[0] == "W" or word.lower_ == "that"), clause.end)
        forms = [t for t in words if t.tag_ in tags and t.dep_ not in _NO_PREDICATE and t.i < end]
        main = [token for token in forms if token.dep_ in ("ROOT", "auxpass", "aux", "ccomp")]
        # The parser takes "what is the mill called" for "the mill that is called".
        misread = [t for t in forms if t.dep_ != "relcl" and (adverbial or _lacks_object(t, clause))]
        return next(iter(main or misread), None)
    bare = [token for token in words if lexicon.inflect(token.lower_, "VBG")]
    tagged = [token for token in bare if token.tag_ in ("VB", "VBP") and token.dep_ != "relcl"]
    # "When did the war end" often gets no verb at all, but a noun "war end".
    nouns = [token for token in bare if token.nbor(-1).pos_ in ("NOUN", "PROPN", "ADJ")]
    nouns.sort(key=lambda token: token.dep_ == "compound")
    return next(iter(tagged or [token for token in bare if token.dep_ == "ROOT"] or nouns), None)


def _lacks_object(verb: Token, clause: Tokens) -> bool:
    naming = verb.lower_ in ("called", "named") and verb.nbor().pos_ == "ADP"
    return naming or verb.i == clause.end - 1 or stranded(clause[verb.i - clause.start :]) is not None


def stranded(tokens: Tokens) -> Token | None:
    """A preposition whose object is the question phrase."""
    for token in (token for token in tokens if token.tag_ in ("IN", "TO")):
        follows = token.nbor().tag_ in ("IN", "TO", "WRB") and token.nbor().lower_ != "of"
        if token.i == tokens.end - 1 or follows and token.lower_ in _STRANDED:
            return token
    return None


def _gap(verb: Token, clause: Tokens) -> int:
    """Where the missing object goes: after a stranded preposition, or the first verb that lacks one."""
    doc = verb.doc
    tail = doc[verb.i : clause.end]
    if (preposition := stranded(tail)) is not None:
        return preposition.i + 1
    for token in (token for token in tail if token == verb or token.pos_ in ("VERB", "AUX")):
        end = token.i + 1 + (token.nbor().tag_ == "RP")
        if end >= clause.end:
            break
        if doc[end].tag_ == "TO":
            # The second verb of "what did it use to pump water" has its object, so the first lacks one.
            if token.tag_ != "VBN" and any(word.dep_ == "dobj" for word in doc[end + 1].rights):
                return end
        elif doc[end].dep_ == "prep" or doc[end].pos_ in ("ADP", "SCONJ", "PUNCT", "AUX"):
            return end
    return clause.end


def _copular(be: str, clause: Tokens, filler: str, adverbial: bool) -> Pieces:
    """For questions such as "what is the capital", "where is the mill" and "what is the mill a part of"."""
    doc = clause.doc
    if clause[0].lower_ == "there":
        return ["there", be, *([clause[1:], filler] if adverbial else [filler, clause[1:]])]
    preposition = stranded(clause)
    after_nouns = (token for token in clause[1:] if token.nbor(-1).pos_ in ("NOUN", "PROPN", "PRON", "NUM"))
    split = next((token.i for token in after_nouns if token.pos_ in ("DET", "ADJ", "ADV")), None)
    if preposition is not None:
        gap = preposition.i + 1
        split = split if split is not None and split < gap else preposition.i
        return [doc[clause.start : split], be, doc[split:gap], filler, doc[gap : clause.end]]
    if split is not None and adverbial:
        return [doc[clause.start : split], be, doc[split : clause.end], filler]
    return [clause, be, filler]
