"""What a descriptor must provide, and how one is found by name.

Extractors are plain objects, apart from the scikit-learn transformers that wrap them, so
that naming a photo need not wait for scikit-learn to load.
"""

from abc import ABC, abstractmethod
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_choice

_EXTRACTORS = {"dinov2": "DinoV2Extractor", "gist": "GistExtractor", "pixels": "PixelsExtractor"}


class Priors(NamedTuple):
    """What a model assumes of a descriptor until its own photos show better."""

    stranger_level: float = 0.4  # a familiarity that unrelated photos seldom reach
    lone_level: float = 0.6  # the same, for a model of one building
    temperature: float = 0.08  # turns scores into a confidence


class Extractor(ABC):
    """Describes one picture by ``length`` numbers, and each of its ``parts`` by as many."""

    name: ClassVar[str]
    version: ClassVar[int] = 1  # raise it whenever the numbers change
    parts: ClassVar[int] = 0
    priors: ClassVar[Priors]
    length: int

    @abstractmethod
    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        """The size to which a photo is scaled."""

    @abstractmethod
    def __call__(self, pixels: Array) -> Array:
        """float32 (1 + parts, length) from uint8 RGB pixels; the whole picture comes first."""

    def settings(self) -> dict[str, Any]:
        """All that decides the numbers."""
        return {"name": self.name, "version": self.version}

    def prepare(self) -> None:  # noqa: B027
        """Load whatever is needed, so that a failure shows before the work starts."""


def build_extractor(name: str, **options: Any) -> Extractor:
    check_choice("features", name, _EXTRACTORS)
    return getattr(import_module(f"eigenlens.features.{name}"), _EXTRACTORS[name])(**options)
