"""Make reading-comprehension data harder while its answers stay right."""

from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError

__all__ = ["Edit", "InputError", "Mutation"]
