"""Inserts: a true clause or phrase, in one of four forms."""

from tta_edit.kinds.insert.kind import Insert

__all__ = ["Insert"]
