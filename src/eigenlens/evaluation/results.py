"""What a comparison found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlens.errors import DataError
from eigenlens.evaluation.protocol import Split, case_weights
from eigenlens.evaluation.significance import LEVEL, Cases, Outcome, against_the_first
from eigenlens.numerics.arrays import Array
from eigenlens.subspace.catalogue import NO_PROJECTION
from eigenlens.text import counted

_FEW_SPLITS = 5
_UNEVEN = 2  # the largest class over the smallest


@dataclass
class MethodResult:
    """One method's results, split by split. Errors are shares from 0 to 1."""

    name: str
    title: str
    reconstruction: bool
    failure: str | None = None
    errors: list[float] = field(default_factory=list)
    fit_times: list[float] = field(default_factory=list)
    dimensions: list[int] = field(default_factory=list)
    metrics: list[str] = field(default_factory=list)
    chosen: list[dict[str, Any]] = field(default_factory=list)  # the values of tuned parameters
    shrinkages: list[float] = field(default_factory=list)  # empty for a method that has none
    rescaled: list[bool] = field(default_factory=list)
    p_value: float | None = None  # against the lowest error, adjusted for the number of methods
    standing: str = ""  # "best", "tied" (not significantly worse) or "worse"
    curves: list[dict[int, float]] = field(default_factory=list, repr=False)
    nearest: list[Array] = field(default_factory=list, repr=False)  # a training row a test row
    misses: list[Array] = field(default_factory=list, repr=False)  # how far off each test row was
    view: Array | None = field(default=None, repr=False)  # the first split's test rows, in 2-D

    @property
    def error(self) -> float:
        return float(np.mean(self.errors))

    @property
    def spread(self) -> float:
        """The standard deviation over splits."""
        return float(np.std(self.errors, ddof=1)) if len(self.errors) > 1 else 0.0

    @property
    def fit_seconds(self) -> float:
        return float(np.mean(self.fit_times))

    @property
    def error_by_dimension(self) -> dict[int, float]:
        """The mean error with at most so many leading directions; splits may differ in width."""
        widest = self.curves[int(np.argmax(self.dimensions))]
        return {
            k: float(np.mean([c.get(k, e) for c, e in zip(self.curves, self.errors, strict=True)]))
            for k in widest
        }

    @property
    def dimensions_text(self) -> str:
        return _range(self.dimensions)

    @property
    def shrinkage_text(self) -> str:
        """With how often the columns were rescaled, if ever."""
        rescaled = f", rescaled in {sum(self.rescaled)} of {len(self.rescaled)}"
        return _range(self.shrinkages) + rescaled * any(self.rescaled)

    @property
    def marked_title(self) -> str:
        return self.title + ("†" if self.reconstruction else "")

    def as_dict(self) -> dict[str, Any]:
        head = {"method": self.name, "reconstruction": self.reconstruction, "failure": self.failure}
        if self.failure:
            return head
        return head | {
            "error": self.error,
            "spread": self.spread,
            "errors": self.errors,
            "dimensions": self.dimensions,
            "metrics": self.metrics,
            "chosen": self.chosen,
            "shrinkages": self.shrinkages,
            "rescaled": self.rescaled,
            "p_value": self.p_value,
            "standing": self.standing,
            "fit_seconds": self.fit_seconds,
            "error_by_dimension": self.error_by_dimension,
        }


def _range(values: Sequence[float]) -> str:
    ends = sorted({min(values), max(values)}) if values else []
    return " to ".join(f"{end:.15g}" for end in ends)


@dataclass
class Results:
    """``results["lda"]`` is one method's result, and ``methods`` ranks them all."""

    methods: list[MethodResult]
    protocol: dict[str, Any]
    classes: list[str] = field(repr=False)
    y: Array = field(repr=False)
    groups: Array = field(repr=False)
    splits: list[Split] = field(repr=False)
    photos: list[Any] | None = field(repr=False)

    def __post_init__(self) -> None:
        # Rounded, so that the order in which errors were summed breaks no tie.
        self.methods.sort(key=lambda result: np.inf if result.failure else round(result.error, 12))
        if not self.finished:
            raise DataError(f"not even the baseline could be run: {self[NO_PROJECTION].failure}")
        balanced, truth = self.protocol["balanced"], self.y[self._tested]
        weights = [case_weights(self.y[split.test], balanced) for split in self.splits]
        cases = Cases(
            np.repeat(range(len(weights)), list(map(len, weights))),
            self.groups[self._tested],
            np.concatenate(weights) / len(weights),
        )
        nearest = (np.concatenate(result.nearest) for result in self.finished)
        outcomes = [Outcome(self.y[rows] != truth, rows) for rows in nearest]
        # Splits differ in size, so as many mistakes in all can give means a hair apart.
        mistakes = [case_weights(truth, balanced) @ outcome.wrong for outcome in outcomes]
        p_values = against_the_first(cases, outcomes)
        for result, share, p_value in zip(self.finished, mistakes, p_values, strict=True):
            result.p_value, result.standing = p_value, "tied" if p_value >= LEVEL else "worse"
            if min(result.error - self.methods[0].error, abs(share - mistakes[0])) < 1e-12:
                result.p_value, result.standing = 1.0, "best"

    @property
    def _tested(self) -> Array:
        return np.concatenate([split.test for split in self.splits])

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before trusting the ranking."""
        cautions = []
        if len(self.splits) < _FEW_SPLITS and len(self.finished) > 1:
            cautions.append(
                f"With only {counted(len(self.splits), 'split')}, the test can miss even large "
                "differences."
            )
        sizes = np.unique(self.y[self._tested], return_counts=True)[1]
        if sizes.max() >= _UNEVEN * sizes.min() and not self.protocol["balanced"]:
            guessing = 1 - sizes.max() / sizes.sum()
            unbeaten = ", which no method beats" * bool(guessing <= self.methods[0].error)
            cautions.append(
                f"The classes are uneven: always guessing the largest errs {guessing:.1%}"
                f"{unbeaten}. The option balanced weighs all classes alike."
            )
        return cautions

    @property
    def best(self) -> list[MethodResult]:
        """Those with the lowest error, or with as many mistakes."""
        return [result for result in self.finished if result.standing == "best"]

    @property
    def leaders(self) -> list[MethodResult]:
        """The best, and those that are not significantly worse."""
        return [result for result in self.finished if result.standing != "worse"]

    @property
    def beats_baseline(self) -> list[MethodResult]:
        baseline = self[NO_PROJECTION]
        if baseline.standing == "best":
            return []
        return [result for result in self.finished if result.error < baseline.error - 1e-12]

    def __getitem__(self, name: str) -> MethodResult:
        return {result.name: result for result in self.methods}[name]

    @property
    def finished(self) -> list[MethodResult]:
        return [result for result in self.methods if not result.failure]

    @property
    def failed(self) -> list[MethodResult]:
        return [result for result in self.methods if result.failure]

    def outcomes(self, name: str | None = None) -> tuple[Array, Array]:
        """Every test row of every split, and the training row that a method found nearest."""
        result = self.methods[0] if name is None else self[name]
        return self._tested, np.concatenate(result.nearest)

    def as_dict(self) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "methods": [r.as_dict() for r in self.methods],
            "cautions": self.cautions,
        }
