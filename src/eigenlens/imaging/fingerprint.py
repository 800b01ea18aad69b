"""Telling copies of a picture, at any size or compression, by a perceptual hash."""

import cv2
import numpy as np

from eigenlens import constants
from eigenlens.imaging.appearance import resized
from eigenlens.numerics.arrays import Array

FINGERPRINT_BYTES = 32  # all zeros where there is none
_SIDE, _FREQUENCIES = 32, 16
# Neighbouring frequencies often agree, so a fixed shuffle spreads them over the bands.
_SHUFFLE = np.arange(_FREQUENCIES**2) * 77 % _FREQUENCIES**2


def fingerprint(pixels: Array) -> Array:
    """A bit for each of the lowest 256 frequencies: whether it is over their median."""
    grey = resized(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (_SIDE, _SIDE))
    lowest = cv2.dct(grey)[:_FREQUENCIES, :_FREQUENCIES].ravel()
    bits = lowest > np.median(lowest) + 1e-3  # clear of rounding
    # A plain pattern, such as stripes, has most frequencies at zero, and others share its bits.
    return np.packbits(bits[_SHUFFLE] & (bits.mean() > 0.45))


def originals(fingerprints: Array) -> Array:
    """For each row, the earliest row that it is a copy of, or else itself.

    A copy has no copies of its own, so the frames of a slow pan do not chain into one.
    """
    words = np.ascontiguousarray(fingerprints).view(np.uint64)
    _, first, which = np.unique(words, axis=0, return_index=True, return_inverse=True)
    found = np.arange(len(words))
    for earlier, later in _close_pairs(words, np.sort(first[words[first].any(axis=1)])):
        if found[earlier] == earlier and found[later] == later:
            found[later] = earlier
    return np.where(words.any(axis=1), found[first[which]], found)


def _close_pairs(words: Array, rows: Array) -> list[tuple[int, int]]:
    """Multi-index hashing: under 16 bits differ, so one of 16 bands of 16 bits is the same."""
    pairs: set[tuple[int, int]] = set()
    for band in words.view(np.uint16).T:
        order = rows[np.argsort(band[rows], kind="stable")]
        places, step = np.arange(len(order)), 1
        while len(places := places[places + step < len(order)]):
            places = places[band[order[places]] == band[order[places + step]]]
            earlier, later = order[places], order[places + step]
            distances = np.bitwise_count(words[earlier] ^ words[later]).sum(axis=1)
            close = distances <= constants.COPY_MOST_BITS
            pairs.update(zip(earlier[close], later[close], strict=True))
            step += 1
    return sorted(pairs)
