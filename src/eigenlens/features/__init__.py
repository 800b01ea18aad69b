"""Descriptors of photos, and the one loop that computes them."""
