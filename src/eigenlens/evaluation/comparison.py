"""The papers' experiment: project, then name each test row by its nearest training row."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from eigenlens.errors import DataError, ParameterError
from eigenlens.evaluation.methods import compared_methods
from eigenlens.evaluation.protocol import Protocol
from eigenlens.evaluation.report import tables
from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.evaluation.samples import gather
from eigenlens.evaluation.statement import stated_protocol
from eigenlens.evaluation.trials import Data, run_trial
from eigenlens.features.describe import Runner
from eigenlens.numerics.splits import row_identities
from eigenlens.parameters import check_choice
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
    runner: Runner | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Compare methods on the same splits, beside the baseline with no projection.

    Each method sets its own dimension and shrinkage from the training rows, or is given them.
    Nothing that is reported was chosen on test rows.

    Parameters
    ----------
    data, y
        A matrix, which may be sparse, or photos, with their labels; or alone, the path of label
        folders, a CSV, a ``.mat`` or an ``.npz`` file.
    methods
        Names such as "lda", "auto", "isft:n_components=30" or "module:Class", estimators, or a
        dict of titles to either. By default all of ours; "all" adds Isomap and LLE. Values to
        tune inside the training rows are listed as in "lda:shrinkage=0.1/0.5", or given as a
        pair such as (LDA(), {"shrinkage": [0.1, 0.5]}).
    features
        For photos, as in ``Recognizer``.
    groups
        Rows with the same value stay on one side of every random split, as duplicates do.
    per_class, fraction, splits
        One way to pick training rows: so many a class, a share of each (by default half), or
        given lists of row numbers, also as "FILE.npz:KEY".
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
    source = os.path.basename(splits) if isinstance(splits, str | os.PathLike) else ""
    splits = read_splits(os.fspath(splits)) if source else splits
    compared = compared_methods(methods, textbook)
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
    made, notes = protocol.splits(
        labels, samples.groups, row_identities(samples.X), n_pool, test is not None
    )

    results = [
        MethodResult(each.name, each.title, is_reconstruction(each.estimator)) for each in compared
    ]
    for position, split in enumerate(made):
        X = samples.rows_for(split.train, labels)
        rows = Data(normalize(X) if unit_length else X, labels, samples.groups)
        pairs = zip(compared, results, strict=True)
        for done, (method, result) in enumerate(pairs, position * len(compared) + 1):
            if not result.failure:
                try:
                    run_trial(method, rows, split, metric, result)
                except Exception as error:  # one method's failure must not lose the others
                    result.failure = " ".join(str(error).split()) or type(error).__name__
            if progress:
                progress(done, len(compared) * len(made))
    stated = stated_protocol(asked, samples, n_pool, compared, made, notes)
    return Comparison(results, stated, classes, labels, made, samples.photos)


@dataclass
class Table:
    """One comparison for each column, by the column's title."""

    columns: dict[str, Comparison]

    def as_dict(self) -> dict[str, Any]:
        return {
            "columns": [{"title": title} | each.as_dict() for title, each in self.columns.items()]
        }

    def to_csv(self) -> str:
        return tables.columns_as_csv(self.columns)

    def to_latex(self) -> str:
        return tables.columns_as_latex(self.columns)


def compare_table(
    data: Sequence[Any] | Mapping[str, Any],
    *,
    per_class: Sequence[int] = (),
    fraction: Sequence[float] = (),
    splits: Sequence[Sequence[str]] = (),
    **options: Any,
) -> Table:
    """``compare`` on each data set at each training size; ``options`` are passed on.

    Parameters
    ----------
    data
        Paths, or a dict of titles to paths or to (X, y) pairs.
    per_class, fraction
        The training sizes, for every data set.
    splits
        Instead, for each data set in turn, a list of given splits as "FILE.npz:KEY".

    Examples
    --------
    >>> from sklearn.datasets import load_iris, load_wine
    >>> from eigenlens import compare_table
    >>> sets = {"Iris": load_iris(return_X_y=True), "Wine": load_wine(return_X_y=True)}
    >>> list(compare_table(sets, per_class=[5, 20], methods="lda").columns)
    ['Iris, 5', 'Iris, 20', 'Wine, 5', 'Wine, 20']
    """
    named = list(data.items()) if isinstance(data, Mapping) else _titled(data)
    if sum(map(bool, (len(per_class), len(fraction), len(splits)))) > 1:
        raise ParameterError("give only one of: rows per class, a fraction, given splits")
    if splits and len(splits) != len(named):
        raise ParameterError("give splits once for each data set, in their order")
    columns = {}
    for place, (name, source) in enumerate(named):
        sizes = list(_sizes(per_class, fraction, splits[place] if splits else ()))
        for size, how in sizes or [("", {})]:
            rows, y = source if isinstance(source, tuple) else (source, None)
            columns[", ".join(filter(None, [name, size]))] = compare(rows, y, **how, **options)
    return Table(columns)


def _titled(paths: Sequence[Any]) -> list[tuple[str, Any]]:
    if not all(isinstance(path, str | os.PathLike) for path in paths) or isinstance(paths, str):
        raise ParameterError("data must be a list of paths, or a dict of titles to paths or (X, y)")
    stems = [Path(os.path.abspath(path)).stem for path in paths]
    titles = stems if len(set(stems)) == len(stems) else list(map(str, paths))
    return list(zip(titles, paths, strict=True))


def _sizes(
    per_class: Sequence[int], fraction: Sequence[float], splits: Sequence[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from ((str(count), {"per_class": count}) for count in per_class)
    yield from ((f"{100 * share:g}%", {"fraction": share}) for share in fraction)
    yield from ((Path(spec).name.rpartition(":")[2], {"splits": spec}) for spec in splits)
