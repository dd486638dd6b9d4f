"""Remaking what the judge knows: the synonym table, the labels, and the fitted heads."""
