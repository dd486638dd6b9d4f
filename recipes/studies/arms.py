"""The settings that the studies compare. An arm's name joins words with "+", as in `edit+uniform`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tta_edit import Edit, Mutation, Mutator
from tta_edit.adversary import phrase_tags, screening
from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.judge import Judge
from tta_edit.adversary.scored import ScoredText
from tta_edit.kinds.distractor.kind import BUILT_IN_FORMS, Distractor
from tta_edit.kinds.insert.defer_phrases import Phrase

SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "A": {"team": "A"},
    "B": {"team": "B"},
    "uniform": {"at_random": True},
    "blind": {"blind": True},
    "mild": {"strength": "mild"},
    "hard": {"strength": "hard"},
    # What `edit` makes, less what the guard removes for each question.
    "edit": {"kinds": ["swap", "insert", "reorder"], "blind": True},
    "true": {"kinds": ["swap", "insert", "reorder"]},
    "scored": {"forms": ["defer", *(form for form in Distractor().default_forms if form != "addsent")]},
    **{kind: {"kinds": [kind]} for kind in ("swap", "insert", "reorder", "distractor")},
    **{form: {"kinds": ["distractor"], "forms": [form]} for form in BUILT_IN_FORMS},
}
HELP = f"Words joined by +: a run's folder, probes, no-judge, {', '.join(SETTINGS)}."


@contextmanager
def arm(name: str, adversary: str | None = None) -> Iterator[Mutator]:
    """`probes` leaves out the edits that are not aimed, so that arms differ in nothing else.

    With `no-judge`, what the judge knows of soundness neither drops a candidate nor enters its score.
    """
    settings: dict[str, Any] = {}
    with ExitStack() as patches:
        for word in name.split("+"):
            if word == "probes":
                patches.enter_context(patch.object(Drawing, "mutations", _unedited))
            elif word == "no-judge":
                patches.enter_context(patch.object(Judge, "odds", _no_opinion))
                patches.enter_context(patch.object(screening, "tag_phrases", _likeliest_nouns))
            elif word not in SETTINGS and Path(word).is_dir():
                adversary = word
            else:
                settings |= SETTINGS[word]
        yield Mutator(adversary, **settings)


def _unedited(_: Drawing, scored: ScoredText, count: int) -> list[Mutation]:
    return [Mutation(scored.context)]


def _no_opinion(_: Judge, encoded: Encoded, text: str, edits: Sequence[Edit]) -> list[None]:
    return [None] * len(edits)


def _likeliest_nouns(encoded: Encoded, phrases: Sequence[Phrase]) -> list[tuple[str, float] | None]:
    """A deferral needs a noun, so the tagger still names one. It refuses no phrase and doubts none."""
    with patch.object(phrase_tags, "SURE", 1e-6):
        return [tag and (tag[0], 9.0) for tag in phrase_tags.tag_phrases(encoded, phrases)]
