"""WordNet's files, parsed a line at a time as words are looked up.

NLTK's reader takes seconds to parse the whole index first, and seeks in files that threads and forked
workers would share. This one holds no open file.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
HYPERNYM, INSTANCE_OF = "@", "@i"
SIMILAR, SEE_ALSO, VERB_GROUP = "&", "^", "$"
_PERTAINYM = "\\"


class _Pointer(NamedTuple):
    symbol: str
    offset: int
    pos: str
    #: The numbers of the two words that it joins, from 1. Both are 0 where it joins whole senses.
    source: int
    target: int


@dataclass(frozen=True, eq=False)
class Synset:
    """One sense. There is one object for each in a `WordNet`."""

    _wordnet: "WordNet" = field(repr=False)
    #: Such as "mill.n.02".
    name: str
    #: Its field, such as "noun.artifact".
    lexname: str
    words: tuple[str, ...]
    _pointers: tuple[_Pointer, ...] = field(repr=False)

    def related(self, *symbols: str) -> list["Synset"]:
        pointers = (one for one in self._pointers if one.symbol in symbols and not one.source)
        return [self._wordnet.synset_at(one.pos, one.offset) for one in pointers]

    def classes(self) -> frozenset[str]:
        """Its own name, and that of every sense above it."""
        return frozenset([self.name]).union(*(one.classes() for one in self.related(HYPERNYM, INSTANCE_OF)))


class Lemma(NamedTuple):
    """A word in one sense."""

    word: str
    sense: Synset

    def pertainyms(self) -> list[str]:
        """The words that it derives from, as "geologic" does from "geology"."""
        sense, number = self.sense, self.sense.words.index(self.word) + 1
        pointers = (one for one in sense._pointers if one.symbol == _PERTAINYM and one.source == number)
        return [sense._wordnet.synset_at(one.pos, one.offset).words[one.target - 1] for one in pointers]


class WordNet:
    """The copy on NLTK's path, zipped or not. Without one it raises `LookupError`."""

    def __init__(self) -> None:
        from nltk.corpus.reader import CorpusReader, WordNetCorpusReader
        from nltk.corpus.util import LazyCorpusLoader

        self._corpus = LazyCorpusLoader("wordnet", CorpusReader, ".*", encoding=None)
        self._endings = WordNetCorpusReader.MORPHOLOGICAL_SUBSTITUTIONS
        self._lexnames = [line.split()[1] for line in self.lines("lexnames")]
        self._data = {pos: self._corpus.raw(f"data.{name}") for pos, name in _FILES.items()}
        self._index = {pos: self._by_first_word(f"index.{name}") for pos, name in _FILES.items()}
        self._irregular = {pos: self._by_first_word(f"{name}.exc") for pos, name in _FILES.items()}
        self._synsets: dict[tuple[str, int], Synset] = {}

    def lines(self, file: str) -> list[str]:
        """Without the licence, whose lines are indented."""
        return [line for line in self._corpus.raw(file).decode().splitlines() if line[0] != " "]

    def all_lemma_names(self) -> set[str]:
        return set().union(*self._index.values())

    def synsets(self, word: str, pos: str = "nvar") -> list[Synset]:
        """The senses of a word in any inflection, commonest first. `pos` has a letter for each class."""
        bases = ((base, letter) for letter in pos for base in self._bases(word.lower(), letter))
        return [self.synset_at(letter, at) for base, letter in bases for at in self._offsets(base, letter)]

    def lemmas(self, word: str, pos: str = "nvar") -> list[Lemma]:
        """The word in each sense that spells it so, letter case apart."""
        found = (Lemma(name, sense) for sense in self.synsets(word, pos) for name in sense.words)
        return [lemma for lemma in found if lemma.word.lower() == word.lower()]

    def synset_at(self, pos: str, offset: int) -> Synset:
        key = "a" if pos == "s" else pos, offset  # Satellite adjectives are filed with the others.
        # Two threads that both parse it get the same object.
        return self._synsets.get(key) or self._synsets.setdefault(key, self._parse(*key))

    def _parse(self, pos: str, offset: int) -> Synset:
        """A line is: offset, field, type, a count of (word, number), then one of pointers in four parts."""
        data = self._data[pos]
        _, lexname, _, count, *rest = data[offset : data.index(b"|", offset)].decode().split()
        end = 2 * int(count, 16)
        words = tuple(word.partition("(")[0] for word in rest[:end:2])  # As in "galore(ip)".
        rows = (rest[end + 1 + 4 * number :][:4] for number in range(int(rest[end])))
        pointers = tuple(
            _Pointer(symbol, int(place), letter, *bytes.fromhex(ends)) for symbol, place, letter, ends in rows
        )
        first = words[0].lower()
        name = f"{first}.{pos}.{self._offsets(first, pos).index(offset) + 1:02}"
        return Synset(self, name, self._lexnames[int(lexname)], words, pointers)

    def _offsets(self, base: str, pos: str) -> list[int]:
        _, count, *rest = self._index[pos][base].split()
        return [int(offset) for offset in rest[-int(count) :]]

    def _bases(self, word: str, pos: str) -> list[str]:
        guesses = self._irregular[pos].get(word, "").split() or [
            word.removesuffix(ending) + new for ending, new in self._endings[pos] if word.endswith(ending)
        ]
        return [base for base in dict.fromkeys([word, *guesses]) if base in self._index[pos]]

    def _by_first_word(self, file: str) -> dict[str, str]:
        return dict(line.split(" ", 1) for line in self.lines(file))
