"""Make reading-comprehension data harder while its answers stay right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError

if TYPE_CHECKING:
    from tta_edit.api.evaluating import evaluate as evaluate
    from tta_edit.api.training import finetune as finetune
    from tta_edit.api.training import harden as harden
    from tta_edit.api.training import train as train
    from tta_edit.kinds.base import Kind as Kind
    from tta_edit.kinds.distractor.form import Form as Form
    from tta_edit.kinds.distractor.kind import register_form as register_form
    from tta_edit.kinds.registry import register_kind as register_kind
    from tta_edit.mutator import Mutator as Mutator

__version__ = "0.2.0"

# These bring in torch and spaCy, so they load on first use.
_LAZY = {
    "Form": "tta_edit.kinds.distractor.form",
    "Kind": "tta_edit.kinds.base",
    "Mutator": "tta_edit.mutator",
    "register_form": "tta_edit.kinds.distractor.kind",
    "evaluate": "tta_edit.api.evaluating",
    "finetune": "tta_edit.api.training",
    "harden": "tta_edit.api.training",
    "register_kind": "tta_edit.kinds.registry",
    "train": "tta_edit.api.training",
}
__all__ = ["Budget", "Edit", "InputError", "Mutation", "__version__", *_LAZY]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'tta_edit' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return __all__
