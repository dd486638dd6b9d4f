"""The fields of a row that point into its context: finding them, and moving them with the edits."""
