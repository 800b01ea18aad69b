"""What a comparison found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlens.evaluation.protocol import Split
from eigenlens.numerics.arrays import Array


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
