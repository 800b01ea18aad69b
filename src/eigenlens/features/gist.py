"""The gist of Li and Allinson (2009): 34 maps, each averaged over a 4 x 4 grid."""

from collections.abc import Iterator

import cv2
import numpy as np

from eigenlens.features.extractor import Description, ImageExtractor
from eigenlens.numerics.arrays import Array

SIDE = 256
GRID = 4
SCALE_PAIRS = ((2, 5), (2, 6), (3, 6), (3, 7), (4, 7), (4, 8))
GABOR_LEVELS = 4
MAP_NAMES = (
    *(
        f"{channel} {centre}-{surround}"
        for channel in ("intensity", "red-green", "blue-yellow")
        for centre, surround in SCALE_PAIRS
    ),
    *(f"{angle}° level {level}" for level in range(GABOR_LEVELS) for angle in (0, 45, 90, 135)),
)

_OFFSETS = np.arange(-4, 5)
_ENVELOPE = cv2.getGaussianKernel(9, 7 / 3, cv2.CV_32F).ravel()
# Gives a filter's cosine and sine parts about unit energy each, as is usual for Gabor filters.
_GAIN = np.float32(np.sqrt(2) / (_ENVELOPE @ _ENVELOPE))


def _wave(period: float) -> tuple[Array, Array]:
    phase = 2 * np.pi * _OFFSETS / period
    return (_ENVELOPE * np.cos(phase)).astype("f4"), (_ENVELOPE * np.sin(phase)).astype("f4")


_COS, _SIN = _wave(7)
_COS = _COS - _COS.sum() * _ENVELOPE  # zero mean
_DIAGONAL_COS, _DIAGONAL_SIN = _wave(7 * np.sqrt(2))
_DIAGONAL_MEAN = _DIAGONAL_COS.sum() * _ENVELOPE
# 1 / max(r, g, b), and 0 where the pixel is too dark to have a hue.
_INVERSE = np.array([1 / m if m / 255 >= 0.1 else 0 for m in range(256)], np.float32)


class GistExtractor(ImageExtractor):
    length = len(MAP_NAMES) * GRID**2

    def fit_size(self, width: int, height: int) -> tuple[int, int]:
        return SIDE, SIDE

    def __call__(self, pixels: Array) -> Description:
        intensity, contrasts = _pyramids(pixels)
        cells = np.array([_cell_means(contrast) for contrast in contrasts])
        edges = [_cell_means(edge) for level in intensity for edge in _orientations(level)]
        return Description(np.append(cells.transpose(3, 0, 1, 2), _GAIN * np.array(edges)))


def gist_maps(pixels: Array) -> list[Array]:
    """The 34 maps of 256 x 256 RGB pixels, in the order of ``MAP_NAMES``."""
    intensity, contrasts = _pyramids(pixels)
    return [
        *(contrast[..., channel] for channel in range(3) for contrast in contrasts),
        *(_GAIN * edge for level in intensity for edge in _orientations(level)),
    ]


def _pyramids(pixels: Array) -> tuple[list[Array], list[Array]]:
    """Intensity levels 0 to 3, and six centre-surround maps of three channels each."""
    r, g, b = cv2.split(pixels)
    inverse = cv2.LUT(cv2.max(cv2.max(r, g), b), _INVERSE)
    total: Array = cv2.add(r, g, dtype=cv2.CV_16S)
    total += b
    intensity: list[Array] = [np.multiply(total, np.float32(1 / 765))]
    for _ in range(GABOR_LEVELS - 1):
        intensity.append(cv2.pyrDown(intensity[-1]))
    colours = [
        cv2.pyrDown(cv2.pyrDown(cv2.subtract(first, second, dtype=cv2.CV_32F) * inverse))
        for first, second in ((r, g), (b, cv2.min(r, g)))
    ]
    # From level 2 on the images are small, and one call for three channels is cheaper.
    levels = {2: cv2.merge([intensity[2], *colours])}
    for level in range(3, 9):
        levels[level] = cv2.pyrDown(levels[level - 1])
    contrasts = [
        cv2.absdiff(levels[centre], cv2.resize(levels[surround], levels[centre].shape[:2]))
        for centre, surround in SCALE_PAIRS
    ]
    return intensity, contrasts


def _orientations(image: Array) -> Iterator[Array]:
    """Gabor magnitudes for waves that run at 0, 45, 90 and 135 degrees from the x axis.

    The envelope is round, so each filter is a sum of separable ones, and the two diagonals
    share theirs: nine separable passes do the work of eight 9 x 9 filters. A map is valid
    only until the next is asked for.
    """
    # Each result reuses these, since fresh memory costs about as much as a filter does.
    real, imaginary, cos_cos, sin_sin, sin_cos, cos_sin = _aligned_planes(6, image)

    def filtered(along_x: Array, along_y: Array, out: Array) -> Array:
        return cv2.sepFilter2D(image, -1, along_x, along_y, out)

    def magnitude(first: Array, second: Array) -> Array:
        return cv2.magnitude(first, second, first)

    yield magnitude(filtered(_COS, _ENVELOPE, real), filtered(_SIN, _ENVELOPE, imaginary))
    filtered(_DIAGONAL_COS, _DIAGONAL_COS, cos_cos)
    cos_cos -= filtered(_DIAGONAL_MEAN, _DIAGONAL_MEAN, real)
    filtered(_DIAGONAL_SIN, _DIAGONAL_SIN, sin_sin)
    filtered(_DIAGONAL_SIN, _DIAGONAL_COS, sin_cos)
    filtered(_DIAGONAL_COS, _DIAGONAL_SIN, cos_sin)
    yield magnitude(np.subtract(cos_cos, sin_sin, real), np.add(sin_cos, cos_sin, imaginary))
    yield magnitude(filtered(_ENVELOPE, _COS, real), filtered(_ENVELOPE, _SIN, imaginary))
    yield magnitude(np.add(cos_cos, sin_sin, real), np.subtract(sin_cos, cos_sin, imaginary))


def _aligned_planes(count: int, like: Array) -> Array:
    """OpenCV rounds an unaligned start differently, and then a result would not repeat exactly."""
    memory = np.empty(count * like.size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + count * like.size].reshape(count, *like.shape)


def _cell_means(image: Array) -> Array:
    return cv2.resize(image, (GRID, GRID), interpolation=cv2.INTER_AREA)
