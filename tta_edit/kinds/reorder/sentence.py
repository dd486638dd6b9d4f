"""Moving a sentence past one or two others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from tta_edit.edits.edit import Edit, Run
from tta_edit.english.analysis import Passage, span_of
from tta_edit.english.ties import family, is_personal, whole
from tta_edit.english.topics import Topic, topics
from tta_edit.kinds.reorder.layout import bucket, seam

_FURTHEST_MOVE = 2
#: Two sentences that the parser took for one.
_GLUED = re.compile(r"[a-z][.!?] ?[A-Z]")


@dataclass(frozen=True)
class _Stretch:
    """Sentences that change order, with the one before them and the one after."""

    before: Topic
    old: list[Topic]
    new: list[Topic]
    after: Topic | None
    personal: bool


def sentence_moves(passage: Passage) -> Iterator[Edit]:
    found, personal = topics(passage), is_personal(passage.doc)
    # The first sentence introduces the rest, so it stays.
    for first in range(1, len(found) - 1):
        for last in range(first + 1, min(first + _FURTHEST_MOVE + 1, len(found))):
            old, after = found[first : last + 1], found[last + 1] if last + 1 < len(found) else None
            if (
                _continues(old[0], found[first - 1])
                or any(map(_argues_on, old))
                or not all(map(_is_movable, old))
                or not found[first - 1].sentence.editable
                or not _on_one_line(found[first - 1 : last + 1], passage.text)
            ):
                break
            orders = [[old[-1], *old[:-1]], [*old[1:], old[0]]][: min(2, len(old) - 1)]
            for new in orders:
                stretch = _Stretch(found[first - 1], old, new, after, personal)
                if _reads_on(stretch):
                    yield from _move(stretch, passage.text)


def _continues(topic: Topic, before: Topic) -> bool:
    """Whether it must come straight after `before`. A new subject with no "the" is often a case of it."""
    return topic.leans or topic.adds or topic.outdoes or before.counts or topic.subject_sort == "new bare"


def _argues_on(topic: Topic) -> bool:
    """After "however" or "such", it is a step in an argument, which a move would cut into."""
    return topic.leans and not family(topic.sentence.tokens[0])


def _develops(topic: Topic, was: Topic, now: Topic) -> bool:
    """Whether its subject is news from `was` that `now` lacks. The first sentence's news holds throughout."""
    words = whole(topic.subject) if topic.subject is not None and was.index > 0 else ()
    return any(word.lemma_.lower() in was.introduces - now.nouns for word in words)


def _is_movable(topic: Topic) -> bool:
    text = topic.sentence.tokens.text
    return (
        topic.sentence.statement
        and ".." not in text
        and not re.search(r"(?i)\byou\b| - ", text)
        and not _GLUED.search(text)
    )


def _on_one_line(stretch: list[Topic], text: str) -> bool:
    sentences = [topic.sentence for topic in stretch[1:]]
    joints = {text[before.end : after.start] for before, after in pairwise(sentences)}
    joints.add(text[stretch[0].sentence.end : sentences[0].start])
    inside = text[sentences[0].start : sentences[-1].end]
    return joints <= {" ", "  "} and not any(mark in inside for mark in "\n\r\t")


def _reads_on(stretch: _Stretch) -> bool:
    new, after = stretch.new, stretch.after
    rest = [after] if after else []
    if new[0].leans or not all(_can_precede(a, b) for a, b in combinations(new, 2) if b.index < a.index):
        return False
    for before, topic in pairwise([stretch.before, *new, *rest]):
        if topic.floats & before.catches:
            return False
    # What a sentence took up from its neighbour must still be beside it.
    neighbours = {topic.index: before for before, topic in pairwise([stretch.before, *stretch.old, *rest])}
    for before, topic in pairwise([stretch.before, *new, *rest]):
        lost = topic.subject_nouns & neighbours[topic.index].nouns - before.nouns
        if lost and (topic is not after or lost & neighbours[topic.index].introduces):
            return False
        if _develops(topic, neighbours[topic.index], before):
            return False
    # What people write of themselves follows a train of thought. Only short descriptions come loose.
    if stretch.personal and not all(map(_describes, new)):
        return False
    if after is None:
        return True
    was, now = stretch.old[-1], new[-1]
    if after.leans or not after.sentence.editable or was.announces:
        return False
    if after.is_event and was.is_event and not after.years:
        return False
    if after.adds and after.chain == was.chain != now.chain:
        return False
    return after.pronoun is None or (after.chain == was.chain == now.chain)


