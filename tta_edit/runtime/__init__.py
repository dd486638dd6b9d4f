"""Devices, precisions and loading, for the adversary and the readers alike."""
