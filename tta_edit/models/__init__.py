"""The readers: the QA models that are fooled, scored and trained."""
