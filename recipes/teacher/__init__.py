"""Remaking what the gate knows: the synonym table, the labels, and the fitted heads."""
