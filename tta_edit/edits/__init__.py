"""Edits as plain data: applying them, and following offsets through them."""
