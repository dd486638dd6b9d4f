"""Restatements: a fact from earlier in the paragraph, as a relative clause at a later mention."""

from collections import defaultdict
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token, Tokens
from tta_edit.english.noun_phrases import (
    closing_comma,
    core_of,
    is_definite,
    is_first_person,
    is_name,
    is_plural,
    is_thing,
    relative_pronoun,
)
from tta_edit.english.terms import terms_of
from tta_edit.kinds.insert.facts import Fact, facts
from tta_edit.kinds.insert.traits import in_order, seam, sentence_numbers, size

_MOST_MENTIONS = 3
_FAR_TOKENS = 14
_SHOWING = frozenset(("this", "these", "my", "our"))


def restatements(passage: Passage) -> Iterator[Edit]:
    numbers, informal = sentence_numbers(passage), is_first_person(passage)
    mentions: dict[str, list[Token]] = defaultdict(list)
    for token in passage.doc:
        if token.pos_ in ("NOUN", "PROPN"):
            mentions[token.lower_].append(token)
    for fact in facts(passage):
        pronoun, span = relative_pronoun(fact.about), (fact.words.start_char, fact.words.end_char)
        if pronoun is not None and passage.is_free(*span):
            same, there = mentions[fact.about.lower_], numbers[fact.words.start]
            later = [m for m in same if _is_far(m, fact, numbers) and _is_same(m, fact.about, same)]
            for mention in later[:_MOST_MENTIONS]:
                here, closing = numbers[mention.i], closing_comma(mention, passage)
                host, at = passage.sentences[here], mention.idx + len(mention)
                if closing is None or not host.statement or not _reads_well(fact, mention, host.tokens):
                    continue
                # A reviewer's "the coating" may be that of any pan.
                shown = bool(_SHOWING & {mention.left_edge.lower_, fact.about.left_edge.lower_})
                if informal and not shown and here - there < 2:
                    continue
                features = (
                    f"restate={fact.shape}",
                    f"pronoun={pronoun}",
                    f"informal={informal}",
                    f"name={is_name(mention)}",
                    f"shown={shown}",
                    f"first={fact.about.left_edge.lower_ if fact.about.left_edge.is_stop else ''}",
                    f"host relative={any(word.lower_ in ('which', 'who') for word in host.tokens)}",
                    f"dep={mention.dep_}",
                    f"verb={fact.words.root.tag_} {fact.words.root.lemma_ == 'be'}",
                    f"host verb={host.tokens.root.tag_}",
                    f"ends={fact.words[-1].tag_}",
                    f"cut at={fact.words[-1].nbor().tag_}",
                    size("added", len(fact.words)),
                    size("gap", here - there),
                    *seam(mention, mention.nbor()),
                )
                groups = (f"about {mention.lower_}", *in_order(there, here), *host.aside_groups(at))
                text = f", {pronoun} {fact.text}{closing}"
                yield Edit(
                    "insert", at, at, text, form="restate", origin=span, features=features, groups=groups
                )


def _is_far(mention: Token, fact: Fact, numbers: dict[int, int]) -> bool:
    """No author repeats what has only just been said."""
    gap = numbers[mention.i] - numbers[fact.words.start]
    return gap > 1 or (gap == 1 and mention.i - fact.words.end >= _FAR_TOKENS)


def _is_same(mention: Token, first: Token, all_mentions: list[Token]) -> bool:
    """Whether a later phrase with the same noun is sure to mean the same thing."""
    if not is_thing(mention) or not is_definite(mention) or is_plural(mention) != is_plural(first):
        return False
    own = _describing(first)
    if is_name(first) and _describing(mention) == own:
        return True
    before = [other for other in all_mentions if other.i <= mention.i and other.dep_ != "compound"]
    return all(_describing(other) <= own and (other.i <= first.i or is_definite(other)) for other in before)


def _describing(noun: Token) -> set[str]:
    return {word.lower_ for word in core_of(noun) if word.dep_ != "det"}


def _reads_well(fact: Fact, mention: Token, host: Tokens) -> bool:
    """Whether the host has no relative clause close by, and does not itself say much of the fact."""
    added = terms_of(fact.text)
    if host.root.lemma_ != "be" and host.root.lower_ in fact.text.split():
        return False
    crowded = len(host) > 52 or any(w.lower_ in ("which", "who") and w.i < mention.i + 12 for w in host)
    return not crowded and len(added.without(terms_of(host.text))) > len(added) * 0.6
