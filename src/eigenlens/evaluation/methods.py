"""The methods of a comparison: ours, scikit-learn's Isomap and LLE, or a user's own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from eigenlens.numerics.arrays import Array
from eigenlens.recognition.classifier import BlendedLDA, named_method
from eigenlens.subspace.catalogue import (
    AUTO,
    METHODS,
    NO_PROJECTION,
    build_method,
    configured,
    describe_method,
    parse_method,
    table_row,
)
from eigenlens.subspace.mds import MDS
from eigenlens.subspace.pca import PCA

TEXTBOOK_VARIANCE = 0.98
_MANIFOLDS = {"isomap": "Isomap", "lle": "LLE"}


@dataclass(frozen=True)
class ComparedMethod:
    name: str
    title: str
    estimator: Any = None
    textbook: bool = False
    sized_by_data: bool = False

    @property
    def reconstruction(self) -> bool:
        row = table_row(self.estimator)
        return row is not None and row.reconstruction

    @property
    def semi_supervised(self) -> bool:
        return getattr(getattr(self.estimator, "method", self.estimator), "labels", "") == "some"

    def fit(self, X: Array, y: Array) -> Any:
        estimator, n_classes = clone(self.estimator), len(np.unique(y[y >= 0]))
        if self.sized_by_data:
            estimator.n_components = min(max(2, n_classes - 1), X.shape[1], len(X) - 2)
            estimator.n_neighbors = min(estimator.n_neighbors, len(X) - 1)
        if not self.textbook or isinstance(estimator, PCA | MDS):
            return estimator.fit(X, y)
        # Past n - c directions, the within-class scatter is singular.
        most = max(1, int((y >= 0).sum()) - n_classes)
        first = PCA(TEXTBOOK_VARIANCE).fit(X)
        if first.n_components_ > most:
            first = PCA(most).fit(X)
        return make_pipeline(first, estimator.fit(first.transform(X), y))


def compared_methods(methods: Any, textbook: bool) -> list[ComparedMethod]:
    """The baseline, then each method asked for: by name, as an estimator, or {name: estimator}."""
    if isinstance(methods, str):
        methods = [name for name in methods.split(",") if name.strip()]
    pairs: Iterable[tuple[str | None, Any]]
    if isinstance(methods, Mapping):
        pairs = methods.items()
    else:
        asked = list(METHODS if methods is None else methods)
        if "all" in asked:
            asked = [*METHODS, *_MANIFOLDS, *(each for each in asked if each != "all")]
        pairs = [(None, method) for method in asked]
    found = {NO_PROJECTION: ComparedMethod(NO_PROJECTION, "No projection")}
    for name, method in pairs:
        compared = _compared(name, method, textbook)
        found.setdefault(compared.name, compared)
    return list(found.values())


def _compared(given_name: str | None, method: Any, textbook: bool) -> ComparedMethod:
    sized_by_data = False
    if not isinstance(method, str):
        estimator, described = method, describe_method(method)
        key, parameters = described or (type(method).__name__, method.get_params(deep=False))
        defaults = (describe_method(build_method(key)) or ("", {}))[1] if described else None
        if defaults is None:
            return ComparedMethod(
                given_name or repr(method), given_name or repr(method), method, textbook
            )
        parameters = {k: v for k, v in parameters.items() if v != defaults[k]}
    else:
        key, parameters = parse_method(method)
    if key in _MANIFOLDS:
        from sklearn.manifold import Isomap, LocallyLinearEmbedding

        kind = Isomap if key == "isomap" else LocallyLinearEmbedding
        # The dense solver needs no seed, so the result repeats.
        estimator = configured(kind(n_neighbors=10, eigen_solver="dense"), key, parameters)
        title, sized_by_data = _MANIFOLDS[key], "n_components" not in parameters
    elif key == AUTO:
        estimator, title = named_method(key, parameters), BlendedLDA.__name__
    else:
        estimator = build_method(key, parameters)
        row = table_row(estimator)
        title = ("Kernel " if key not in METHODS else "") + (row.class_name if row else "")
        if textbook and row and row.denominator:
            estimator = build_method(key, {"shrinkage": 0} | parameters)
    settings = [f"{k}={v}" for k, v in parameters.items()]
    title += f" ({', '.join(settings)})" if settings else ""
    name = ":".join([key, *settings])
    return ComparedMethod(
        given_name or name, given_name or title, estimator, textbook, sized_by_data
    )
