"""English: parsing a text, word knowledge, and writing parts of a sentence out again."""
