"""AddAny: a search for ten words that mislead one reader, whatever their grammar."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from tta_edit.attacks.attack import Attack, NoAttack
from tta_edit.attacks.placing import appended
from tta_edit.edits.mutation import Mutation
from tta_edit.english import lexicon
from tta_edit.errors import InputError
from tta_edit.evaluation.marking import mark
from tta_edit.labels.examples import Question
from tta_edit.models.protocol import Answerer

WORDS = 10
COMMON_WORDS = 1000
#: Small batches let the search take many steps within its budget.
BATCH = 8
#: How many of the best tries so far the next ones are made from.
PARENTS = 3
#: The fields of WordNet whose nouns look like an answer to a question with these words.
_FIELDS = {
    r"\bwho": ("person", "group"),
    r"\bwhen\b|\b(?:what|which) (?:year|century|date|month|day)": ("time",),
    r"\bwhere\b|\b(?:what|which) (?:city|country|state|region)": ("location",),
    r"\bhow (?:many|much|long)|percent": ("quantity",),
}

Words = tuple[str, ...]


class Try(NamedTuple):
    """Sorts best first: by F1, and then by how unlikely the reader finds the gold answer."""

    f1: float
    log_likelihood: float
    words: Words


@cache
def common_words() -> list[str]:
    """The words that are most often tagged in WordNet's corpus."""
    counts: Counter[str] = Counter()
    for key, _, number in map(str.split, lexicon.wordnet().lines("cntlist.rev")):
        counts[key.partition("%")[0]] += int(number)
    return [word for word, _ in counts.most_common() if word.isalpha() and len(word) > 1][:COMMON_WORDS]


class Sampler:
    """Draws word sequences for one question. None holds a word of a gold answer, in any inflection."""

    def __init__(self, question: Question, rng: random.Random) -> None:
        gold = [word for answer in question.answers for word in _spellings(answer.text)]
        banned = {form for word in gold for form in lexicon.word_forms(word)}
        self.rng = rng
        words = re.findall(r"\w+(?:[-.,'’]\w+)*", question.text)
        self.own = [word for word in words if banned.isdisjoint(_spellings(word))]
        self.common = [word for word in common_words() if word not in banned]
        fields = next((f for cue, f in _FIELDS.items() if re.search(cue, question.text.lower())), ())
        baits = [word for word in self.common if fields and lexicon.noun_field(word) in fields]
        self.baits = baits or self.common

    def word(self) -> str:
        return self.rng.choice(self.rng.choice([self.own or self.common, self.baits, self.common]))

    def phrase(self, longest: int) -> list[str]:
        """Draw neighbouring words of the question, which attract a reader more than the same words apart."""
        length = min(len(self.own), self.rng.randint(max(1, longest - 3), longest))
        start = self.rng.randint(0, len(self.own) - length)
        return self.own[start : start + length]

    def start(self) -> Words:
        words = self.phrase(WORDS - 2)
        at = self.rng.choice((0, len(words), len(words), self.rng.randint(0, len(words))))
        words[at:at] = self.rng.choices(self.baits, k=2)
        return (*(self.word() for _ in range(WORDS - len(words))), *words)

    def step(self, parent: Words) -> Words:
        words, at, move = list(parent), self.rng.randrange(WORDS), self.rng.random()
        if move < 0.2:
            phrase = self.phrase(4)
            words[at : at + len(phrase)] = phrase
        elif move < 0.4:
            del words[self.rng.randrange(WORDS)]
            words.insert(at, self.word())
        elif move < 0.7 and (fillers := [n for n, word in enumerate(words) if word not in self.own]):
            for n in self.rng.sample(fillers, min(2, len(fillers))):
                words[n] = self.rng.choice(self.baits)
        else:
            words[at] = self.word()
        return tuple(words[:WORDS])


def _spellings(text: str) -> list[str]:
    """Split a text into words as a tokenizer does, and as F1 does."""
    return re.findall(r"\w+", text.lower()) + re.sub(r"[^\w\s]", "", text.lower()).split()


@dataclass(frozen=True)
class AddAny(Attack):
    """An attack that searches for words to fool a reader.

    It appends ten words, whatever their grammar. Call it as `attack(context, question, seed=None)`.

    Args:
        reader: The reader to fool, as `open_reader` gives it.
        queries: The most readings of one question in a search, that of the clean paragraph included.
    """

    reader: Answerer
    queries: int = 200
    is_slow = True

    def __post_init__(self) -> None:
        if self.queries < 2:
            raise InputError(f"queries is {self.queries}: give 2 or more")

    @property
    def settings(self) -> dict[str, Any]:
        return {"attack": "addany", "reader": self.reader.fingerprint, "queries": self.queries}

    def draw(self, context: str, question: Question, rng: random.Random) -> Mutation:
        if self.ask(context, question, [()])[0].f1 == 0:
            raise NoAttack("the reader already gets it wrong")
        sampler, budget = Sampler(question, rng), self.queries - 1
        tries: list[Try] = []
        while len(tries) < budget and not (tries and tries[0].f1 == 0):
            seen, size = {done.words for done in tries}, min(BATCH, budget - len(tries))
            batch: list[Words] = []
            while len(batch) < size:
                fresh = len(tries) < 2 * BATCH or rng.random() < 0.1
                words = (
                    sampler.start() if fresh else sampler.step(min(rng.choices(tries[:PARENTS], k=2)).words)
                )
                if words not in seen and words not in batch:
                    batch.append(words)
            tries = sorted(tries + self.ask(context, question, batch))
        return _with_words(context, tries[0].words)

    def ask(self, context: str, question: Question, batch: Sequence[Words]) -> list[Try]:
        asked = [(_with_words(context, words).text, question) for words in batch]
        marks = mark(self.reader, asked, with_loss=True)
        return [Try(one.f1, -(one.loss or 0), words) for one, words in zip(marks, batch, strict=True)]


def _with_words(context: str, words: Words) -> Mutation:
    return Mutation(context, (appended("addany", f"{' '.join(words)}.", context),) if words else ())
