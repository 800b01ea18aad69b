"""One method on one split: tune inside the training rows, fit, project, and name the test rows."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import ParameterGrid

from eigenlens.errors import DataError
from eigenlens.evaluation.methods import ComparedMethod
from eigenlens.evaluation.protocol import Split
from eigenlens.evaluation.results import MethodResult
from eigenlens.numerics.arrays import UNLABELLED, Array, spread_sample, unit_rows
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.splits import deal_folds
from eigenlens.recognition.classifier import BlendedLDA
from eigenlens.subspace.catalogue import declared_labels

_CURVE = (*range(1, 11), *range(12, 21, 2), 25, 30, 35, 40, 50, 60, 80, 100, 150, 200, 300, 500)
_INNER_FOLDS = 5
_FEW_DIRECTIONS = 3


class Data(NamedTuple):
    X: Any
    y: Array
    groups: Array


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


def run_trial(
    method: ComparedMethod, data: Data, split: Split, metric: str, result: MethodResult
) -> None:
    """Add one split to ``result``."""
    started = time.perf_counter()
    settings = _tuned(method, data, split, metric) if method.grid else {}
    fitted = _fitted(method, settings, data, split)
    result.fit_times.append(0.0 if fitted is None else time.perf_counter() - started)
    rows = _project(fitted, data, split, metric)
    width, truth = rows.train.shape[1], data.y[split.test]
    result.nearest.append(split.train[rows.nearest_rows(width)])
    result.errors.append(float(np.mean(data.y[result.nearest[-1]] != truth)))
    result.dimensions.append(width)
    result.metrics.append(rows.metric if width > 1 else "euclidean")
    result.chosen.append(settings)
    projects = fitted is not None and not sparse.issparse(rows.train)
    curve = {
        k: np.mean(rows.y[rows.nearest_rows(k)] != truth) for k in _CURVE if projects and k < width
    }
    result.curves.append(
        {k: float(error) for k, error in curve.items()} | {width: result.errors[-1]}
    )
    if result.view is None and projects:
        result.view = rows.test[:, :2].copy()


def _fitted(method: ComparedMethod, settings: Mapping[str, Any], data: Data, split: Split) -> Any:
    if method.estimator is None:
        return None
    spare = split.unlabelled[: None if declared_labels(method.estimator) == "some" else 0]
    y = np.append(data.y[split.train], np.full(len(spare), UNLABELLED))
    return method.fit(data.X[np.append(split.train, spare)], y, settings)


def _project(fitted: Any, data: Data, split: Split, metric: str) -> _Projected:
    train, test, y = data.X[split.train], data.X[split.test], data.y[split.train]
    if fitted is not None:
        train, test = (_checked(fitted.transform(rows)) for rows in (train, test))
    if metric == "auto":
        metric = (
            "cosine"
            if isinstance(fitted, BlendedLDA) or sparse.issparse(train)
            else _better_metric(train, y)
        )
    return _Projected(train, test, y, metric)


def _checked(rows: Any) -> Any:
    rows = rows if sparse.issparse(rows) else np.asarray(rows)
    if not (rows.size and np.isfinite(rows.data if sparse.issparse(rows) else rows).all()):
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


def _tuned(method: ComparedMethod, data: Data, split: Split, metric: str) -> dict[str, Any]:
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

    def errors(settings: dict[str, Any]) -> float:
        wrong = 0
        for each in inner:
            try:
                rows = _project(_fitted(method, settings, data, each), data, each, metric)
            except ValueError:  # such as more directions than a fold has
                return np.inf
            guesses = rows.y[rows.nearest_rows(rows.train.shape[1])]
            wrong += int((guesses != data.y[each.test]).sum())
        return wrong

    return min(ParameterGrid(dict(method.grid)), key=errors)
