"""One self-contained HTML page about an augmented data set."""
