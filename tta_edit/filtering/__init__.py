"""Dropping the copies that a review found bad."""
