"""Other numbers and dates for a phrase: near and far, smaller and larger."""

import random
import re
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

from tta_edit.edits.edit import Change
from tta_edit.english.analysis import Token, Tokens, span_of

_COUNTS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety".split()
)
_RANKS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split()
)
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_SERIES = [_COUNTS, _RANKS, "dozens hundreds thousands millions".split(), _MONTHS, _DAYS]
SERIES_OF = {word: series for series in _SERIES for word in series}
_NUMBER = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,12})(\.\d{1,6})?(s|st|nd|rd|th|m|bn)?")
#: The tokenizer leaves some ranges whole, and some amounts glued to their units: "1115–1234", "12V".
_GLUED = re.compile(r"\d{4}[–-]\d{4}|\d+(?:\.\d+)?(?!(?:s|st|nd|rd|th|D|G)$)[A-Za-z]{1,4}")
_YEAR = re.compile(r"(?:1\d|20)\d\ds?")
#: Every year up to this one is past for any reader. A clock would make a passage's candidates vary.
_SURELY_PAST = 2020


class Step(NamedTuple):
    """How far all of a phrase's figures move. One step for all keeps a range in order."""

    years: int
    factor: float
    places: int


def _steps(rng: random.Random) -> list[Step]:
    """Near, far, near and far, down and up by turns, and then some to spare."""
    near, far = rng.randint(2, 4), rng.randint(11, 24)
    close, wide = rng.choice((0.7, 0.75, 0.8)), rng.choice((0.4, 0.5))
    down = [Step(-near, close, -1), Step(-far, wide, -3), Step(-near - 3, 0.6, -2), Step(-1, 0.9, -4)]
    up = [Step(-years, 1 / factor, -places) for years, factor, places in down]
    return [down[0], up[1], up[0], down[1], down[2], up[2], down[3], up[3]]


def other_figures(
    phrase: Tokens, used: frozenset[str], rng: random.Random, sign: int
) -> Iterator[tuple[Change, ...]]:
    """Figures that the text lacks and that could be so. A `sign` of 1 asks for larger, -1 for smaller."""
    figures = [token for token in phrase if token.text[0].isdigit() or _series_word(token)]
    years = [int(year[:4]) for token in figures for year in _years_in(token)]
    latest = inf
    if years:
        tense = _tense(phrase.root)
        if tense == "future" or tense == "present" and max(years) > _SURELY_PAST:
            sign = 1
        else:
            latest = max(*years, _SURELY_PAST)
            sign = -1 if max(years) + 4 > latest else sign
    seen: set[tuple[Change, ...]] = {()}
    for step in _steps(rng) if figures else ():
        if years and max(years) > 1990:
            # Twenty years from a recent date is another age.
            step = step._replace(years=step.years if abs(step.years) < 11 else int(step.years / 2))
        changes = _moved(figures, step) if step.years * sign >= 0 else ()
        new_years = (int(year[:4]) for change in changes for year in _YEAR.findall(change.new) if years)
        suits_tense = max(new_years, default=0) <= latest
        if changes not in seen and suits_tense and _is_plausible(changes, phrase, used):
            seen.add(changes)
            yield changes


def _series_word(token: Token) -> str:
    word = token.text if token.text in SERIES_OF else token.lower_
    is_apart = not (token.i and token.nbor(-1).text == "-")
    return word if word in SERIES_OF and is_apart and not token.is_upper else ""


def _moved(figures: list[Token], step: Step) -> tuple[Change, ...]:
    """The figures after one step. Those that cannot take it stay."""
    changes = []
    for token in figures:
        if _ends_short_range(token):
            new = f"{(int(token.text) + step.years) % 100:02}"
        elif is_early_year(token):
            new = str(int(token.text) + step.years)
        elif _NUMBER.fullmatch(token.text) or _GLUED.fullmatch(token.text):
            new = _NUMBER.sub(lambda match: _other_number(match, step), token.text)
        elif word := _series_word(token):
            new = _other_word(word, step.places)
        else:
            continue
        if new.lower() != token.lower_:
            changes.append(Change(span_of(token), token.text, new))
    return tuple(changes)


def _years_in(token: Token) -> list[str]:
    parts = re.split("[–-]", token.text)
    counts = token.dep_ == "nummod" and token.head.tag_ == "NNS" and token.ent_type_ != "DATE"
    return [] if counts else [part for part in parts if _YEAR.fullmatch(part)]


