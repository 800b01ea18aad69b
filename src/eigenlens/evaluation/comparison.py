"""The papers' experiment: project, then name each test row by its nearest training row."""

import os
import platform
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens.errors import DataError
from eigenlens.evaluation import tables
from eigenlens.evaluation.methods import TEXTBOOK_VARIANCE, ComparedMethod, compared_methods
from eigenlens.evaluation.protocol import Protocol, Split
from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.evaluation.samples import gather, row_identities
from eigenlens.features.describe import Runner
from eigenlens.numerics.arrays import UNLABELLED, Array, unit_rows
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.parameters import check_choice
from eigenlens.recognition.classifier import BlendedLDA

_CURVE = (*range(1, 11), *range(12, 21, 2), 25, 30, 35, 40, 50, 60, 80, 100, 150, 200, 300, 500)


class Comparison(Results):
    """The results, with the ways to write them out."""

    def to_csv(self) -> str:
        return tables.as_csv(self)

    def to_latex(self) -> str:
        return tables.as_latex(self)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that opens offline."""
        from eigenlens.evaluation.report import write_report

        write_report(self, path)


def compare(
    data: Any,
    y: Any = None,
    *,
    methods: Any = None,
    features: Any = "dinov2",
    groups: Any = None,
    per_class: int | None = None,
    fraction: float | None = None,
    splits: Any = None,
    n_splits: int | None = None,
    test: Any = None,
    unlabelled: Any = None,
    unlabelled_fraction: float = 0.0,
    seed: int = 0,
    unit_length: bool = False,
    metric: str | None = None,
    textbook: bool = False,
    runner: Runner | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Compare methods on the same splits, beside the baseline with no projection.

    Each method sets its own dimension and shrinkage from the training rows, or is given them.
    Nothing that is reported was chosen on test rows.

    Parameters
    ----------
    data, y
        A matrix or photos with their labels; or alone, the path of label folders, a CSV,
        a ``.mat`` or an ``.npz`` file.
    methods
        Names such as "lda", "auto", "isomap" or "isft:n_components=30", estimators, or a dict of
        titles to either. By default all fifteen of ours; "all" adds Isomap and LLE.
    features
        For photos, as in ``Recognizer``.
    groups
        Rows with the same value stay on one side of every random split, as duplicates do.
    per_class, fraction, splits
        One way to pick training rows: so many a class, a share of each (by default half), or
        given lists of row numbers.
    n_splits
        By default 10 random splits, or all the given ones.
    test
        A fixed test set, as a path or a pair (data, y), in place of the remaining rows.
    unlabelled, unlabelled_fraction
        Rows for SDA: extra ones, and a share of the remaining rows, which no method is then
        tested on. With ``test``, it gets all the remaining rows.
    unit_length
        Scale every row to length one first.
    metric : "cosine" or "euclidean"
        By default cosine. In one dimension a cosine is only a sign, so distance decides.
    textbook
        PCA first, no shrinkage, and by default the Euclidean metric.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from eigenlens import compare
    >>> found = compare(*load_wine(return_X_y=True), methods=["pca", "lda"], per_class=20)
    >>> found.methods[0].name, len(found["lda"].errors)
    ('lda', 10)
    """
    metric = metric or ("euclidean" if textbook else "cosine")
    check_choice("metric", metric, ["cosine", "euclidean"])
    compared = compared_methods(methods, textbook)
    protocol = Protocol(per_class, fraction, splits, n_splits, unlabelled_fraction, seed)
    samples = gather(data, y, groups, features, runner)
    n_pool = len(samples.X)
    if splits is not None and samples.skipped:
        raise DataError("some photos were skipped, so the given splits no longer fit; fix those")
    if test is not None:
        test_data, test_y = test if isinstance(test, tuple) else (test, None)
        samples = samples.followed_by(gather(test_data, test_y, None, features, runner))
    if unlabelled is not None:
        samples = samples.followed_by(gather(unlabelled, None, None, features, runner, False))
    classes, labels = samples.numbered()
    if len(np.unique(labels[:n_pool])) < 2:
        raise DataError("a comparison needs at least two labels")
    made, notes = protocol.splits(
        labels, samples.groups, row_identities(samples.X), n_pool, test is not None
    )

    results = [MethodResult(each.name, each.title, each.reconstruction) for each in compared]
    for position, split in enumerate(made):
        X = samples.rows_for(split.train, labels)
        X = unit_rows(X) if unit_length else X
        pairs = zip(compared, results, strict=True)
        for done, (method, result) in enumerate(pairs, position * len(compared) + 1):
            if not result.failure:
                try:
                    _run(method, result, X, labels, split, metric)
                except Exception as error:  # one method's failure must not lose the others
                    result.failure = " ".join(str(error).split()) or type(error).__name__
            if progress:
                progress(done, len(compared) * len(made))
    results.sort(key=lambda result: np.inf if result.failure else result.error)

    rows = (
        f"photos, as {samples.X.shape[1]:,} {samples.features} numbers"
        if samples.features
        else f"rows of {samples.X.shape[1]:,} numbers"
    )
    notes.insert(
        0, f"{n_pool:,} {rows}{' at unit length' * unit_length}, in {len(classes):,} classes."
    )
    notes.append(f"Nearest neighbour by {metric} distance; no setting was chosen on test rows.")
    if textbook:
        notes.append(
            f"Textbook preset: no shrinkage, and PCA first, to {TEXTBOOK_VARIANCE:.0%} of the "
            "variance or n - c directions if that is less."
        )
    if takers := [method.title for method in compared if method.semi_supervised]:
        spare = len(made[0].unlabelled)
        notes.append(
            f"{' and '.join(takers)} had {spare:,} unlabelled rows, none of them test rows."
        )
    stated = {
        "data": Path(os.path.abspath(data)).name if isinstance(data, str | os.PathLike) else None,
        "features": samples.features,
        "rows": n_pool,
        "classes": len(classes),
        "training_rows": [len(split.train) for split in made],
        "test_rows": [len(split.test) for split in made],
        "seed": seed,
        "unit_length": unit_length,
        "metric": metric,
        "textbook": textbook,
        "summary": notes,
        "versions": {
            name: version(name) for name in ("eigenlens", "numpy", "scipy", "scikit-learn")
        }
        | {"python": platform.python_version()},
    }
    return Comparison(results, stated, classes, labels, made, samples.photos)


