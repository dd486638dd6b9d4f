"""Scoring readers on clean and mutated text."""
