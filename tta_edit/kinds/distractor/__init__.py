"""Distractors: invented statements, with a file for each form."""