def _run(
    method: ComparedMethod, result: MethodResult, X: Array, y: Array, split: Split, metric: str
) -> None:
    train, test, seconds = X[split.train], X[split.test], 0.0
    if method.estimator is not None:
        spare = split.unlabelled if method.semi_supervised else split.unlabelled[:0]
        labels = np.append(y[split.train], np.full(len(spare), UNLABELLED))
        started = time.perf_counter()
        fitted = method.fit(np.vstack([train, X[spare]]), labels)
        seconds = time.perf_counter() - started
        train, test = np.asarray(fitted.transform(train)), np.asarray(fitted.transform(test))
        if not (train.size and np.isfinite(train).all() and np.isfinite(test).all()):
            raise DataError("its output is empty or not finite")

    with_means = isinstance(method.estimator, BlendedLDA) and metric == "cosine"

    def neighbours(k: int) -> Array:
        search = NearestNeighbour(train[:, :k], y[split.train], metric, with_means and k > 1)
        return split.train[search.nearest_rows(test[:, :k])]

    def error(nearest: Array) -> float:
        return float(np.mean(y[nearest] != y[split.test]))

    width = train.shape[1]
    result.nearest.append(neighbours(width))
    result.errors.append(error(result.nearest[-1]))
    result.fit_times.append(seconds)
    result.dimensions.append(width)
    fewer = [k for k in _CURVE if k < width and method.estimator is not None]
    result.curves.append({k: error(neighbours(k)) for k in fewer} | {width: result.errors[-1]})
    if result.view is None and method.estimator is not None:
        result.view = test[:, :2].copy()