def _describes(topic: Topic) -> bool:
    short = len(topic.sentence.tokens) <= 26
    return short and not topic.is_event and topic.subject_sort not in ("writer", "other") and not topic.adds


def _can_precede(later: Topic, earlier: Topic) -> bool:
    """Whether `later` can come first: it uses nothing that `earlier` introduces, and tells no next event."""
    if later.adds or later.concludes or later.unexplained or earlier.announces:
        return False
    # A setting would spread to the sentence that it passes, and a story would start too soon.
    if later.has_frame or later.is_past:
        return False
    # "The problem is ..." sums up the sentence before it, and "the killings" may echo a verb.
    echoes = later.takes_up & later.introduces & {word.lower_ for word in earlier.sentence.tokens}
    if echoes or (earlier.unexplained and earlier.subject_sort == "new definite"):
        return False
    if later.years and earlier.years and max(later.years) >= min(earlier.years):
        return False
    return not later.takes_up & earlier.introduces and len(later.nouns & earlier.introduces) < 3


def _move(stretch: _Stretch, text: str) -> Iterator[Edit]:
    old, new = stretch.old, stretch.new
    written: dict[int, Run] = {}
    for before, topic in pairwise([stretch.before, *new]):
        if topic.pronoun is not None and topic.chain != before.chain and before.index != topic.index - 1:
            # "It" and "they" too often mean something other than the subject before.
            if topic.referent is None or family(topic.pronoun) not in ("he", "she"):
                return
            written[topic.index] = Run(*span_of(topic.pronoun), topic.referent)
    up = new[0] is old[-1]
    moved, passed = (old[-1], old[:-1]) if up else (old[0], old[1:])
    start, end = moved.sentence.start, moved.sentence.end
    gap = Run(passed[-1].sentence.end, start) if up else Run(end, passed[0].sentence.start)
    blocks = [_runs([moved], written), [gap], _runs(passed, written)]
    plain = not written and gap.end - gap.start == 1
    yield Edit(
        "reorder",
        start,
        end,
        text[start:end],
        old[0].sentence.start if up else old[-1].sentence.end,
        form="sentence",
        features=tuple(f"sentence {feature}" for feature in _features(stretch, up, bool(written))),
        groups=tuple(f"order {topic.index}" for topic in old),
        layout=() if plain else tuple(run for block in (blocks if up else blocks[::-1]) for run in block),
    )


def _runs(neighbours: list[Topic], written: dict[int, Run]) -> list[Run]:
    runs, done = [], neighbours[0].sentence.start
    for name in (written[topic.index] for topic in neighbours if topic.index in written):
        runs += [Run(done, name.start), name] if done < name.start else [name]
        done = name.end
    return [*runs, Run(done, neighbours[-1].sentence.end)]


def _features(stretch: _Stretch, up: bool, written: bool) -> list[str]:
    before, old, new, after = stretch.before, stretch.old, stretch.new, stretch.after

    def shared(one: Topic, other: Topic | None) -> int | str:
        return "end" if other is None else min(2, len(one.words & other.words))

    return [
        f"up={up} by={len(old) - 1}",
        f"written out={written}",
        f"at={min(old[0].index, 3)} last={after is None}",
        # The words that each seam had in common, and has now.
        f"before shares={shared(before, old[0])} then {shared(before, new[0])}",
        f"after shares={shared(old[-1], after)} then {shared(new[-1], after)}",
        f"pair shares={shared(old[0], old[-1])}",
        f"tells={old[0].tells} {old[-1].tells}",
        f"before tells={before.tells} {new[0].tells}",
        f"earlier subject={old[0].subject_sort}",
        f"later subject={old[-1].subject_sort}",
        f"next subject={after and after.subject_sort}",
        f"adds={old[0].adds} {after and after.adds}",
        f"floating pronoun={any(topic.floats for topic in old)}",
        f"takes over={len(old[-1].nouns & old[0].introduces)} personal={stretch.personal}",
        f"same subject={old[0].chain == old[-1].chain}",
        f"lengths={[bucket(len(topic.sentence.tokens), 12, 25) for topic in (old[0], old[-1])]}",
        seam("opens", new[0].sentence.tokens[0]),
    ]
