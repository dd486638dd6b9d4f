"""What the forms share: finding a sentence's body, and spelling out a move inside it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from tta_edit.edits.edit import Edit, Run
from tta_edit.english.analysis import Passage, Token, Tokens, span_of
from tta_edit.english.capitals import inside_sentence
from tta_edit.english.ties import subject_of, tense_of

_BREAK = re.compile(r"[^\S ]|  ")
_RUN_ON = re.compile(r"\.\.|[a-z]{2}[.!] ?[A-Z]|\b[a-z]{3,}[A-Z][a-z]")
_CONNECTIVES = frozenset(
    "and so however but yet also moreover furthermore additionally unfortunately plus overall otherwise "
    "nevertheless nonetheless thus therefore consequently anyway fortunately luckily sadly".split()
)


def bodies(passage: Passage, index: int) -> Iterator[Tokens]:
    """A statement without its connective and last mark, and the last of its joined clauses."""
    tokens = body = passage.sentences[index].tokens
    if not _is_declared(passage, index) or "?" in tokens.text:
        return
    while len(body) and not body[-1].text.strip(".!"):
        body = body[:-1]
    if len(body) > 4 and body[0].lower_ in _CONNECTIVES:
        body = without_commas(body[1:])
    found = [body]
    for verb in tokens.root.conjuncts[-1:]:
        start = verb.left_edge.i
        if (
            start > body.start
            and passage.doc[start - 1].pos_ == "CCONJ"
            and verb.right_edge.i >= body.end - 1
        ):
            found.append(without_commas(passage.doc[start : body.end]))
    joints = [word.i for word in body if word.text == ";"]
    if joints and joints[-1] < tokens.root.i:
        found = [passage.doc[joints[-1] + 1 : body.end], *found[1:]]
    for body in found:
        subject = subject_of(body.root) if len(body) else None
        is_main = subject is not None and subject.tag_ not in ("WDT", "WP")
        if is_main and tense_of(body.root) and not _RUN_ON.search(body.text):
            yield body


def _is_declared(passage: Passage, index: int) -> bool:
    """People also exclaim, leave out the space after a full stop, and leave out the last one."""
    sentence = passage.sentences[index]
    tokens, before = sentence.tokens, passage.text[max(0, sentence.start - 8) : sentence.start].rstrip()
    ends = not tokens[-1].text.strip(".!") or (index == len(passage.sentences) - 1 and tokens[-1].is_alpha)
    opens = (tokens[0].text[0].isupper() or tokens[0].text == "i" or index == 0) and before[-1:] in (
        "",
        ".",
        "!",
        "?",
    )
    unquoted = passage.is_free(sentence.start, sentence.start + 1)
    return sentence.statement or (sentence.editable and ends and opens and unquoted)


def without_commas(tokens: Tokens) -> Tokens:
    start, end = tokens.start, tokens.end
    while start < end and tokens.doc[start].text == ",":
        start += 1
    while start < end and tokens.doc[end - 1].text == ",":
        end -= 1
    return tokens.doc[start:end]


def is_joined(verb: Token) -> bool:
    """Whether a second verb follows, which words at the front would govern too."""
    return any(child.dep_ in ("cc", "conj") or child.text == ";" for child in verb.rights)


def bucket(number: int, *edges: int) -> int:
    return bisect_left(edges or (1, 3, 6, 10, 16, 24), number)


def seam(name: str, word: Token) -> str:
    """A feature for the word at a seam: itself if it is a function word, else its tag."""
    return f"{name}={word.lower_ if word.is_stop or word.is_punct else word.tag_}"


def rearranged(
    passage: Passage, form: str, moved: Tokens, parts: Sequence[Tokens | str], features: Sequence[str]
) -> Iterator[Edit]:
    """The move that puts `parts` in this order, if it can be written. A string is a mark to add."""
    text = passage.text
    stretches = sorted((part for part in parts if not isinstance(part, str)), key=lambda part: part.start)
    low, high = stretches[0].start_char, stretches[-1].end_char
    if _BREAK.search(text, low, high) or not all(_comes_loose(passage, part) for part in stretches):
        return
    opener = stretches[0][0]
    sentence = opener.sent
    opens = not any(word.text[0].isalnum() for word in passage.doc[sentence.start : opener.i])
    spaces = [part.start_char - 1 for part in stretches[1:] if text[part.start_char - 1] == " "]
    runs: list[Run] = []
    for part in parts:
        if isinstance(part, str):
            runs.append(Run(low, low, part))
            continue
        first = part[0]
        word: str | None = first.text
        if opens and not runs and opener.text[0].isalpha() and opener.is_lower:
            pass
        elif opens and not runs:
            word = first.text[0].upper() + first.text[1:] if first.is_lower else first.text
            if not (word[0].isupper() or opener.like_num):
                return
        elif opens and first == opener:
            word = inside_sentence(first, text)
        if word is None:
            return
        if runs and first.text not in ",;":
            runs.append(Run(space := spaces.pop(), space + 1) if spaces else Run(low, low, " "))
        start = part.start_char
        # After "a" or "an" the word is pinned, or a swap could change its sound.
        if word != first.text or (
            not runs and text[max(0, low - 4) : low].lower().split()[-1:] in (["a"], ["an"])
        ):
            runs.append(Run(*span_of(first), word))
            start += len(first)
        if start < part.end_char:
            runs.append(Run(start, part.end_char))
    to = high if moved.start_char == low else low
    yield Edit(
        "reorder",
        moved.start_char,
        moved.end_char,
        moved.text,
        to,
        form=form,
        features=tuple(f"{form} {feature}" for feature in features),
        groups=(f"move in {sentence.start_char}",),
        layout=tuple(runs),
    )


def _comes_loose(passage: Passage, part: Tokens) -> bool:
    """Whether cutting at the part's edges splits no word, bracket, quotation or piece of code."""
    text, start, end = passage.text, part.start_char, part.end_char
    if not len(part):
        return False
    before, after = text[max(0, start - 1) : start], text[end : end + 2]
    return (
        (before in ("", " ", "(") or part[0].is_sent_start or part[0].text in ",;")
        and (
            after[:1] in ("", " ")
            or (after[0] in ",.;:!)" and not (after[1:].islower() or after[1:].isdigit()))
        )
        and passage.is_free(start, start + 1)
        and passage.is_free(end - 1, end)
        and part.text.count("(") == part.text.count(")")
    )
