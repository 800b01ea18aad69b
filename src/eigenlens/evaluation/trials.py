"""One method on one split: tune inside the training rows, fit, project, and name the test rows."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import ParameterGrid

from eigenlens.errors import DataError
from eigenlens.evaluation.methods import ComparedMethod
from eigenlens.evaluation.protocol import Split, case_weights
from eigenlens.evaluation.results import MethodResult
from eigenlens.numerics.arrays import UNLABELLED, Array, spread_sample, unit_rows
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.sparse_rows import MOST_DENSE
from eigenlens.numerics.splits import deal_folds
from eigenlens.recognition.classifier import BlendedLDA
from eigenlens.subspace.base import Projector, RatioMethod
from eigenlens.subspace.catalogue import declared_labels

_CURVE = (*range(1, 11), *range(12, 21, 2), 25, 30, 35, 40, 50, 60, 80, 100, 150, 200, 300, 500)
_INNER_FOLDS = 5
_FEW_DIRECTIONS = 3


class Data(NamedTuple):
    X: Any
    y: Array
    groups: Array
    as_given: Callable[[Any], Any]  # rows in the user's own container
    metric: str
    balanced: bool

    def rows_for(self, estimator: Any, rows: Array) -> Any:
        """Our own methods never look at columns' names, and are quicker without."""
        return self.X[rows] if isinstance(estimator, Projector) else self.as_given(self.X[rows])


class _Projected(NamedTuple):
    train: Any
    test: Any
    y: Array  # of the training rows
    metric: str

    def nearest_rows(self, width: int) -> Array:
        if sparse.issparse(self.train):
            return pairwise_distances_argmin(self.test, self.train, metric=self.metric)
        search = NearestNeighbour(self.train[:, :width], self.y, self.metric)
        return search.nearest_rows(self.test[:, :width])

    def misses(self, truth: Array, wrong: Array) -> Array:
        """For a wrong row, how many times further its nearest classmate is than its nearest row."""
        ratios = np.ones(len(truth))
        if wrong.any() and not sparse.issparse(self.train):
            search = NearestNeighbour(self.train, self.y, self.metric)
            distances = (search.metric == "cosine") - search.class_scores(self.test[wrong])
            own = distances[truth[wrong, None] == search.classes]
            ratios[wrong] = own / np.maximum(distances.min(axis=1), 1e-12)
        return ratios


def run_trial(method: ComparedMethod, data: Data, split: Split, result: MethodResult) -> None:
    """Add one split to ``result``."""
    started = time.perf_counter()
    settings = _tuned(method, data, split) if method.grid else {}
    fitted = _fitted(method, settings, data, split)
    result.fit_times.append(0.0 if fitted is None else time.perf_counter() - started)
    rows = _project(fitted, data, split)
    width, truth = rows.train.shape[1], data.y[split.test]
    weights = case_weights(truth, balanced=True) if data.balanced else None

    def error(nearest: Array) -> float:
        return float(np.average(rows.y[nearest] != truth, weights=weights))

    nearest = rows.nearest_rows(width)
    result.nearest.append(split.train[nearest])
    result.misses.append(rows.misses(truth, rows.y[nearest] != truth))
    result.errors.append(error(nearest))
    result.dimensions.append(width)
    result.metrics.append(rows.metric if width > 1 else "euclidean")
    result.chosen.append(settings)
    if method_inside := _shrunk_part(fitted):
        result.shrinkages.append(method_inside.shrinkage_)
        result.rescaled.append(method_inside.units_ is not None)
    projects = fitted is not None and not sparse.issparse(rows.train)
    curve = {k: error(rows.nearest_rows(k)) for k in _CURVE if projects and k < width}
    result.curves.append(curve | {width: result.errors[-1]})
    if result.view is None and projects:
        result.view = rows.test[:, :2].copy()


