"""From questions to their mutated copies: in memory, or as a job on a file."""
