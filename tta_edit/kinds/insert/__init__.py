"""Inserts: a true clause or phrase."""

from tta_edit.kinds.insert.kind import Insert

__all__ = ["Insert"]