def _shrunk_part(fitted: Any) -> RatioMethod | None:
    """The method with a shrinkage: itself, or one inside a kernel, a classifier or a pipeline."""
    if fitted is None or isinstance(fitted, RatioMethod):
        return fitted
    parts = [getattr(fitted, "method_", None), *dict(getattr(fitted, "steps", ())).values()]
    return next(filter(None, map(_shrunk_part, reversed(parts))), None)


def _fitted(method: ComparedMethod, settings: Mapping[str, Any], data: Data, split: Split) -> Any:
    if method.estimator is None:
        return None
    spare = split.unlabelled[: None if declared_labels(method.estimator) == "some" else 0]
    y = np.append(data.y[split.train], np.full(len(spare), UNLABELLED))
    rows = np.append(split.train, spare)
    return method.fit(data.rows_for(method.estimator, rows), y, data.groups[rows], settings)


def _project(fitted: Any, data: Data, split: Split) -> _Projected:
    metric, y, sides = data.metric, data.y[split.train], (split.train, split.test)
    if fitted is None:
        train, test = (data.X[rows] for rows in sides)
    else:
        train, test = (_checked(fitted.transform(data.rows_for(fitted, rows))) for rows in sides)
        if sparse.issparse(train) and (len(y) + len(split.test)) * train.shape[1] <= MOST_DENSE:
            train, test = train.toarray(), test.toarray()
    if metric == "auto":
        metric = (
            "cosine"
            if isinstance(fitted, BlendedLDA) or sparse.issparse(train)
            else _better_metric(train, y)
        )
    return _Projected(train, test, y, metric)


def _checked(rows: Any) -> Any:
    rows = rows.tocsr() if sparse.issparse(rows) else np.asarray(rows)
    rows = rows if rows.dtype.kind == "f" else rows.astype(float)
    if not (rows.shape[1] and np.isfinite(rows.data if sparse.issparse(rows) else rows).all()):
        raise DataError("its output is empty or not finite")
    return rows


def _better_metric(train: Array, y: Array) -> str:
    """By how often a training row's nearest other is no classmate.

    The cosine is better in many directions unless the rows show otherwise. In few, a class may
    lie round the origin, where angles mean nothing.
    """
    sample = spread_sample(np.argsort(y, kind="stable"), 500)
    rows, y = train[sample].astype(float), y[sample]
    by_angle, by_distance = (
        int((y[nearest(points, 1).indices[:, 0]] != y).sum()) for points in (unit_rows(rows), rows)
    )
    doubt = np.sqrt(by_angle + by_distance)
    if train.shape[1] <= _FEW_DIRECTIONS:
        return "cosine" if by_distance - by_angle > doubt else "euclidean"
    return "euclidean" if by_angle - by_distance > doubt else "cosine"


def _tuned(method: ComparedMethod, data: Data, split: Split) -> dict[str, Any]:
    """The settings with the fewest errors on inner folds; among equals, the first given."""
    train = split.train
    lots = np.random.default_rng(0).permutation(len(train))
    folds = deal_folds(data.y[train], data.groups[train], lots, _INNER_FOLDS)
    inner = [
        Split(train[folds != fold], train[folds == fold], split.unlabelled)
        for fold in np.unique(folds[folds >= 0])
    ]
    if not inner:
        raise DataError("tuning needs two independent training rows in a class; give one value")
    weights = case_weights(data.y[np.concatenate([each.test for each in inner])], data.balanced)

    def errors(settings: dict[str, Any]) -> float:
        wrong = []
        for each in inner:
            try:
                rows = _project(_fitted(method, settings, data, each), data, each)
            except ValueError:  # such as more directions than a fold has
                return np.inf
            guesses = rows.y[rows.nearest_rows(rows.train.shape[1])]
            wrong.append(guesses != data.y[each.test])
        return round(float(weights @ np.concatenate(wrong)), 12)

    return min(ParameterGrid(dict(method.grid)), key=errors)
