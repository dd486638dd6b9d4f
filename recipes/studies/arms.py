"""The settings that the studies compare. An arm's name joins words with "+", as in `edit+uniform`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tta_edit import Mutator
from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.policy import Policy
from tta_edit.adversary.scored import Scored
from tta_edit.kinds.distractor.kind import Distractor
from tta_edit.kinds.distractor.registry import BUILT_IN_FORMS
from tta_edit.kinds.proposals import Proposal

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
HELP = f"Words joined by +: a run's folder, stateless, unguarded, {', '.join(SETTINGS)}."


@contextmanager
def arm(name: str, adversary: str | None = None) -> Iterator[Mutator]:
    """`stateless` gives every token the paragraph's mean state. `unguarded` aims without the guard."""
    settings: dict[str, Any] = {}
    with ExitStack() as patches:
        for word in name.split("+"):
            if word == "stateless":
                patches.enter_context(patch.object(Policy, "_rate", _averaged))
            elif word == "unguarded":
                patches.enter_context(patch("tta_edit.adversary.aim.objection", lambda *_: None))
            elif word not in SETTINGS and Path(word).is_dir():
                adversary = word
            else:
                settings |= SETTINGS[word]
        yield Mutator(adversary, **settings)


def _averaged(
    policy: Policy, team: str, proposal: Proposal, encoded: Encoded, rate: Any = Policy._rate
) -> Scored:
    assert encoded.lower is not None
    states, lower = (both.mean(dim=0).expand_as(both) for both in (encoded.states, encoded.lower))
    return rate(policy, team, proposal, replace(encoded, states=states, lower=lower))
