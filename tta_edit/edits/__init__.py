"""Edits as data: proposing, choosing and applying them. No model is loaded from here."""
