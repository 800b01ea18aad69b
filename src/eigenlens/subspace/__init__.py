"""Subspace methods as scikit-learn transformers: one small class each, on one solver."""
