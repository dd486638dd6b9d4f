"""The network that scores candidate edits, choosing by its scores, and storing it."""
