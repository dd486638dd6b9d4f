"""AddSent: a sentence that looks like the answer to the question, but answers another one."""

from tta_edit.kinds.distractor.addsent.form import AddSent, addsent_edits

__all__ = ["AddSent", "addsent_edits"]
