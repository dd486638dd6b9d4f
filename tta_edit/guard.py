"""The label guard, bound to the registered kinds."""

from tta_edit.kinds.registry import GUARD
from tta_edit.labels.guard import Guarded as Guarded

guard, objection, bears_on = GUARD.apply, GUARD.objection, GUARD.bears_on
