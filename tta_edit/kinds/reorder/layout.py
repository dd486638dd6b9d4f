"""What the forms share: finding a sentence's body, and spelling out a move inside it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from tta_edit.edits.edit import Edit, Run
from tta_edit.english import lexicon
from tta_edit.english.analysis import Passage, Sentence, Token, Tokens, span_of
from tta_edit.english.discourse import follows_stop, has_stop, is_prose
from tta_edit.english.render import uncapitalised
from tta_edit.english.ties import subject_of, tense_of

_BREAK = re.compile(r"[^\S ]|  ")
_WORD_END = re.compile(r"\Z| |[,.;:!)](?![a-z\d])")
_RUN_ON = re.compile(r"\.\.|[a-z]{2}[.!] ?[A-Z]|\b[a-z]{3,}[A-Z][a-z]")
_CONNECTIVES = frozenset(
    "and so however but yet also moreover furthermore additionally unfortunately plus overall otherwise "
    "nevertheless nonetheless thus therefore consequently anyway fortunately luckily sadly".split()
)


def bodies(passage: Passage, sentence: Sentence) -> Iterator[Tokens]:
    """A statement without its connective and last mark, and the last of its joined clauses."""
    doc, body, root = passage.doc, sentence.tokens, sentence.tokens.root
    # People also exclaim, leave out the space after a full stop, and leave out the last one.
    opens = follows_stop(sentence, passage) and (sentence.number == 0 or not body[0].is_lower)
    closes = has_stop(sentence) or sentence is passage.sentences[-1]
    is_typed = opens and closes and passage.is_free(sentence.start, sentence.start + 1)
    if not (sentence.statement or (is_typed and is_prose(sentence, passage))) or "?" in body.text:
        return
    while len(body) and not body[-1].text.strip(".!"):
        body = body[:-1]
    if len(body) > 4 and body[0].lower_ in _CONNECTIVES:
        body = without_commas(body[1:])
    joints = [word.i for word in body if word.text == ";"]
    starts = [joints[-1] + 1 if joints and joints[-1] < root.i else body.start]
    for verb in root.conjuncts[-1:]:
        start = verb.left_edge.i
        if start > body.start and doc[start - 1].pos_ == "CCONJ" and verb.right_edge.i >= body.end - 1:
            starts.append(start)
    for found in (without_commas(doc[start : body.end]) for start in starts):
        subject = subject_of(found.root) if len(found) else None
        is_main = subject is not None and subject.tag_ not in ("WDT", "WP")
        if is_main and tense_of(found.root) and not _RUN_ON.search(found.text):
            yield found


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


def bucket(number: int, edges: tuple[int, ...] = (1, 3, 6, 10, 16, 24)) -> int:
    return bisect_left(edges, number)


def verb_feature(verb: Token) -> str:
    return f"verb={'be' if verb.lemma_ == 'be' else verb.tag_}"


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
    is_first = not any(word.text[0].isalnum() for word in passage.doc[sentence.start : opener.i])
    has_capital = is_first and not opener.is_lower
    if has_capital and _may_be_name(opener):
        return
    spaces = [part.start_char - 1 for part in stretches[1:] if text[part.start_char - 1] == " "]
    runs: list[Run] = []
    for part in parts:
        if isinstance(part, str):
            runs.append(Run(low, low, part))
            continue
        first, start = part[0], part.start_char
        if runs:
            word = uncapitalised(first) if has_capital and first == opener else first.text
            runs.append(Run(space := spaces.pop(), space + 1) if spaces else Run(low, low, " "))
        else:
            word = first.text.capitalize() if has_capital and first.is_lower else first.text
            if has_capital and not word[0].isupper():
                return
        if word != first.text:
            runs.append(Run(*span_of(first), word))
            start += len(first)
        if start < part.end_char:
            runs.append(Run(start, part.end_char))
    to = high if moved.start_char == low else low
    yield move(form, moved, to, runs, features, f"move in {sentence.start_char}")


def move(form: str, moved: Tokens, to: int, runs: list[Run], features: Sequence[str], *groups: str) -> Edit:
    """The edit that takes `moved` to the offset `to`. Each feature gets the form's name in front."""
    span, named = (moved.start_char, moved.end_char), tuple(f"{form} {feature}" for feature in features)
    return Edit("reorder", *span, moved.text, to, form, features=named, groups=groups, layout=tuple(runs))


def _may_be_name(word: Token) -> bool:
    """Whether the tagger and the entity recogniser disagree on a first word, such as "Mills" or "Farmers"."""
    is_entity = word.ent_type_ in ("PERSON", "GPE", "LOC", "ORG", "FAC", "WORK_OF_ART")
    is_word = word.is_title and not word.is_stop and bool(lexicon.lemmas(word.lower_))
    return is_word and is_entity != (word.pos_ == "PROPN")


def _comes_loose(passage: Passage, part: Tokens) -> bool:
    """Whether cutting at the part's edges splits no word, bracket, quotation or piece of code."""
    text, start, end = passage.text, part.start_char, part.end_char
    opens = text[max(0, start - 1) : start] in ("", " ", "(") or part[0].is_sent_start
    free = passage.is_free(start, start + 1) and passage.is_free(end - 1, end)
    paired = part.text.count("(") == part.text.count(")")
    return opens and free and paired and bool(_WORD_END.match(text, end))
