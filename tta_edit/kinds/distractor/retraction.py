"""Retractions: a distractor that puts a false answer in the true one's place, and then takes it back.

"The mill opened [in 1836, some wrongly say, but in fact] in 1851." Readers trust position over sense.
"""

from collections.abc import Iterator

from tta_edit.edits.edit import Change, Edit, overlap
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens, span_of
from tta_edit.english.assertion import is_asserted
from tta_edit.english.clauses import Part
from tta_edit.english.render import render
from tta_edit.english.standins import StandIns
from tta_edit.english.terms import terms_of
from tta_edit.kinds.distractor.form import Form
from tta_edit.labels import objections
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import is_negated

_BEFORE_TRUTH = (
    "{}, some wrongly say, but in fact ",
    "{}, it is falsely claimed, but actually ",
    "{}, as a myth has it, but in truth ",
    "{}, one source mistakenly reports, but really ",
    "{}, as is wrongly believed, but actually ",
    "{} by one mistaken account, but actually ",
    "{} according to a misprint, but really ",
    "{} according to a faulty record, but in fact ",
    "{} by false report, but in reality ",
    "{} in legend, but in reality ",
    "{} by rumor, but in truth ",
)
_AFTER_SUBJECT = (", though some wrongly say {},", ", though one faulty source has {},")
_WORDINGS_A_SLOT = 3
_PREPOSITIONS = frozenset(
    "in on at by to from for with of into as during under against after until since near".split()
)
#: A preposition after one of these is the end of a longer one, as in "such as" and "due to".
_HALF_PREPOSITIONS = frozenset(
    "such due according out because instead prior well up close next along spite".split()
)
_PARTICLES = ("out", "off", "up", "down", "away", "back")
_LONGEST_FOIL = 6
_ASKS_ABOUT_CLAIMS = frozenset(
    "wrong wrongly false falsely myth legend rumor rumour mistake mistaken mistakenly misprint faulty "
    "incorrect incorrectly erroneously untrue supposedly allegedly believe think claim say source account "
    "report record according some error dispute alternative alternatively belief misconception".split()
)
#: A claim that is taken back is one more date or name for an unanswerable question to find.
_ASKS_FOR_MORE = frozenset("other another else also second different originally initially once".split())


class Retraction(Form):
    name = "retraction"
    is_marked = True

    def candidates(self, passage: Passage, index: int, gaps: list[bool]) -> Iterator[Edit]:
        return _retractions(passage, index, gaps[index + 1])

    def cost(self, edit: Edit, source: str) -> dict[str, int]:
        """A reader can learn its few wordings, so it has a limit of its own."""
        price = super().cost(edit, source)
        return {**price, "retractions": price["growth"]}

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """A claim that is taken back answers only questions about itself, or about what is not so."""
        asked, foils = terms_of(question.text), [terms_of(change.new) for change in edit.changes]
        shared = any(terms_of(answer.text).shares_word(foil) for answer in question.answers for foil in foils)
        if shared or objections.repeats_answer(edit.text, question):
            return objections.REPEATS_ANSWER
        if asked.names_any(foils) or asked.has_any(_ASKS_ABOUT_CLAIMS) or is_negated(question):
            return objections.new_answer(question)
        return objections.GIVES_ANSWER if not question.answers and asked.has_any(_ASKS_FOR_MORE) else None

    def targets_answer(self, edit: Edit, question: Question) -> bool:
        return edit.origin is not None and overlap(edit.origin, question.answers[0].span)


