"""Which rows train, which are tested, and which are offered without their labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.splits import random_training_rows
from eigenlens.parameters import check_count, check_number
from eigenlens.text import counted

DEFAULT_SPLITS = 10


class Split(NamedTuple):
    train: Array
    test: Array
    unlabelled: Array


def case_weights(labels: Array, balanced: bool) -> Array:
    """Each test row's share in the error: all alike, or so that all classes weigh alike."""
    weights = 1 / np.bincount(labels)[labels] if balanced else np.ones(len(labels))
    return weights / weights.sum()


@dataclass(frozen=True)
class Protocol:
    per_class: int | None
    fraction: float | None
    given: Any  # lists of training rows, or (train, test) pairs
    n_splits: int | None
    unlabelled_fraction: float
    seed: int
    source: str = ""  # of the given splits: a file and key, or a splitter

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.per_class, self.fraction, self.given)) > 1:
            raise ParameterError("give only one of: rows per class, a fraction, given splits")
        for name in ("per_class", "n_splits"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        if self.fraction is not None:
            check_number("fraction", self.fraction, 0, 1, strict=True)
        check_number("unlabelled_fraction", self.unlabelled_fraction, 0, 0.95)
        check_count("seed", self.seed, 0)

    def splits(
        self, y: Array, groups: Array, copies: Array, n_pool: int, has_test: bool
    ) -> tuple[list[Split], list[str]]:
        """The splits, and sentences that say how they were made.

        The first ``n_pool`` rows are the data; a given test set and unlabelled rows follow.
        """
        pool, extra = np.arange(n_pool), np.arange(n_pool, len(y))
        random = np.random.default_rng(self.seed)
        trainings, how = self._training_rows(y[pool], groups[pool], has_test, random)
        notes = []
        fixed_test, offered = extra[y[extra] >= 0], extra[y[extra] < 0]
        if (leaked := np.isin(copies[fixed_test], copies[pool])).any():
            notes.append(
                f"Left out {counted(int(leaked.sum()), 'test row')} also found in the data."
            )
        splits, untaught = [], 0
        for train, given_test in trainings:
            rest = np.setdiff1d(pool, train) if given_test is None else given_test
            if self.given is None and not has_test:  # a group too large to train on whole
                rest = rest[~np.isin(groups[rest], groups[train])]
            test, spare = fixed_test[~leaked], rest
            if not has_test:
                rest_groups = random.permutation(np.unique(groups[rest]))
                moved = rest_groups[: round(self.unlabelled_fraction * len(rest_groups))]
                test, spare = (
                    rest[~np.isin(groups[rest], moved)],
                    rest[np.isin(groups[rest], moved)],
                )
            taught = np.isin(y[test], y[train])
            test, untaught = test[taught], max(untaught, int((~taught).sum()))
            if not len(test):
                raise DataError(
                    "no rows are left to test; train on fewer, or add photos that are not "
                    "near-copies or of one group"
                )
            spare = np.append(spare, offered)
            splits.append(Split(train, test, spare[~np.isin(copies[spare], copies[test])]))
        withheld = max(n_pool - len(s.train) - len(s.test) for s in splits)
        tested = (
            f"the rest less up to {counted(withheld, 'withheld row')}" if withheld else "the rest"
        )
        if has_test or any(test is not None for _, test in trainings):
            tested = "a given set" if has_test else "the rows that they name"
        notes.insert(0, f"{how}, tested on {tested}.")
        untested = max(len(np.setdiff1d(y[s.train], y[s.test])) for s in splits)
        if untested and not has_test:
            notes.append(f"Up to {untested} of the classes had no test row in a split.")
        if untaught:
            notes.append(
                f"Left out {'up to ' * (len(splits) > 1)}{counted(untaught, 'test row')} of labels "
                "that were not trained on."
            )
        if straddling := int(max(np.isin(groups[s.test], groups[s.train]).sum() for s in splits)):
            notes.append(
                f"The splits are used as given, though up to {counted(straddling, 'test row')} "
                "in each have a copy or a group among the training rows."
            )
        return splits, notes

    def _training_rows(
        self, y: Array, groups: Array, has_test: bool, random: np.random.Generator
    ) -> tuple[list[tuple[Array, Array | None]], str]:
        """With each split's test rows, where those are given too."""
        if self.given is not None:
            every = self.given if isinstance(self.given, Iterable) else [self.given]
            given = [_given_split(each, len(y)) for each in islice(every, self.n_splits)]
            if not given:
                raise DataError("the given splits are empty")
            if has_test and any(test is not None for _, test in given):
                raise ParameterError("the splits name their test rows, so give no test set")
            how = counted(len(given), "given split") + f" from {self.source}" * bool(self.source)
            return given, how
        if has_test and self.per_class is None and self.fraction is None:
            return [(np.arange(len(y)), None)], "Trained once on all the data"
        sizes = np.bincount(y)
        if self.per_class is not None:
            if self.per_class > sizes.max() - (not has_test):
                raise DataError(
                    f"{self.per_class} training rows a class is too many: the largest class "
                    f"has {sizes.max()}"
                )
            wanted, share = np.full(len(sizes), self.per_class), f"{self.per_class} rows"
        else:
            fraction = self.fraction or 0.5
            wanted, share = np.round(fraction * sizes).astype(int), f"{100 * fraction:g}%"
        wanted = np.maximum(1, np.minimum(wanted, sizes - (not has_test)))
        count = self.n_splits or DEFAULT_SPLITS
        drawn = [random_training_rows(y, groups, wanted, random) for _ in range(count)]
        taken = np.array([np.bincount(y[rows], minlength=len(sizes)) for rows in drawn])
        short = taken < (wanted if self.per_class is None else self.per_class)
        share = f"{'up to ' * bool(short.any())}{share} of each class"
        if short.any():
            share += f" ({short.any(axis=0).sum()} had fewer, down to {taken[short].min()})"
        how = f"{counted(count, 'random split')} (seed {self.seed}), trained on {share}"
        how += ", with groups and duplicates kept on one side"
        return [(rows, None) for rows in drawn], how


def _given_split(split: Any, n_rows: int) -> tuple[Array, Array | None]:
    parts = list(split) if isinstance(split, Iterable) else []
    if not (len(parts) == 2 and all(isinstance(part, Iterable) for part in parts)):
        return _row_numbers(parts, n_rows), None
    train, test = (_row_numbers(part, n_rows) for part in parts)
    if len(both := np.intersect1d(train, test)):
        raise DataError(f"a split has row {both[0]} among both its training and its test rows")
    return train, test


def _row_numbers(given: Iterable[Any], n_rows: int) -> Array:
    rows = np.asarray(list(given))
    numeric = rows.ndim == 1 and rows.size > 0 and rows.dtype.kind in "iuf"
    if not (numeric and np.isin(rows, np.arange(n_rows)).all()):
        raise DataError(
            f"a split must list training rows by number, from 0 to {n_rows - 1}, or be a "
            "(train, test) pair of such lists; splits may also be a scikit-learn splitter"
        )
    return rows.astype(int)
