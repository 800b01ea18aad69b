"""Naming piles of photos by hand, and keeping a model in step with that."""