def _retractions(passage: Passage, index: int, after_subject: bool) -> Iterator[Edit]:
    """A subject's false answer comes after it, where a pronoun in the next sentence could pick it up."""
    sentence = passage.sentences[index]
    for head in sentence.tokens:
        is_subject = after_subject and head.dep_ in ("nsubj", "nsubjpass")
        opening = _opening_date(head, sentence)
        slot = opening or (_subject_slot if is_subject else _predicate_slot)(head, sentence)
        if slot is None or not passage.is_free(slot.start_char - (slot.start > 0), slot.end_char):
            continue
        rng = passage.rng("retraction", head.i)
        phrase = slot[1:] if head.dep_ == "pobj" else slot
        option = StandIns(passage.vocabulary, rng).foil(phrase)
        if option is None:
            continue
        # An opening "In" keeps its capital, so it goes to the false date and the true one gets a new one.
        copied, link = (phrase, f"{slot[0].lower_} ") if opening else (slot, "")
        foil = render(_without_spare_words(copied, option.changes), option.changes)
        if len(foil.split()) > _LONGEST_FOIL:
            continue
        origin, at = span_of(slot[0], head.right_edge), slot.end_char if is_subject else copied.start_char
        wordings = [rng.choice(_AFTER_SUBJECT)] if is_subject else rng.sample(_BEFORE_TRUTH, _WORDINGS_A_SLOT)
        features = (f"opening={bool(opening)}", *_features(head, slot, option.sort, foil, index))
        for wording in wordings:
            yield Edit(
                "distractor",
                at,
                at,
                wording.format(foil) + link,
                form=Retraction.name,
                origin=origin,
                changes=option.changes,
                features=(f"wording={wording}", *features),
                groups=(*sentence.aside_groups(at), wording),
            )


def _opening_date(head: Token, sentence: Sentence) -> Tokens | None:
    """ "In 1851", before the subject of the main verb."""
    preposition, root = head.head, sentence.tokens.root
    if head.dep_ != "pobj" or head.ent_type_ != "DATE" or preposition.lower_ not in ("in", "on", "by"):
        return None
    core = _core(head)
    if core is None or preposition.head != root or preposition.n_lefts or core.start != preposition.i + 1:
        return None
    whole = head.right_edge.i < core.end <= root.i and core[-1].ent_type_ == "DATE"
    return head.doc[preposition.i : core.end] if whole and is_asserted(root) else None


def _core(head: Token) -> Tokens | None:
    """A noun with its modifiers, and the rest of the name or date that it is in."""
    doc, end = head.doc, head.i + 1
    while end < len(doc) and doc[end].ent_iob_ == "I":
        end += 1
    core = doc[head.left_edge.i : end]
    odd = any(
        token.is_space or token.pos_ in ("PRON", "SCONJ", "CCONJ", "AUX") and token.dep_ != "poss"
        for token in core
    )
    if odd or head.pos_ not in ("NOUN", "PROPN", "NUM") or core[0].is_punct or core[0].ent_iob_ == "I":
        return None
    if any(token.lower_ in ("no", "any", "such", "both", "either", "same", "only", "(") for token in core):
        return None
    if core[-1].pos_ in ("DET", "ADP"):
        return None
    return core if core[-1].whitespace_ or doc[end : end + 1].text in (",", ".", ";", "") else None


def _subject_slot(head: Token, sentence: Sentence) -> Tokens | None:
    core = _core(head)
    if core is None or head.head != sentence.tokens.root or head.pos_ != "PROPN" or core[0].lower_ == "these":
        return None
    follows = head.doc[core.end : core.end + 1]
    whole = head.right_edge.i < core.end and follows and follows[0].pos_ in ("VERB", "AUX")
    return core if whole and is_asserted(head.head) else None


