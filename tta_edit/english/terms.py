"""The content words of a question or an edit, compared by lemma and by sense."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from tta_edit.edits.joined import PASSAGE_END
from tta_edit.english import lexicon

_WORD = re.compile(r"(?:[^\W\d_]\.){2,}|\d+(?:[.,]\d+)*\w*|\w+")
SENTENCE_END = re.compile(rf"(?<=[^A-Z.][.!?])(?<!\b(?:Mr|Dr|St|Ms|No|vs)\.)\s+(?![a-z\s])|{PASSAGE_END}")
_FUNCTION_WORDS = frozenset(
    "a an the of in on at to for by with from as into about and or but while whereas than that this these "
    "those it its he his him she her they their them there is are was were be been being do does did has "
    "have had will would can could may might should not no n t s what which who whom whose when where why "
    "how many much kind type sort year one".split()
)


def _forms(word: str) -> frozenset[str]:
    return lexicon.lemmas(word) | {word, word.removesuffix("s") if len(word) > 3 else word}


@dataclass(frozen=True)
class Terms:
    words: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.words)

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(self.words + other.words)

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(form for word in self.words for form in _forms(word))

    @cached_property
    def senses(self) -> frozenset[str]:
        terms = (*self.words, *map(" ".join, zip(self.words, self.words[1:], strict=False)))
        return frozenset(sense for term in terms for sense in lexicon.senses(term))

    def has_any(self, lemmas: frozenset[str]) -> bool:
        return not self.forms.isdisjoint(lemmas)

    def shares_word(self, other: "Terms") -> bool:
        return self.has_any(other.forms)

    def is_within(self, other: "Terms") -> bool:
        return bool(self) and not self.without(other)

    def without(self, other: "Terms") -> "Terms":
        return Terms(tuple(word for word in self.words if not other.has_any(_forms(word))))

    def names_any(self, others: Iterable["Terms"]) -> bool:
        """Whether these terms hold a word of one of the others, or a synonym of it."""
        return any(self.shares_word(other) or self.senses & other.senses for other in others)

    def means_same(self, other: "Terms") -> bool:
        """Whether the two are names for one thing, as "U.S." and "United States" are."""
        return bool(lexicon.senses(" ".join(self.words)) & lexicon.senses(" ".join(other.words)))

    def share_in(self, other: "Terms") -> float:
        """The share of these words that `other` holds, as they are or as synonyms."""
        held = (other.has_any(_forms(word)) or lexicon.senses(word) & other.senses for word in self.words)
        return sum(map(bool, held)) / len(self) if self else 1.0

    def differences_from(self, context: str) -> list[tuple["Terms", "Terms"]]:
        """What these words replace in the context's most similar sentence, as (old, new) pairs."""
        source = max(map(terms_of, SENTENCE_END.split(context)), key=lambda terms: -len(self.without(terms)))
        steps = SequenceMatcher(None, source.words, self.words, autojunk=False).get_opcodes()
        replaced = (ends for step, *ends in steps if step == "replace")
        return [(Terms(source.words[a:b]), Terms(self.words[c:d])) for a, b, c, d in replaced]


@lru_cache(maxsize=20_000)
def terms_of(text: str) -> Terms:
    # Questions are often typed without their accents.
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
    words = (word.replace(",", "") for word in _WORD.findall(plain))
    return Terms(tuple(word for word in words if word not in _FUNCTION_WORDS))
