"""Aliases: what a thing was called earlier, at a later and shorter mention of it."""

from collections import defaultdict
from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.analysis import Passage, Token
from tta_edit.english.noun_phrases import (
    is_first_person,
)
from tta_edit.kinds.insert.alias_names import full_names, years
from tta_edit.kinds.insert.alias_nouns import shortened
from tta_edit.kinds.insert.traits import in_order, sentence_numbers, size


def aliases(passage: Passage) -> Iterator[Edit]:
    numbers, informal = sentence_numbers(passage), is_first_person(passage)
    mentions: dict[str, list[Token]] = defaultdict(list)
    for token in passage.doc:
        if token.is_alpha and not token.is_stop:
            mentions[token.lower_].append(token)
    found = [] if informal else [*years(passage)]
    for same in (same for same in mentions.values() if len(same) > 1):
        found += [*full_names(same), *shortened(same, informal)]
    for shape, mention, at, origin, template in found:
        here, there = numbers[mention.i], numbers[origin.start]
        sentence, span = passage.sentences[here], (origin.start_char, origin.end_char)
        free = passage.is_free(at - 1, at + 1) and passage.is_free(*span)
        gap = abs(here - there)
        if not gap or not free or not sentence.editable:
            continue
        said_here = any(word.lower_ == origin[-1].lower_ and word != mention for word in sentence.tokens)
        if said_here or any(word.is_space for word in origin):
            continue
        features = (
            f"alias={shape}",
            f"informal={informal}",
            f"dep={mention.dep_}",
            f"label={mention.ent_type_}",
            f"opens={mention.left_edge.lower_ if mention.left_edge.is_stop else ''}",
            f"origin dep={origin.root.dep_} {origin.root.head.dep_}",
            f"capitals={origin[-1].is_title} {mention.is_title}",
            f"last word={origin[-1].tag_}",
            size("added", len(origin)),
            size("gap", gap),
        )
        groups = (f"about {mention.lower_}", *in_order(there, here))
        if template.startswith(" ("):
            groups += sentence.aside_groups(at)
        text = template.format(origin.text)
        yield Edit("insert", at, at, text, form="alias", origin=span, features=features, groups=groups)
