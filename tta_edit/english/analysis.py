"""Cutting a text into passages, and parsing each once, with spaCy's default pipeline or the user's."""

import hashlib
import random
import re
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tta_edit.edits.edit import Span, overlap
from tta_edit.edits.joined import bodies, is_joined
from tta_edit.english.lexicon import LOCK, lemmas, wordnet
from tta_edit.english.verbatim import verbatim_mask
from tta_edit.errors import InputError

#: A character's parse and encoding take about a kilobyte.
MOST_CHARACTERS = 300_000


class Notes:
    """The parses and encodings of the retrieved passages that were used last. Many rows share a passage."""

    def __init__(self) -> None:
        self._by_text: OrderedDict[str, dict[Any, Any]] = OrderedDict()
        self.characters = 0

    def on(self, text: str) -> dict[Any, Any]:
        """The text's parses and encodings, by what made them. The caller fills it in."""
        with LOCK:
            self.characters += 0 if text in self._by_text else len(text)
            self._by_text[text] = notes = self._by_text.pop(text, {})
            while self.characters > MOST_CHARACTERS:
                self.characters -= len(self._by_text.popitem(last=False)[0])
            return notes


NOTES = Notes()


# spaCy's own types are Cython classes whose stubs leave most attributes optional.
Token = Any
Tokens = Any

MAX_CHARACTERS = 1_000_000
PASSAGE_CHARACTERS = 4_000
SPACY_MODEL = "en_core_web_sm"

_ASIDE_SPACING = 70
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_CUTS = [re.compile(rf"(?s).*{end}") for end in (r"[a-z)]{2}[.!?]\s(?=[A-Z])", r"\n", r"\s")]
_ENGLISH_MARKERS = frozenset(
    "the and with that this from which were are have has been they their by it".split()
)
_ORDERS = frozenset(
    "click press tap select choose open close enter type run turn remove insert check set use go hold plug "
    "unplug install restart wait add make do don't please save connect drag scroll push pull place".split()
)


@cache
def parser(name: str = SPACY_MODEL) -> Any:
    import spacy

    try:
        return spacy.load(name)
    except OSError:
        command = "tta-edit download" if name == SPACY_MODEL else f"python -m spacy download {name}"
        raise InputError(f"spaCy's model {name} is not installed: run `{command}`") from None


def span_of(first: Token, last: Token | None = None) -> Span:
    last = first if last is None else last
    return first.idx, last.idx + len(last)


