"""Scoring a model, comparing methods, and showing the results."""
