"""The papers' experiment: project, then name each test row by its nearest training row."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from eigenlens.errors import DataError
from eigenlens.evaluation.methods import compared_methods
from eigenlens.evaluation.protocol import Protocol
from eigenlens.evaluation.report import tables
from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.evaluation.samples import Samples, gather
from eigenlens.evaluation.statement import stated_protocol
from eigenlens.evaluation.trials import Data, run_trial
from eigenlens.features.describe import Runner
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.splits import row_identities
from eigenlens.parameters import check_choice, check_count
from eigenlens.sources.matrices import read_splits
from eigenlens.subspace.catalogue import is_reconstruction


class Comparison(Results):
    """The results, with the ways to write them out."""

    def to_csv(self) -> str:
        return tables.as_csv(self)

    def to_latex(self) -> str:
        return tables.as_latex(self)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that opens offline."""
        from eigenlens.evaluation.report.page import write_report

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
    balanced: bool = False,
    dimensions: int | None = None,
    runner: Runner | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Compare methods on the same splits, beside the baseline with no projection.

    Each method sets its own dimension and shrinkage from the training rows, or is given them.
    Nothing that is reported was chosen on test rows.

    Parameters
    ----------
    data, y
        A matrix, which may be sparse or a data frame, or photos, with their labels; or alone, the
        path of label folders, a CSV, a ``.mat`` or an ``.npz`` file.
    methods
        Names such as "lda", "auto", "isft:n_components=30" or "module:Class", estimators, or a
        dict of titles to either. By default all of ours; "all" adds Isomap and LLE. Values to
        tune inside the training rows are listed as in "lda:shrinkage=0.1/0.5", or given as a
        pair such as (LDA(), {"shrinkage": [0.1, 0.5]}).
    features
        For photos, as in ``Recognizer``.
    groups
        Rows with the same value stay on one side of every random split, as duplicates do, and
        of every inner fold.
    per_class, fraction, splits
        One way to pick training rows: so many a class, a share of each (by default half), or
        given splits. Those are a scikit-learn splitter, (train, test) pairs of row numbers, or
        lists of training rows, also as "FILE.npz:KEY".
    n_splits
        By default 10 random splits, or all the given ones.
    test
        A fixed test set, as a path or a pair (data, y), in place of the remaining rows.
    unlabelled, unlabelled_fraction
        Rows for SDA: extra ones, and a share of the remaining rows, which no method is then
        tested on. With ``test``, it gets all the remaining rows.
    unit_length
        Scale every row to length one first.
    metric : "auto", "cosine" or "euclidean"
        By default each method's training rows choose. In one dimension, distance decides.
    textbook
        Each method's ``textbook()`` form, and by default the Euclidean metric.
    balanced
        Report the mean of the classes' errors, so that a small class counts as much as a large.
    dimensions
        The ``n_components`` of every method whose name gives none, or as many as ours can have.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from eigenlens import compare
    >>> found = compare(*load_wine(return_X_y=True), methods=["pca", "lda"], per_class=20)
    >>> found.methods[0].name, len(found["lda"].errors)
    ('lda', 10)
    """
    metric = metric or ("euclidean" if textbook else "auto")
    check_choice("metric", metric, ["auto", "cosine", "euclidean"])
    asked = {"data": data, "test": test, "unlabelled": unlabelled, "groups": groups}
    asked |= {"per_class": per_class, "fraction": fraction, "splits": splits, "n_splits": n_splits}
    asked |= {"unlabelled_fraction": unlabelled_fraction, "seed": seed}
    asked |= {"unit_length": unit_length, "metric": metric, "textbook": textbook}
    asked |= {"balanced": balanced, "dimensions": dimensions}
    if dimensions is not None:
        check_count("dimensions", dimensions)
    source = os.path.basename(splits) if isinstance(splits, str | os.PathLike) else ""
    splits = read_splits(os.fspath(splits)) if source else splits
    compared = [method.at(dimensions) for method in compared_methods(methods, textbook)]
    protocol = Protocol(per_class, fraction, splits, n_splits, unlabelled_fraction, seed, source)
    samples = gather(data, y, groups, features, runner)
    n_pool = len(samples.labels)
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
    if hasattr(splits, "split"):
        pairs = _from_splitter(splits, samples, labels[:n_pool], groups)
        protocol = replace(protocol, given=pairs, source=" ".join(repr(splits).split()))
    made, notes = protocol.splits(
        labels, samples.groups, row_identities(samples.X), n_pool, test is not None
    )
    if balanced and any(len(np.unique(labels[split.test])) < 2 for split in made):
        raise DataError("a split tests only one class, so its error cannot be balanced")

    results = [
        MethodResult(each.name, each.title, is_reconstruction(each.estimator)) for each in compared
    ]
    for position, split in enumerate(made):
        X = samples.rows_for(split.train, labels)
        rows = Data(
            normalize(X) if unit_length else X,
            labels,
            samples.groups,
            samples.as_given,
            metric,
            balanced,
        )
        both = zip(compared, results, strict=True)
        for done, (method, result) in enumerate(both, position * len(compared) + 1):
            if not result.failure:
                try:
                    run_trial(method, rows, split, result)
                except Exception as error:  # one method's failure must not lose the others
                    result.failure = " ".join(str(error).split()) or type(error).__name__
            if progress:
                progress(done, len(compared) * len(made))
    stated = stated_protocol(asked, samples, n_pool, compared, made, notes)
    return Comparison(results, stated, classes, labels, samples.groups, made, samples.photos)


def _from_splitter(splitter: Any, samples: Samples, y: Array, groups: Any) -> Iterator[Any]:
    """Without the user's groups, one that wants groups gets those of the file or the photos."""
    found = samples.groups[: len(y)]
    routing = getattr(splitter, "get_metadata_routing", None)
    if groups is None and routing and routing().consumes("split", ["groups"]):
        groups = found if len(np.unique(found)) < len(found) else None
    yield from splitter.split(samples.as_given(samples.X[: len(y)]), y, groups)
