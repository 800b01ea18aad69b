"""Which rows train, which are tested, and which are offered without their labels."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Protocol:
    per_class: int | None
    fraction: float | None
    given: Any
    n_splits: int | None
    unlabelled_fraction: float
    seed: int
    source: str = ""  # the file and key of the given splits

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
        splits = []
        for train in trainings:
            rest = np.setdiff1d(pool, train)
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
            test = test[np.isin(y[test], y[train])]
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
        notes.insert(0, f"{how}, tested on {'a given set' if has_test else tested}.")
        untested = max(len(np.setdiff1d(y[s.train], y[s.test])) for s in splits)
        if untested and not has_test:
            notes.append(f"Up to {untested} of the classes had no test row in a split.")
        if strangers := int((~np.isin(y[fixed_test], y[pool])).sum()):
            notes.append(f"Left out {counted(strangers, 'test row')} of labels not in the data.")
        if straddling := int(max(np.isin(groups[s.test], groups[s.train]).sum() for s in splits)):
            notes.append(
                f"The splits are used as given, though up to {counted(straddling, 'test row')} "
                "in each have a copy or a group among the training rows."
            )
        return splits, notes

    def _training_rows(
        self, y: Array, groups: Array, has_test: bool, random: np.random.Generator
    ) -> tuple[list[Array], str]:
        if self.given is not None:
            given = [np.asarray(rows) for rows in self.given][: self.n_splits]
            if not given or not all(_are_row_numbers(rows, len(y)) for rows in given):
                raise DataError(
                    f"a split must list training rows by number, from 0 to {len(y) - 1}"
                )
            how = counted(len(given), "given split") + f" from {self.source}" * bool(self.source)
            return [rows.astype(int) for rows in given], how
        if has_test and self.per_class is None and self.fraction is None:
            return [np.arange(len(y))], "Trained once on all the data"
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
        return drawn, how + ", with groups and duplicates kept on one side"


def _are_row_numbers(rows: Array, n_rows: int) -> bool:
    numeric = rows.ndim == 1 and rows.size > 0 and rows.dtype.kind in "iuf"
    return numeric and bool(np.isin(rows, np.arange(n_rows)).all())
