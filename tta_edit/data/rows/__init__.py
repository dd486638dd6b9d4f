"""The shapes that a row comes in: its columns, its cells, its answers and their offsets."""
