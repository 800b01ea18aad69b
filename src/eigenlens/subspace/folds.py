"""Inner folds: which training rows are held out while a method chooses its settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenlens.numerics.arrays import Array, class_members, spread_sample
from eigenlens.numerics.sparse_rows import Rows
from eigenlens.numerics.splits import row_identities

_FOLDS = 5
# More rows than these cost time and no longer change the choice of shrinkage.
ENOUGH_ROWS = 1600
_ENOUGH_HELD_OUT = 300


@dataclass(frozen=True)
class InnerFolds:
    """Row numbers in an order that neither the rows' own, the labels' names nor a seed decides."""

    classes: list[Array]
    unlabelled: Array
    labels: Array
    groups: Array

    @classmethod
    def of(cls, X: Rows, lengths: Array, labels: Array, groups: Array) -> Self:
        """``lengths`` are the rows' squared lengths. A row that is given twice counts once."""
        order = np.argsort(lengths, kind="stable")
        order = order[~_repeats(X, order, lengths[order], labels[order])]
        classes = [order[members] for members in class_members(labels[order])]
        unlabelled = classes.pop(0) if labels.min() < 0 else order[:0]
        classes.sort(key=lambda members: lengths[members[0]])
        return cls(classes, unlabelled, labels, groups)

    def thinned(self, most: int) -> Self:
        """Of about ``most`` labelled rows: large classes are thinned, and of very many some go."""
        classes = self.classes
        if sum(map(len, classes)) > most:
            quota = max(most // len(classes), 2 * _FOLDS)
            classes = [spread_sample(members, quota) for members in classes]
            room = len(classes) * most // sum(map(len, classes))
            classes = [classes[i] for i in spread_sample(np.arange(len(classes)), max(2, room))]
        return type(self)(classes, spread_sample(self.unlabelled, most), self.labels, self.groups)

    @property
    def rows(self) -> Array:
        return np.sort(np.concatenate([*self.classes, self.unlabelled]))

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        """Kept and held-out rows. A group is never parted, and a held row has a kept classmate."""
        divisible = [rows for rows in self.classes if np.ptp(self.groups[rows])]
        dealt = self.groups[np.concatenate([self.unlabelled[:0], *divisible])]
        dealt = dealt[np.sort(np.unique(dealt, return_index=True)[1])]
        fold_of = np.full(self.groups.max() + 1, -1)
        fold_of[dealt] = np.arange(len(dealt)) % _FOLDS
        rows, n_held = np.concatenate([*self.classes, self.unlabelled]), 0
        for fold in range(min(_FOLDS, len(dealt))):
            inside = fold_of[self.groups[rows]] == fold
            kept, held = rows[~inside], rows[inside]
            known = np.setdiff1d(self.labels[kept], [-1])
            held = held[np.isin(self.labels[held], known)]
            if len(known) > 1 and len(held):
                yield kept, held
                if (n_held := n_held + len(held)) >= _ENOUGH_HELD_OUT:
                    return


def _repeats(X: Rows, order: Array, lengths: Array, labels: Array) -> Array:
    """Which of the rows in ``order`` are exact copies of an earlier classmate."""
    # Only rows of about the same length can be copies, so few need comparing.
    close = np.diff(lengths) <= 1e-9 * lengths[-1]
    repeats = np.append(close, False) | np.append(False, close)
    if len(suspects := np.flatnonzero(repeats)):
        keys = np.column_stack([row_identities(X[order[suspects]]), labels[suspects]])
        repeats[suspects[np.unique(keys, axis=0, return_index=True)[1]]] = False
    return repeats
