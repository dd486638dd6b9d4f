"""The adversary, the judge and the readers."""
