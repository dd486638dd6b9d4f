"""Probes as lists of parts. The network scores every combination, and only the winners are written out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

from tta_edit.edits.edit import Change, Edit, Run, groups_at

#: The feature of a statement about a named person or body. Beside a crime, any deed may be a case of it.
ABOUT_SOMEBODY = "about=somebody"


@cache
def wordings(form: str, *facts: str) -> tuple[str, ...]:
    """The wordings in a form's table whose conditions are all among `facts`."""
    table = files("tta_edit") / "assets" / "wordings" / f"{form}.tsv"
    rows = (line.split("\t") for line in table.read_text("utf-8").splitlines() if line[:1].strip("#"))
    return tuple(dict.fromkeys(text.strip('"') for needs, text in rows if set(needs.split()) <= set(facts)))


class Filling(NamedTuple):
    """The words that fill a wording's fields. They hold a false answer where there are `changes`."""

    fields: Mapping[str, str]
    changes: tuple[Change, ...] = ()
    features: tuple[str, ...] = ()
    #: The judge's log-odds that a probe made of these words is sound, once it has seen them.
    soundness: float | None = None


class Place(NamedTuple):
    """Where a probe's new sentence or clause goes."""

    name: str
    at: int
    #: The marks and spaces around the new words, which stand for its {}.
    frame: str = "{}"
    #: Whether the new words open a sentence.
    capital: bool = False
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Offers:
    """The probes of one form on one phrase: any filling, in any wording, at any place."""

    #: What they share: kind, form, `slot`, `origin`, features and groups. Its span is the phrase.
    site: Edit
    fillings: tuple[Filling, ...]
    wordings: tuple[str, ...]
    places: tuple[Place, ...]

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.fillings), len(self.wordings), len(self.places)

    def __len__(self) -> int:
        return len(self.fillings) * len(self.wordings) * len(self.places)

    def __iter__(self) -> Iterator[Edit]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> Edit:
        """One probe, written out. The place varies fastest, and the filling slowest."""
        rest, place = divmod(number, len(self.places))
        filling, wording = divmod(rest, len(self.wordings))
        return self._render(self.fillings[filling], self.wordings[wording], self.places[place])

    def filled(self, filling: Filling) -> Edit:
        """The site with one filling, which is all that the judge and the aim look at."""
        features = (*self.site.features, *filling.features)
        return replace(self.site, changes=filling.changes, features=features, soundness=filling.soundness)

    def shifted(self, by: int) -> Self:
        """The same probes, in a text that has `by` more characters before it."""
        if not by:
            return self
        fillings = tuple(one._replace(changes=self.filled(one).shifted(by).changes) for one in self.fillings)
        places = tuple(one._replace(at=one.at + by, groups=groups_at(one.groups, by)) for one in self.places)
        return replace(self, site=self.site.shifted(by), fillings=fillings, places=places)

    def _render(self, filling: Filling, wording: str, place: Place) -> Edit:
        edit = self.filled(filling)
        return replace(
            self._write(edit, filling.fields, wording, place),
            wording=wording,
            features=(*edit.features, f"wording={wording}", f"place={place.name}"),
            groups=(*edit.groups, *place.groups),
        )

    def _write(self, edit: Edit, fields: Mapping[str, str], wording: str, place: Place) -> Edit:
        words = capitalised(wording.format_map(fields), place.capital)
        # A clause that ends in "Inc." needs no second full stop.
        words = words.removesuffix(".") if place.frame.rstrip(". ").endswith("{}") else words
        return replace(edit, start=place.at, end=place.at, text=place.frame.format(words))


@dataclass(frozen=True)
class Lifts(Offers):
    """Probes that put other words in a phrase's place, and move the phrase itself to a sentence of its own.

    A wording reads "STAND-IN | SENTENCE", and its sentence holds {phrase} once: the site's text.
    """

    #: Whether the phrase opens its sentence, and its first word as it reads anywhere else.
    opens: bool = False
    first_word: str = ""

    def _write(self, edit: Edit, fields: Mapping[str, str], wording: str, place: Place) -> Edit:
        stand_in, sentence = wording.split(" | ")
        before, after = (part.format_map(fields) for part in sentence.split("{phrase}"))
        left, right = place.frame.split("{}")
        start, end, at = edit.start, edit.end, place.at

        first = capitalised(self.first_word, place.capital and not before)
        cut = start if edit.text.startswith(first) else start + len(first)
        phrase = [Run(start, cut, first), Run(cut, end)] if cut > start else [Run(start, end)]
        named = [Run(at, at, left + capitalised(before, place.capital)), *phrase, Run(at, at, after + right)]
        gap = Run(start, start, capitalised(stand_in.format_map(fields), self.opens))
        runs = [gap, Run(end, at), *named] if at >= end else [*named, Run(at, start), gap]
        return replace(edit, to=at, layout=tuple(run for run in runs if run.start < run.end or run.text))


@dataclass(frozen=True)
class Ready(Offers):
    """A probe that its form wrote out itself, as a user's form does. The site is the whole edit."""

    @classmethod
    def of(cls, edit: Edit) -> Self:
        return cls(edit, (Filling({}, edit.changes, (), edit.soundness),), ("",), (Place("", edit.start),))

    def _render(self, filling: Filling, wording: str, place: Place) -> Edit:
        return self.filled(filling)


def capitalised(words: str, wanted: bool) -> str:
    """Give the words an opening capital if one is wanted, unless the first has its own, as "iPod" does."""
    first = words.partition(" ")[0]
    return words[:1].upper() + words[1:] if wanted and first.islower() else words
