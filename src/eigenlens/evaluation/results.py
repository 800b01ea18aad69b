"""What a comparison found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlens.evaluation.protocol import Split
from eigenlens.evaluation.significance import LEVEL, corrected_t_test, mcnemar_test
from eigenlens.numerics.arrays import Array
from eigenlens.subspace.catalogue import NO_PROJECTION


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
    p_value: float | None = None  # against the method with the lowest error
    standing: str = ""  # "best", "tied" (not significantly worse) or "worse"
    curves: list[dict[int, float]] = field(default_factory=list, repr=False)
    nearest: list[Array] = field(default_factory=list, repr=False)  # a training row a test row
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
        least, most = min(self.dimensions), max(self.dimensions)
        return f"{least}" + f" to {most}" * (most > least)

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
            "p_value": self.p_value,
            "standing": self.standing,
            "fit_seconds": self.fit_seconds,
            "error_by_dimension": self.error_by_dimension,
        }


@dataclass
class Results:
    """``results["lda"]`` is one method's result, and ``methods`` ranks them all."""

    methods: list[MethodResult]
    protocol: dict[str, Any]
    classes: list[str] = field(repr=False)
    y: Array = field(repr=False)
    splits: list[Split] = field(repr=False)
    photos: list[Any] | None = field(repr=False)

    def __post_init__(self) -> None:
        # Rounded, so that the order in which errors were summed breaks no tie.
        self.methods.sort(key=lambda result: np.inf if result.failure else round(result.error, 12))
        for result in self.finished:
            result.p_value = self._p_value(result, self.methods[0])
            result.standing = "tied" if result.p_value >= LEVEL else "worse"
            if result.error - self.methods[0].error < 1e-12:
                result.p_value, result.standing = 1.0, "best"

    def _p_value(self, first: MethodResult, second: MethodResult) -> float:
        if len(self.splits) == 1:
            truth = self.y[self.splits[0].test]
            return mcnemar_test(*(self.y[each.nearest[0]] != truth for each in (first, second)))
        sizes = np.mean([(len(split.test), len(split.train)) for split in self.splits], axis=0)
        return corrected_t_test(np.subtract(first.errors, second.errors), *sizes)

    @property
    def best(self) -> list[MethodResult]:
        """Those that share the lowest error."""
        return [result for result in self.finished if result.standing == "best"]

    @property
    def leaders(self) -> list[MethodResult]:
        """The best, and those that are not significantly worse."""
        return [result for result in self.finished if result.standing != "worse"]

    @property
    def beats_baseline(self) -> list[MethodResult]:
        baseline = self[NO_PROJECTION].error
        return [result for result in self.finished if result.error < baseline - 1e-12]

    def __getitem__(self, name: str) -> MethodResult:
        return {result.name: result for result in self.methods}[name]

    @property
    def finished(self) -> list[MethodResult]:
        return [result for result in self.methods if not result.failure]

    def outcomes(self, name: str | None = None) -> tuple[Array, Array]:
        """Every test row of every split, and the training row that a method found nearest."""
        result = self.methods[0] if name is None else self[name]
        return np.concatenate([split.test for split in self.splits]), np.concatenate(result.nearest)

    def as_dict(self) -> dict[str, Any]:
        return {"protocol": self.protocol, "methods": [r.as_dict() for r in self.methods]}
