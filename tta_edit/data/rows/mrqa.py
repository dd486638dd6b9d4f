"""MRQA's particulars: detected answers with inclusive spans, and token lists."""

import operator
import re
from bisect import bisect_right
from typing import Any

from tta_edit.data.rows.answers import Move
from tta_edit.data.rows.cells import BadRow, Fields, as_columns, as_offset, as_rows, as_text, decode
from tta_edit.edits.mutation import Mutation

ANSWERS, TOKENS = "detected_answers", "context_tokens"
#: Where `answers` goes in another layout.
ALIASES = "answer_aliases"
Pairs = list[list[Any]]


def as_pairs(value: Any) -> Pairs:
    """MRQA's files hold lists of pairs, and its hub data set holds two parallel lists."""
    return [list(pair) for pair in (zip(*value.values(), strict=True) if isinstance(value, dict) else value)]


def shaped(pairs: Pairs, like: Any) -> Any:
    if isinstance(like, dict):
        return {name: [pair[side] for pair in pairs] for side, name in enumerate(like)}
    return pairs


def move_answers(fields: Fields, context: str, move: Move, tokens: Any, recount: bool = False) -> Fields:
    """Move the answers' spans. `tokens` are those of the new context. `recount` says that they changed."""
    try:
        starts = [offset for _, offset in as_pairs(tokens or [])]
        detected = as_rows(fields[ANSWERS])
        moved = [move_detected(found, context, move, starts, recount) for found in detected]
    except BadRow:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise BadRow(f"{ANSWERS} or {TOKENS} is malformed: write them as MRQA does") from error
    if not moved and fields.get("answers"):
        raise BadRow(f"the answer has no span in {ANSWERS}: add one")
    cell = as_columns(moved, fields[ANSWERS]) if isinstance(fields[ANSWERS], dict) else moved
    return fields if all(map(operator.is_, moved, detected)) else {**fields, ANSWERS: cell}


def accepted_answers(fields: Fields, spans: list[str]) -> tuple[str, ...]:
    """MRQA's scorer takes all of `answers`, also those that are not in the context."""
    listed = decode(fields.get("answers" if ANSWERS in fields else ALIASES))
    texts = [x for x in listed if isinstance(x, str)] if spans and isinstance(listed, list) else []
    return tuple(texts if ANSWERS in fields or not texts else dict.fromkeys([*texts, *spans]))


def move_detected(found: Fields, context: str, move: Move, token_starts: list[int], recount: bool) -> Fields:
    text, old = as_text(found["text"]), as_pairs(found.get("char_spans") or [])
    if not text.strip():
        raise BadRow(f"an answer in {ANSWERS} is blank: fill it in or remove it")
    spans = []
    for first, last in old or [[None, None]]:
        start, end = as_offset(first), as_offset(last)
        there = "" if start is None or end is None else context[start : end + 1]
        # MRQA matched its answers loosely, so a right span may differ from the text in case and punctuation.
        answer = move(there if there and letters(there) == letters(text) else text, start)
        spans.append([answer.start, answer.span[1] - 1] if answer else [first, last])
    if spans == old and not recount:
        return found
    found = {**found, "char_spans": shaped(spans, found.get("char_spans"))}
    if "token_spans" in found and (token_starts or recount):
        indices = [[bisect_right(token_starts, edge) - 1 for edge in span] for span in spans]
        found["token_spans"] = shaped(indices, found["token_spans"]) if token_starts else None
    return found


def letters(text: str) -> str:
    return re.sub(r"\b(?:an?|the)\b|\W", "", text.casefold()) or text


def move_tokens(tokens: Any, mutation: Mutation) -> Any:
    """The tokens of the edited text. Those that no edit touched stay as the data set cut them."""
    kept = []
    for token, offset in as_pairs(tokens):
        end = offset + len(token)
        if 0 <= offset < end <= len(mutation.source) and (span := mutation.map_span(offset, end)):
            kept.append((*span, token))
    pairs, done, word = [], 0, re.compile(r"\d+(?:[.,]\d+)+|['’]s\b|\w+|\S")
    for start, end, token in [*sorted(kept), (len(mutation.text), 0, None)]:
        pairs += [[match[0], match.start()] for match in word.finditer(mutation.text, done, start)]
        pairs.append([token, start])
        done = end
    return shaped(pairs[:-1], tokens)


def check_tokens(tokens: Any) -> None:
    try:
        if all(isinstance(token, str) and isinstance(offset, int) for token, offset in as_pairs(tokens)):
            return
    except (TypeError, ValueError):
        pass
    raise BadRow(f"{TOKENS} is malformed: write it as pairs of a token and its offset, or remove it")
