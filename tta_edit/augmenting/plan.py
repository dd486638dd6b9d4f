"""Two names that `hardening` imports from here."""

from tta_edit.augmenting.journal import Outcomes as Outcomes
from tta_edit.data.augment import within_limit as within_limit
