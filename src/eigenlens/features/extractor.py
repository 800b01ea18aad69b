"""What a descriptor must provide.

Extractors are plain objects, apart from the scikit-learn transformers that wrap them, so
that naming a photo need not wait for scikit-learn to load.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.sources.framing import WHOLE, Box
from eigenlens.sources.photo import NO_CAPTURE_SLOT

PATCH_SCALE = 127  # the length of a stored patch


class Look(NamedTuple):
    """One way of looking at a photo. The default is the descriptor as it is defined."""

    box: Box | None = WHOLE  # None is the picture inside any bars
    coarse: bool = False


def _nothing(dtype: Any, dimensions: int) -> Any:
    return field(default_factory=lambda: np.empty((0,) * dimensions, dtype))


@dataclass(frozen=True, eq=False)
class Description:
    """All that is taken from one photo. All but the last two are columns of the store."""

    descriptor: Array  # float32 (length,)
    parts: Array = _nothing(np.float16, 2)  # (parts, length)
    patches: Array = _nothing(np.int8, 2)  # row by row, then zeros up to a fixed number
    attention: Array = _nothing(np.float16, 1)  # each patch's share
    grid: Array = _nothing(np.int64, 1)  # the rows and columns of patches
    digest: str = ""
    capture_slot: int = NO_CAPTURE_SLOT
    frame: Sequence[float] = WHOLE  # the box that was described
    blank: bool = False  # it shows nothing, so nothing may be learnt from it


@dataclass
class Extractor(ABC):
    """Describes one picture by ``length`` numbers."""

    name: str
    version: int
    family: ClassVar[str] = "plain"  # descriptors of one family share a calibration

    @property
    @abstractmethod
    def length(self) -> int: ...

    @abstractmethod
    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        """The size to which a photo is scaled."""

    @abstractmethod
    def __call__(self, pixels: Array) -> Description:
        """Describe uint8 RGB pixels of that size."""

    def coarse_size(self, width: int, height: int) -> tuple[int, int]:
        """The size for a first, quick look."""
        return self.fit_size(width, height)

    def row_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array in its descriptions."""
        fields = vars(Description(np.empty(self.length)))
        return {name: value.shape for name, value in fields.items() if hasattr(value, "shape")}

    def settings(self) -> dict[str, Any]:
        """All that decides the numbers."""
        return {"name": self.name, "version": self.version}

    def prepare(self) -> None:  # noqa: B027
        """Load whatever is needed, so that a failure shows before the work starts."""


def first_look(features: Any) -> Look:
    """How a new model's photos are described: inside their bars, where there are patches."""
    has_patches = isinstance(features, Extractor) and features.row_shapes()["patches"][0] > 0
    return Look(None if has_patches else WHOLE)
