"""What the supervised methods on l1 codes share."""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.span import Span
from eigenlens.parameters import check_number
from eigenlens.subspace.base import RatioMethod
from eigenlens.subspace.conventions import with_constructor
from eigenlens.subspace.sparse.lasso import MAX_DICTIONARY, classmate_l1_codes


def check_penalty(penalty: float) -> float:
    return check_number("penalty", penalty, 0, 1, strict=True)


@with_constructor
class ClassmateCoded(RatioMethod):
    labels = "yes"
    penalty: float = 0.05
    weight: float = 1.0

    def _fit(self, rows: Array, labels: Array, groups: Array) -> Self:
        if (largest := np.bincount(labels).max()) > MAX_DICTIONARY:
            raise DataError(
                f"l1 codes take at most {MAX_DICTIONARY:,} rows a class, and one has {largest:,}; "
                "fit on a sample, or use LDA or ISFT"
            )
        return super()._fit(rows, labels, groups)

    def _codes(self, span: Span, y: Array, positive: bool = False) -> csr_array:
        return classmate_l1_codes(span.points, y, check_penalty(self.penalty), positive)

    @property
    def _weight(self) -> float:
        return check_number("weight", self.weight)
