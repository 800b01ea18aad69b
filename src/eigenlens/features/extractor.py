"""What a descriptor must provide.

Extractors are plain objects, apart from the scikit-learn transformers that wrap them, so
that naming a photo need not wait for scikit-learn to load.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.sources.photo import NO_CAPTURE_SLOT


class Priors(NamedTuple):
    """What a model assumes of a descriptor until its own photos show better."""

    stranger_level: float = 0.4  # a familiarity that unrelated photos seldom reach
    lone_level: float = 0.6  # the same, for a model of one building
    temperature: float = 0.08  # turns scores into a confidence


@dataclass(frozen=True, eq=False)
class Description:
    """All that is taken from one photo. Each field is a column of the store."""

    descriptor: Array  # float32 (length,)
    parts: Array = field(default_factory=lambda: np.empty((0, 0), np.float16))  # (parts, length)
    digest: str = ""
    capture_slot: int = NO_CAPTURE_SLOT


@dataclass
class Extractor(ABC):
    """Describes one picture by ``length`` numbers, and each of its ``n_parts`` by as many."""

    name: str
    version: int
    n_parts: ClassVar[int] = 0
    priors: ClassVar[Priors]

    @property
    @abstractmethod
    def length(self) -> int: ...

    @abstractmethod
    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        """The size to which a photo is scaled."""

    @abstractmethod
    def __call__(self, pixels: Array) -> Description:
        """Describe uint8 RGB pixels of that size."""

    def row_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array in its descriptions."""
        parts = (self.n_parts, self.length) if self.n_parts else (0, 0)
        return {"descriptor": (self.length,), "parts": parts}

    def settings(self) -> dict[str, Any]:
        """All that decides the numbers."""
        return {"name": self.name, "version": self.version}

    def prepare(self) -> None:  # noqa: B027
        """Load whatever is needed, so that a failure shows before the work starts."""