def _predicate_slot(head: Token, sentence: Sentence) -> Tokens | None:
    """An object, or a preposition with its object, somewhere after a verb that asserts it."""
    core = _core(head) if head.dep_ in ("dobj", "attr", "oprd", "pobj", "appos") else None
    if core is None:
        return None
    top = head.head if head.dep_ == "pobj" else head
    slot = head.doc[core.start - (top is not head) : core.end]
    # A long aside inside the subject leaves the reader waiting for the verb.
    in_subject = any("subj" in above.dep_ for above in head.ancestors)
    if slot.start <= sentence.tokens.start or in_subject:
        return None
    before, earlier = slot[0].nbor(-1), head.doc[sentence.tokens.start : slot.start].text
    if head.dep_ == "appos":
        return slot if _names_its_noun(head, slot) and earlier.count("(") == earlier.count(")") else None
    if not before.whitespace_ or before.is_punct or before.pos_ in ("CCONJ", "SCONJ", "DET"):
        return None
    if earlier.count("(") > earlier.count(")") or before.lower_ in _HALF_PREPOSITIONS:
        return None
    if top is not head and not _opens_phrase(top, slot):
        return None
    if top is head and not (before == head.head or before.dep_ == "prt"):
        return None
    # The false answer must not be left waiting for the rest: "drove the Celts ... out", "requiring X ... to".
    after = head.doc[head.right_edge.i + 1 : head.right_edge.i + 2]
    if any(
        token.pos_ in ("VERB", "AUX", "PART", "ADJ", "NOUN") or token.lower_ in _PARTICLES for token in after
    ):
        return None
    verb = next((above for above in head.ancestors if above.pos_ in ("VERB", "AUX")), None)
    return slot if verb is not None and verb.i < slot.start and is_asserted(verb) else None


def _names_its_noun(head: Token, slot: Tokens) -> bool:
    """ "His brother, Ariq," and not one item of a list."""
    noun, after = head.head, head.doc[slot.end : slot.end + 1].text
    beside = noun.pos_ == "NOUN" and noun.i == slot.start - 2 and slot[0].nbor(-1).text == ","
    return beside and head.pos_ == "PROPN" and not head.conjuncts and after in (",", ".")


def _opens_phrase(preposition: Token, slot: Tokens) -> bool:
    if preposition != slot[0] or preposition.text not in _PREPOSITIONS or preposition.ent_iob_ == "I":
        return False
    owner, before = preposition.head, preposition.nbor(-1)
    # "From 1851 to 1870" and "one of the mills" cannot be split.
    dated = slot[-1].ent_type_ == "DATE" and preposition.text in ("in", "on")
    if preposition.n_lefts or preposition.n_rights > 1:
        return False
    if owner.pos_ not in ("VERB", "AUX", "NOUN", "ADJ") and not dated:
        return False
    if preposition.text == "of":
        return owner.pos_ == "VERB" or (owner.pos_ == "NOUN" and owner.n_lefts > 0 and not owner.ent_type_)
    return before.pos_ != "ADP" and not (before.pos_ == "ADV" and before.head != owner)


def _without_spare_words(slot: Tokens, changes: tuple[Change, ...]) -> list[Part]:
    """The slot without the plain adjectives that it would only share with the truth."""
    changed = {change.span[0] for change in changes}
    parts, start = [], slot.start
    for token in slot[:-1]:
        spare = token.tag_ == "JJ" and token.dep_ == "amod" and token.is_lower and not token.ent_type_
        alone = (
            token.whitespace_
            and not token.n_lefts + token.n_rights
            and token.i > slot.start
            and not token.nbor(-1).is_punct
            and not token.nbor().like_num
        )
        if spare and alone and token.idx not in changed:
            parts.append(Part("object", slot.doc[start : token.i]))
            start = token.i + 1
    return [*parts, Part("object", slot.doc[start : slot.end])]


def _features(head: Token, slot: Tokens, sort: str, foil: str, index: int) -> tuple[str, ...]:
    governor = head.head.head if head.dep_ == "pobj" else head.head
    shared = set(foil.lower().split()) & {token.lower_ for token in slot if not token.is_stop}
    return (
        f"slot={head.dep_}",
        f"slot sort={sort}",
        f"entity={head.ent_type_}",
        f"opens={slot[0].lower_ if slot[0].is_stop else slot[0].tag_}",
        f"governor={governor.pos_} {governor.dep_}",
        f"governor={governor.lemma_}",
        f"depth={min(6, sum(1 for _ in head.ancestors))}",
        f"tail={min(4, (head.right_edge.i + 1 - slot.end + 2) // 3)}",
        f"next={head.doc[slot.end : slot.end + 1][0].tag_ if slot.end < len(head.doc) else ''}",
        f"shared={min(3, len(shared))}",
        f"in sentence={min(index, 4)}",
        f"sentence length={min(6, len(head.sent) // 10)}",
    )
