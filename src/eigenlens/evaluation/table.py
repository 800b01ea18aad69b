"""A paper's table: one comparison for each data set, training size and number of dimensions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import Any

from eigenlens.errors import ParameterError
from eigenlens.evaluation.comparison import Comparison, compare
from eigenlens.evaluation.report import tables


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
    splits: Any = (),
    dimensions: Sequence[int] = (),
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
        Instead, for each data set in turn, a list of given splits as "FILE.npz:KEY". Or, for
        all alike, a scikit-learn splitter or (train, test) pairs.
    dimensions
        Fixed numbers of dimensions, a column each.

    Examples
    --------
    >>> from sklearn.datasets import load_iris, load_wine
    >>> from eigenlens import compare_table
    >>> sets = {"Iris": load_iris(return_X_y=True), "Wine": load_wine(return_X_y=True)}
    >>> list(compare_table(sets, per_class=[5, 20], methods="lda").columns)
    ['Iris, 5', 'Iris, 20', 'Wine, 5', 'Wine, 20']
    """
    named = list(data.items()) if isinstance(data, Mapping) else _titled(data)
    is_splitter = hasattr(splits, "split") and not isinstance(splits, str)
    splits = splits if is_splitter else list(splits)
    if is_splitter or not all(isinstance(spec, str | os.PathLike) for spec in chain(*splits)):
        options["splits"], splits = splits, ()
    if sum(map(bool, (len(per_class), len(fraction), len(splits)))) > 1:
        raise ParameterError("give only one of: rows per class, a fraction, given splits")
    if splits and len(splits) != len(named):
        raise ParameterError("give splits once for each data set, in their order")
    widths: list[int | None] = [*dimensions] or [None]
    columns = {}
    for place, (name, source) in enumerate(named):
        rows, y = source if isinstance(source, tuple) else (source, None)
        sizes = list(_sizes(per_class, fraction, splits[place] if splits else ())) or [("", {})]
        for (size, how), width in product(sizes, widths):
            title = ", ".join(filter(None, [name, size, width and f"{width}-D"]))
            if title in columns:
                raise ParameterError(f"two columns would be headed {title!r}; give each only once")
            columns[title] = compare(rows, y, dimensions=width, **how, **options)
    return Table(columns)


def _titled(paths: Sequence[Any]) -> list[tuple[str, Any]]:
    if not all(isinstance(path, str | os.PathLike) for path in paths) or isinstance(paths, str):
        raise ParameterError("data must be a list of paths, or a dict of titles to paths or (X, y)")
    titles = _distinct([Path(os.path.abspath(path)).stem for path in paths], paths)
    return list(zip(titles, paths, strict=True))


def _sizes(
    per_class: Sequence[int], fraction: Sequence[float], splits: Sequence[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from ((str(count), {"per_class": count}) for count in per_class)
    yield from ((f"{100 * share:g}%", {"fraction": share}) for share in fraction)
    names = [Path(spec).name for spec in splits]
    titles = _distinct([name.rpartition(":")[2] for name in names], _distinct(names, splits))
    yield from ((title, {"splits": spec}) for title, spec in zip(titles, splits, strict=True))


def _distinct(short: list[str], full: Sequence[Any]) -> list[str]:
    return short if len(set(short)) == len(short) else list(map(str, full))
