"""What a descriptor must provide.

Extractors are plain objects, apart from the scikit-learn transformers that wrap them, so
that naming a photo need not wait for scikit-learn to load.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eigenlens.imaging.box import WHOLE, Box
from eigenlens.imaging.fingerprint import FINGERPRINT_BYTES
from eigenlens.imaging.photo import NO_CAPTURE_SLOT
from eigenlens.numerics.arrays import Array

PATCH_SCALE = 127  # the length of a stored patch


class View(NamedTuple):
    """Which crop of a photo is described, at what resolution, and which way up."""

    box: Box | None = WHOLE  # None is the picture inside any letterboxing
    coarse: bool = False
    rotation: int = 0  # degrees clockwise, by which the crop is turned first
    windows: bool = False  # at a high resolution, with sliding windows as its parts


def _nothing(dtype: Any, dimensions: int) -> Any:
    return field(default_factory=lambda: np.empty((0,) * dimensions, dtype))


@dataclass(frozen=True, eq=False)
class Description:
    """All that is taken from one photo. All but the last four are columns of the store."""

    descriptor: Array  # float32 (length,)
    parts: Array = _nothing(np.float16, 2)  # (parts, length)
    patches: Array = _nothing(np.int8, 2)  # row by row, then zeros up to a fixed number
    attention: Array = _nothing(np.float16, 1)  # each patch's share
    grid: Array = _nothing(np.int64, 1)  # the rows and columns of patches
    digest: str = ""
    capture_slot: int = NO_CAPTURE_SLOT
    fingerprint: Array = field(default_factory=lambda: np.zeros(FINGERPRINT_BYTES, np.uint8))
    source_size: tuple[int, int] = 0, 0  # the whole photo's pixels, and its file's bytes
    frame: Sequence[float] = WHOLE  # the box that was described
    rotation: int = 0  # by which that box was turned
    blank: bool = False  # it shows nothing, so nothing may be learnt from it

    def identity(self) -> Description:
        """Only what tells this photo from others and from its copies, to spare memory."""
        kept = "digest", "fingerprint", "source_size"
        return Description(np.empty(0), **{name: getattr(self, name) for name in kept})


@dataclass
class Extractor:
    """A descriptor as the rest of eigenlens sees it, whether it is ours or a user's."""

    name: str
    version: int
    family: ClassVar[str] = "plain"  # descriptors of one family share a calibration
    can_be_saved: ClassVar[bool] = True
    training_view: ClassVar[View] = View()  # of a new model's photos

    def settings(self) -> dict[str, Any]:
        """All that decides the numbers."""
        return {"name": self.name, "version": self.version}

    def prepare(self) -> None:
        """Load whatever is needed, so that a failure shows before the work starts."""

    def photos_in(self, given: Any) -> Any:
        """A user's photos, in the form that ``sources`` takes."""
        return given


class ImageExtractor(Extractor, ABC):
    """Describes the decoded pixels of one picture by ``length`` numbers."""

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
        """The size for the coarse pass."""
        return self.fit_size(width, height)

    def windows_size(self, width: int, height: int) -> tuple[int, int]:
        """The size for ``describe_windows``."""
        raise NotImplementedError

    def describe_windows(self, pixels: Array) -> Description:
        """Its parts are the ``sliding_windows`` of its grid. Only for extractors with patches."""
        raise NotImplementedError

    def row_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array in its descriptions."""
        fields = vars(Description(np.empty(self.length)))
        return {name: value.shape for name, value in fields.items() if hasattr(value, "shape")}