def _tense(word: Token) -> str:
    """That of the nearest verb above that has one. What is still to be done counts as future."""
    for verb in word.ancestors:
        helpers = [child for child in verb.lefts if child.dep_ in ("aux", "auxpass")]
        if any(helper.lower_ in ("will", "'ll", "’ll", "wo", "shall") for helper in helpers):
            return "future"
        if any(part.tag_ == "VBD" or part.lemma_ == "have" and part != verb for part in (verb, *helpers)):
            return "past"
        if any(part.tag_ in ("VBZ", "VBP", "MD") for part in (verb, *helpers)):
            return "present"
    return ""


def _is_plausible(changes: tuple[Change, ...], phrase: Tokens, used: frozenset[str]) -> bool:
    pairs = [(_value(change.old), _value(change.new)) for change in changes]
    days = any(token.text in _MONTHS for token in phrase)
    after = phrase.doc[phrase.start : phrase.end + 1].text.lower()
    for change, (old, new) in zip(changes, pairs, strict=True):
        limit = 28 if days and old <= 31 else 100 if old <= 100 and re.search("%|per ?cent", after) else inf
        limit = 20 if "centur" in after else 5 if re.search(r"\bstars?\b", after) and old <= 5 else limit
        limit = 12 if old <= 12 and re.search(r"\b[ap]\.?m\b|o'clock", after) else limit
        # A day of the month may recur; a date as a whole is new.
        recurs = change.new in used and not (days and len(changes) > 1 and len(change.old) < 3)
        if recurs or change.old[0] == "0" != change.new[0] or new > limit:
            return False
    if days:
        pairs = [pair for change, pair in zip(changes, pairs, strict=True) if len(change.old) < 3]
    # The ends of a range must keep their order.
    return all((a < b) == (c < d) for (a, c), (b, d) in pairwise(pairs))


def _value(number: str) -> float:
    """Enough to put two numbers of one sort in order."""
    if match := _NUMBER.match(number):
        return float(match[1].replace(",", "") + (match[2] or ""))
    word = number if number in SERIES_OF else number.lower()
    return SERIES_OF[word].index(word) + (2 if SERIES_OF[word] is _COUNTS else 1)


def is_early_year(token: Token) -> bool:
    """The 944 of "in 944", which counts nothing."""
    is_bare = token.dep_ == "pobj" and token.head.lower_ in ("in", "since", "until")
    return token.shape_ == "ddd" and (is_bare or token.ent_type_ == "DATE" and token.head.tag_ != "NNS")


def _ends_short_range(token: Token) -> bool:
    """The 74 of "1972-74", which shifts with its year."""
    before = token.doc[max(0, token.i - 2) : token.i].text
    return token.shape_ == "dd" and bool(re.fullmatch(r"\d{4} ?[-–]", before))


def _other_word(word: str, places: int) -> str:
    series = SERIES_OF[word]
    at = series.index(word) + places
    return series[at % len(series)] if 0 <= at < len(series) or series in (_MONTHS, _DAYS) else word


def _other_number(match: re.Match[str], step: Step) -> str:
    whole, fraction, suffix = match[1], match[2] or "", match[3] or ""
    value = int(whole.replace(",", ""))
    if not fraction and _YEAR.fullmatch(whole):
        return f"{value + (step.places * 10 if suffix == 's' else step.years)}{suffix}"
    if fraction:
        digits = len(fraction) - 1
        scaled = round((value + float(fraction)) * step.factor, digits)
        return f"{scaled:{',' * (',' in whole)}.{digits}f}{suffix}" if scaled else match[0]
    zeros = min(len(str(value)) - len(str(value).rstrip("0")), max(0, len(str(value)) - 2))
    ordinal = suffix in ("st", "nd", "rd", "th")
    small = value < 10 or ordinal and value < 32
    new = value + step.places if small else int(round(value * step.factor, -zeros))
    # One is singular, and its noun would have to follow.
    if suffix == "s" or value == 0 or new < 2:
        return match[0]
    if ordinal:
        suffix = "th" if 10 < new % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(new % 10, "th")
    return (f"{new:,}" if "," in whole else str(new)) + suffix
