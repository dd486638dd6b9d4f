"""Deferrals: "Savery patented a pump in a certain year. That year was 1698." They claim nothing new."""

from tta_edit.edits.edit import Edit
from tta_edit.english import lexicon
from tta_edit.kinds.insert.defer_phrases import Phrase
from tta_edit.kinds.offers import Filling, Lifts, wordings

#: The places that each sort of wording suits. The table's header says what the sorts are.
_PLACES = {
    "follows": ("after", "clause", "and", "bracketed sentence", "brackets"),
    "adjoins": ("after", "clause", "bracketed sentence", "brackets"),
    "trails": ("comma",),
    "precedes": ("before",),
}
#: One of these covers a plural: "five miles" is one amount.
_COVER_PLURALS = frozenset("year date period number amount term reason purpose method".split())
#: Where a fact of the phrase calls for another word: nothing happens "in a date", and no review calls a
#: spatula a device.
_SAID_AS = {
    ("after=in", "date"): "period",
    ("after=at", "date"): "time",
    ("after=at", "period"): "time",
    ("after=on", "place"): "site",
    ("personal", "device"): "item",
    ("personal", "substance"): "thing",
    ("personal", "species"): "thing",
}
_PLURALS = {"person": "people", "species": "species"}


def deferrals(phrase: Phrase, noun: str, soundness: float, stilted: bool = False) -> list[Lifts]:
    """Every way to put `noun` in the phrase's place, and to name the phrase somewhere else.

    `soundness` is the tagger's log-odds. With `stilted`, wordings that no writer would use are included.
    """
    plural = _is_plural(phrase, noun)
    if not _suits(phrase, noun, plural):
        return []
    tag = noun
    noun = next((new for (fact, old), new in _SAID_AS.items() if old == tag and fact in phrase.facts), tag)
    noun = "thing" if noun == "term" else noun  # A stage is "called something", and not "called a term".
    # "That group was the group" says nothing.
    if phrase.text.lower() in (f"{article} {noun}" for article in ("the", "a", "an")):
        return []
    fields = _fields(phrase, noun, plural)
    facts = {*phrase.facts, f"shape={phrase.shape}", noun, "many" if plural else "one"}
    facts |= {"stilted"} if stilted else set()
    facts |= {"specific"} if noun != "thing" else set()
    plain = [Filling(fields, soundness=soundness)]
    rivals = [one._replace(fields={**fields, **one.fields}, soundness=soundness) for one in phrase.rivals]
    opens, found = phrase.span[0] == phrase.sentence[0], []
    for claim, fillings in [("plain", plain), ("rival", rivals)] if rivals else [("plain", plain)]:
        features = (f"noun={tag}", *phrase.features, *(["rival"] if claim == "rival" else []))
        span, origin = phrase.span, phrase.sentence
        site = Edit("insert", *span, phrase.text, form="defer", slot=span, origin=origin, features=features)
        for sort, names in _PLACES.items():
            suited = tuple(place for place in phrase.places if place.name in names)
            if suited and (rows := wordings("defer", claim, sort, *sorted(facts))):
                found.append(Lifts(site, tuple(fillings), rows, suited, opens, phrase.first_word))
    return found


def _is_plural(phrase: Phrase, noun: str) -> bool:
    facts = phrase.facts
    if "list" in facts:
        return "singular verb" not in facts
    # "The United States" is one place, but "the Normans" are people.
    single = noun in _COVER_PLURALS or "name" in facts and noun not in ("person", "group")
    return "plural" in facts and not single


def _suits(phrase: Phrase, noun: str, plural: bool) -> bool:
    """Whether the noun can stand in for a phrase of this shape, and agrees with its verb."""
    if phrase.shape == "count":
        return noun == "number"
    return ("singular verb" if plural else "plural verb") not in phrase.facts


def _fields(phrase: Phrase, noun: str, plural: bool) -> dict[str, str]:
    if plural:
        # "The Normans" are one group, so they are people and not groups.
        noun = "person" if noun == "group" and "list" not in phrase.facts else noun
        noun = _PLURALS.get(noun, f"{noun}s")
    verbs = ("was", "were") if "past" in phrase.facts else ("is", "are")
    return {
        "noun": noun,
        "a": "" if plural else "a ",
        "a_noun": noun if plural else f"{lexicon.article(noun)} {noun}",
        "that": "those" if plural else "that",
        "this": "these" if plural else "this",
        "was": verbs[plural],
        "is": "are" if plural else "is",
    }
