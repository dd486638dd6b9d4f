"""Turning a question and an answer into a statement, by rules over the parse."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.edit import Change
from tta_edit.english import lexicon
from tta_edit.english.analysis import Token, Tokens
from tta_edit.english.render import render, words_of
from tta_edit.kinds.distractor.addsent.answers import takes_any_name, type_of
from tta_edit.kinds.distractor.addsent.questions import AUXILIARIES, BE, DO, NO_RULE, Asked, NoStatement

Pieces = list[Tokens | str]

_STRANDED = frozenset("as for with to of on by from into in".split())
_BEFORE_VERB = ("not", "first")
_BEFORE_NO_VERB = frozenset("to - the a an of".split())
_NO_PREDICATE = frozenset("amod compound pcomp prep".split())
_HAVE = ("has", "have", "had")
#: A statement needs "do" only for a "not", so the question's order was not undone.
_STILL_ASKS = re.compile(r"\b(?:does|did)\b(?! not\b)")
_PLACING = frozenset("in on at near under inside".split())
#: Away from their own sentence, these would point at nothing.
_POINTING = frozenset("this these his her its their".split())


class Statement(NamedTuple):
    text: str
    #: The way in which it was put together, as names of traits.
    traits: tuple[str, ...]


def state(
    asked: Asked,
    changes: Sequence[Change],
    answer: Tokens,
    foil: Sequence[Change] = (),
    is_stock: bool = False,
) -> Statement:
    """The question, with `changes` made, as a sentence that gives `answer`, with the changes of `foil`."""
    reply = _written(answer, foil)
    nouns = _written(asked.phrase[1 + (asked.word == "how") :], changes)
    # A made-up name says nothing of what it names, so it keeps the question's noun.
    modifies = is_stock and nouns and takes_any_name(asked)
    filler = f"the {reply} {nouns}" if modifies else _filler(asked, answer, reply, nouns)
    if is_stock and asked.word == "why":
        filler = f"because of {reply}"
    elif asked.fronted or asked.word in ("when", "where") and not len(asked.preposition):
        filler = _with_preposition(asked, answer, filler)
    pieces = _uninvert(asked, filler) if asked.fronted else [asked.preposition, filler, asked.rest]
    is_subject = asked.fronted and isinstance(pieces[0], str) and pieces[0] == filler
    if is_subject and not (modifies or _agrees(asked, answer)):
        raise NoStatement("its verb does not agree with the answer")
    pieces = [piece for piece in (asked.lead, *pieces) if len(piece)]
    text = " ".join(piece if isinstance(piece, str) else _written(piece, changes) for piece in pieces)
    text = re.sub(r" (?=[,;:)]|['’]s\b|n['’]t\b)", "", " ".join(text.split())).strip(" ,.")
    text = re.sub(r"(?i)\b(?:the|an?) (?=(?:the|an?) )", "", text)
    text = re.sub(rf"\ban? (?={re.escape(reply)})", f"{lexicon.article(reply)} ", text)
    if _STILL_ASKS.search(text):
        raise NoStatement(NO_RULE)
    if text.count('"') % 2 or text.count("(") != text.count(")"):
        raise NoStatement("its quotes or brackets do not close")
    return Statement(f"{text[0].upper()}{text[1:]}.", _seams(pieces, reply))


def _agrees(asked: Asked, subject: Tokens) -> bool:
    verb = next((word for word in asked.rest if word.pos_ != "ADV"), asked.rest[0])
    plural = subject.root.tag_ in ("NNS", "NNPS")
    if type_of(subject) in ("count", "percentage", "money") or asked.word in ("how", "whose"):
        return True
    if verb.tag_ == "VBZ" or verb.lower_ == "was":
        return not plural
    return plural or not (verb.tag_ == "VBP" or verb.lower_ == "were")


def _written(tokens: Tokens, changes: Sequence[Change]) -> str:
    pointing = {t.idx for t in tokens if t.lower_ in _POINTING and t.dep_ in ("det", "poss")}
    return render([w._replace(text="the") if w.start in pointing else w for w in words_of(tokens)], changes)


def _seams(pieces: Pieces, reply: str) -> tuple[str, ...]:
    """The parts of speech that meet where the pieces were joined, which is where grammar breaks."""

    def edge(piece: Tokens | str, side: int) -> str:
        if isinstance(piece, str):
            return "answer" if reply in piece else "verb"
        return piece[side].tag_

    ends, starts = (edge(piece, -1) for piece in pieces), (edge(piece, 0) for piece in pieces)
    joins = zip(["start", *ends], [*starts, "end"], strict=True)
    order = " ".join(edge(piece, 0) if isinstance(piece, str) else "words" for piece in pieces)
    return (f"order={order}", *(f"seam={left} {right}" for left, right in joins))


def _filler(asked: Asked, answer: Tokens, text: str, nouns: str) -> str:
    """What takes the question phrase's place. It keeps the phrase's words where they read well."""
    if asked.word == "whose":
        return f"{text}'s {nouns}"
    if asked.noun == "much" and nouns and asked.phrase[2].pos_ in ("NOUN", "PROPN"):
        return text if type_of(answer) == "money" else f"{text} of the {nouns}"
    if asked.noun in ("percent", "percentage"):
        return f"{text} {nouns.partition(asked.noun)[2]}".strip()
    return f"{text} {nouns}".strip() if asked.word == "how" else text


def _with_preposition(asked: Asked, answer: Tokens, filler: str) -> str:
    """Make "in 1874" of the answer to "when", unless the question has a preposition of its own."""
    if asked.word == "why" or asked.word == "how" and not asked.noun and type_of(answer) != "adjective":
        raise NoStatement(NO_RULE)
    if _stranded(asked.rest) is not None or answer[0].pos_ == "ADP":
        return filler
    if len(asked.preposition):
        return f"{asked.preposition.text.lower()} {filler}"
    if type_of(answer) == "time":
        day = any(word.shape_ in ("d", "dd") for word in answer) and any(word.is_title for word in answer)
        return f"{'on' if day else 'in'} {filler}"
    if asked.word == "where":
        own = answer.root.head.lower_
        return f"{own if own in _PLACING else 'in'} {filler}"
    return filler


def _uninvert(asked: Asked, filler: str) -> Pieces:
    """The clause that the question phrase opens, in a statement's order, with `filler` for the answer."""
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
    is_object = verb.lemma_ in ("take", "cost") and asked.word == "how" or _stranded(clause) is not None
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
    return verb.i == clause.end - 1 or _stranded(clause[verb.i - clause.start :]) is not None


def _stranded(tokens: Tokens) -> Token | None:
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
    if (preposition := _stranded(tail)) is not None:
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
    preposition = _stranded(clause)
    after_nouns = (token for token in clause[1:] if token.nbor(-1).pos_ in ("NOUN", "PROPN", "PRON", "NUM"))
    split = next((token.i for token in after_nouns if token.pos_ in ("DET", "ADJ", "ADV")), None)
    if preposition is not None:
        gap = preposition.i + 1
        split = split if split is not None and split < gap else preposition.i
        return [doc[clause.start : split], be, doc[split:gap], filler, doc[gap : clause.end]]
    if split is not None and adverbial:
        return [doc[clause.start : split], be, doc[split : clause.end], filler]
    return [clause, be, filler]
