"""The learnt geometry in which descriptors are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.numerics.arrays import Array, blocks, unit_rows
from eigenlens.numerics.whitening import Whitening


@dataclass(frozen=True)
class Space:
    """Descriptors are compared by cosine after ``projection``, if there is one.

    ``bias`` is one more, constant coordinate. It makes the cosine depend on distance too;
    in one dimension it would be only a sign. With ``blend`` the score is the mean of that
    cosine and the one in the whitened space, which keeps what few directions would lose.
    With ``class_means`` a building's score also counts the cosine to the mean of its photos.
    ``preprocessing`` is a user's fitted transformer, which comes before all else.
    """

    projection: Callable[[Array], Array] | None
    whitening: Whitening
    bias: float = 0.0
    blend: bool = False
    class_means: bool = False
    preprocessing: Any = None

    def embed(self, X: Array) -> Array:
        """Unit rows, whose products are the scores."""
        return np.vstack([self._embed(self.prepared(X[block])) for block in blocks(*X.shape)])

    def embed_unprojected(self, X: Array) -> Array:
        """Unit rows, whose products are the mean of the plain and the whitened cosine."""
        X = self.prepared(X)
        return _joined(unit_rows(X), unit_rows(self.whitening(X)))

    def _embed(self, X: Array) -> Array:
        projected = X if self.projection is None else np.asarray(self.projection(X), X.dtype)
        rows = unit_rows(np.hstack([projected, np.full((len(X), 1), self.bias, X.dtype)]))
        return _joined(rows, unit_rows(self.whitening(X))) if self.blend else rows

    def prepared(self, X: Array) -> Array:
        if self.preprocessing is None:
            return X
        return np.asarray(self.preprocessing.transform(X), X.dtype)


def _joined(first: Array, second: Array) -> Array:
    rows = np.hstack([first, second])
    rows *= 0.5**0.5
    return rows


def preprocessed(fitted: Any, X: Array, parts: Array | None) -> tuple[Array, Array | None]:
    """Descriptors and any parts of theirs, through a user's fitted transformer."""
    rows = np.asarray(fitted.transform(X), X.dtype)
    if parts is None or not parts.size:
        return rows, None
    flat = fitted.transform(parts.reshape(-1, X.shape[1]).astype(X.dtype))
    return rows, np.asarray(flat, X.dtype).reshape(len(X), -1, rows.shape[1])
