"""Damping the directions along which classmates differ, and keeping all the others."""

from dataclasses import dataclass

from eigenlens.numerics.arrays import Array, product


@dataclass(frozen=True)
class Whitening:
    """x -> (I - F'F)(x - mean): shrunk Sw to the power -1/2, up to scale, with no d x d matrix.

    Unlike a projection it keeps what no training row shows, which is what marks a stranger.
    """

    mean: Array
    damping: Array  # F

    def __call__(self, X: Array) -> Array:
        return self.damped(X - self.mean)

    def damped(self, X: Array) -> Array:
        return X - product(product(X, self.damping.T), self.damping)