@dataclass(frozen=True)
class Sentence:
    tokens: Tokens
    #: Its place in the passage, from 0.
    number: int
    #: English, and not a step of some instructions.
    editable: bool
    #: An editable, complete statement outside any quotation: it can be moved, copied or added to.
    statement: bool

    @property
    def start(self) -> int:
        return self.tokens.start_char

    @property
    def end(self) -> int:
        return self.tokens.end_char

    @property
    def order_group(self) -> str:
        """The group of the edits that move it, or that need it to stay. Only one of them is made."""
        return f"order {self.number}"

    def aside_groups(self, offset: int) -> tuple[str, ...]:
        """Groups for an aside at `offset`. A short sentence takes one; a long one more, well apart."""
        if self.end - self.start <= _ASIDE_SPACING * 2:
            return (f"aside in {self.start}",)
        # Two staggered grids: places that are in different cells of both are half a cell or more apart.
        cells = ((offset - self.start + shift) // _ASIDE_SPACING for shift in (0, _ASIDE_SPACING // 2))
        return tuple(f"aside in {self.start}, grid {grid}, cell {cell}" for grid, cell in enumerate(cells))

    @cached_property
    def definite_nouns(self) -> set[str]:
        """The lemmas of the nouns that come straight after "the", and so mean one already known."""
        nouns = (token for token in self.tokens[1:] if token.pos_ == "NOUN")
        return {noun.lemma_ for noun in nouns if noun.nbor(-1).lower_ == "the"}


@dataclass
class Passage:
    """What a proposer sees: a paragraph, or part of a very long one. Its edits use offsets into `text`."""

    text: str
    #: Where `text` starts in the whole context.
    offset: int
    verbatim: bytearray
    #: Every word of the whole context, in lower case.
    vocabulary: frozenset[str]
    #: The user's own topics, about which nothing is invented.
    avoided: re.Pattern[str] | None = None
    nlp: Callable[[str], Tokens] | None = None
    #: The stretches that questions rest on, if probes elsewhere would go unused.
    focus: Sequence[Span] | None = None
    #: The forms of probe that are wanted, if not all.
    forms: frozenset[str] | None = None
    #: Whether it is from a list of passages, so that other rows may have it too.
    is_shared: bool = False

    @cached_property
    def notes(self) -> dict[Any, Any]:
        return NOTES.on(self.text) if self.is_shared else {}

    @cached_property
    def doc(self) -> Tokens:
        if self.nlp not in self.notes:
            self.notes[self.nlp] = (self.nlp or parser())(self.text)
        return self.notes[self.nlp]

    @cached_property
    def sentences(self) -> list[Sentence]:
        english = _is_english(self.doc)
        found: list[Sentence] = []
        for sentence in self.doc.sents:
            solid = [token.i for token in sentence if not token.is_space]
            if solid:
                tokens = self.doc[solid[0] : solid[-1] + 1]
                editable = english and _is_english(tokens) and not _is_instruction(tokens)
                found.append(Sentence(tokens, len(found), editable, editable and self._is_statement(tokens)))
        return found

    def sentence_of(self, word: Token) -> Sentence:
        return next(sentence for sentence in self.sentences if word.i < sentence.tokens.end)

    def is_free(self, start: int, end: int) -> bool:
        """Whether no character of the span is quoted, code, or otherwise to be left alone."""
        return self.verbatim.find(1, start, end) < 0

    def is_fixed(self, start: int, end: int) -> bool:
        """Whether the span lies mostly in what is never edited, such as a table, or in a step."""
        steps = (one for one in self.sentences if not one.editable)
        is_step = any(overlap((start, end), (one.start, one.end)) for one in steps)
        return is_step or 2 * self.verbatim.count(1, start, end) > end - start

    def wants(self, form: str) -> bool:
        return self.forms is None or form in self.forms

    def is_in_focus(self, span: Span) -> bool:
        return self.focus is None or any(overlap(span, wanted) for wanted in self.focus)

    def rng(self, *key: object) -> random.Random:
        """Random numbers that depend on the text and `key` alone, so that candidates never vary."""
        return random.Random(f"{self.text[:200]}{key}")

    def _is_statement(self, tokens: Tokens) -> bool:
        start, end = tokens.start_char, tokens.end_char
        before, text = self.text[max(0, start - 8) : start].rstrip(), tokens.text
        return (
            text.rstrip("\"”'’)").endswith(".")
            and (text[0].isupper() or text[0].isdigit())
            and (not before or before[-1] in ".!?\"”'’)]")
            and not self.text[end : end + 1].strip()
            and not self.text[end : end + 2].strip().islower()
            and self.is_free(start, start + 1)
            and not (end < len(self.text) and self.verbatim[end])
            and text.count("(") == text.count(")")
            and any(token.dep_ in ("nsubj", "nsubjpass", "csubj", "expl") for token in tokens)
        )


def _is_english(tokens: Tokens) -> bool:
    words = [token for token in tokens if token.is_alpha and not token.is_title]
    # The inflector's dictionary lacks technical words, such as "mitochondrial", which WordNet has.
    # Its short entries are abbreviations that other languages use as words.
    unlisted = (token for token in words if not (token.is_stop or token.is_upper or lemmas(token.lower_)))
    foreign = sum(len(token) < 7 or not wordnet().synsets(token.lower_) for token in unlisted)
    marked = any(token.lower_ in _ENGLISH_MARKERS for token in tokens)
    # One rare word does not make a sentence foreign.
    return foreign <= max(len(words) * (0.34 if marked else 0.15), len(words) > 3)


def _is_instruction(tokens: Tokens) -> bool:
    root = tokens.root
    has_subject = any("subj" in child.dep_ or child.dep_ == "expl" for child in root.children)
    if not has_subject and root.tag_ in ("VB", "VBP") and not any(t.dep_ == "aux" for t in root.lefts):
        return True
    # The parser often reads "Press Start" as a name, or "Use the key" as a subject.
    first = tokens[0]
    return first.lower_ in _ORDERS and len(tokens) > 1 and tokens[1].tag_ not in ("VBD", "VBZ", "VBP", "IN")


def parse_together(batch: Sequence[Passage]) -> None:
    """Give each passage the parse that it would get alone, in less time. Threads may do so at once.

    The default model pads its texts apart, and BLIS sums a row alike in any batch. A user's pipeline promises
    neither that nor safety on threads, so it is left to parse each passage when that is first needed.
    """
    waiting = (passage for passage in batch if passage.nlp is None and None not in passage.notes)
    if own := list({id(passage.notes): passage for passage in waiting}.values()):
        with LOCK:
            nlp = parser()  # So that only one thread loads it.
        for passage, doc in zip(own, nlp.pipe([passage.text for passage in own]), strict=True):
            passage.doc = passage.notes[None] = doc


def check_context(text: str) -> None:
    if not isinstance(text, str):
        raise TypeError(f"a context must be a str, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"a context has {len(text):,} characters, over the limit of {MAX_CHARACTERS:,}: split it up"
        )


def encodable(text: str) -> str:
    """Tokenizers refuse lone surrogates. A stand-in of the same length keeps the offsets."""
    return text.encode("utf-8", "replace").decode("utf-8")


def passages(
    text: str,
    avoided: re.Pattern[str] | None = None,
    nlp: Callable[[str], Tokens] | None = None,
    focus: Sequence[Span] | None = None,
) -> Iterator[Passage]:
    """The text's paragraphs. Long ones are cut between sentences, which keeps time and memory linear."""
    check_context(text)
    text = encodable(text)
    vocabulary, is_shared = frozenset(re.findall(r"\w+", text.lower())), is_joined(text)
    for by, stop in bodies(text):
        body = text[by:stop]
        mask = verbatim_mask(body)
        for start, end in _paragraphs(body):
            at = by + start
            own = None if focus is None else [(low - at, high - at) for low, high in focus]
            yield Passage(
                body[start:end], at, mask[start:end], vocabulary, avoided, nlp, own, None, is_shared
            )


def _paragraphs(text: str) -> Iterator[Span]:
    start = 0
    for stop in [match.end() for match in _BLANK_LINE.finditer(text)] + [len(text)]:
        while start < stop:
            end = stop
            if end - start > PASSAGE_CHARACTERS:
                end = start + PASSAGE_CHARACTERS
                cuts = (cut.match(text, start, end) for cut in _CUTS)
                end = next((cut.end() for cut in cuts if cut), end)
            if text[start:end].strip():
                yield start, end
            start = end


#: What the kinds of edit read from a parse, and the component that gives it.
_NEEDED = {
    "TAG": "tagger",
    "POS": "attribute_ruler",
    "DEP": "parser",
    "LEMMA": "lemmatizer",
    "ENT_IOB": "ner",
}


class Pipeline:
    """A user's spaCy pipeline. If given by name or folder, it pickles as that and loads once a process."""

    def __init__(self, source: Any) -> None:
        if isinstance(source, str | Path):
            source = str(Path(source).resolve() if Path(source).is_dir() else source)
        elif not hasattr(source, "pipe_names"):
            raise InputError(f"nlp is {type(source).__name__}: give a spaCy pipeline, or its name")
        self._source = source
        nlp = self._nlp
        self.name = f"{nlp.lang}_{nlp.meta['name']}"
        if nlp.lang != "en":
            raise InputError(f"the pipeline {self.name} is not for English: give one such as en_core_web_md")
        parsed = nlp("Maria Keller opened the mill in 1851.")
        if lacking := [part for label, part in _NEEDED.items() if not parsed.has_annotation(label)]:
            raise InputError(
                f"the pipeline {self.name} lacks a {lacking[0]}: give a whole one, such as en_core_web_md"
            )
        # The vocabulary's strings grow with use, and decide nothing.
        weights = nlp.to_bytes(exclude=["vocab"]) + nlp.vocab.vectors.to_bytes(exclude=["strings"])
        self.digest = hashlib.sha256(repr(nlp.pipe_names).encode() + weights).hexdigest()

    def __call__(self, text: str) -> Any:
        return self._nlp(text)

    @property
    def _nlp(self) -> Any:
        return parser(self._source) if isinstance(self._source, str) else self._source
