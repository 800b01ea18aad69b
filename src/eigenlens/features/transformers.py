"""The descriptors as scikit-learn transformers."""

import os
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from eigenlens.errors import PhotoError
from eigenlens.features.describe import describe
from eigenlens.features.dinov2.backbones import BACKBONES
from eigenlens.features.extractor import ImageExtractor
from eigenlens.features.registry import build_extractor
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_choice
from eigenlens.sources.collection import listed_photos


class PhotoTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    _name: ClassVar[str]

    def extractor(self) -> ImageExtractor:
        return build_extractor(self._name, **self.get_params())

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """There is nothing to learn."""
        return self

    def transform(self, X: Any) -> Array:
        """Describe paths, PIL images or uint8 RGB arrays on all cores, as float32 rows."""
        extractor, entries = self.extractor(), listed_photos(X)
        rows = np.empty((len(entries), extractor.length), np.float32)
        for row, result in enumerate(describe(extractor, entries)):
            if isinstance(result, PhotoError):
                raise PhotoError(f"{entries[row]}: {result}")
            rows[row] = result.descriptor
        return rows

    @property
    def _n_features_out(self) -> int:
        return self.extractor().length

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


class Gist(PhotoTransformer):
    """Li and Allinson's descriptor: 34 maps on a 4 x 4 grid, 544 numbers.

    The maps come in this order: 6 of intensity, 6 red-green, 6 blue-yellow, then 4
    orientations at each of 4 scales. Each gives 16 cells, row by row.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenlens import Gist
    >>> Gist().transform([np.zeros((120, 160, 3), np.uint8)]).shape
    (1, 544)
    """

    _name = "gist"


class Pixels(PhotoTransformer):
    """A grey thumbnail of ``size`` x ``size`` values from 0 to 1, for aligned faces or objects."""

    _name = "pixels"

    def __init__(self, size: int = 32) -> None:
        self.size = size


class DinoV2(PhotoTransformer):
    """DINOv2's class token and its patches averaged by attention, each of unit length.

    Parameters
    ----------
    weights : path or None
        A folder that holds the backbone's ``model.safetensors``. By default the file is
        downloaded once.
    backbone : "dinov2" or "dinov2-base"
        The first is DINOv2-small, with 768 numbers; the second has 1536.
    """

    def __init__(
        self, weights: str | os.PathLike[str] | None = None, *, backbone: str = "dinov2"
    ) -> None:
        self.weights = weights
        self.backbone = backbone

    def extractor(self) -> ImageExtractor:
        return build_extractor(
            check_choice("backbone", self.backbone, BACKBONES), weights=self.weights
        )
