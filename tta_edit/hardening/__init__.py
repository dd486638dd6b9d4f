"""Hardening a reader: from its data to a trained model, a control and a verdict."""
