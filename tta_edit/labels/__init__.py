"""Questions and their answers, and what an edit could do to them."""
