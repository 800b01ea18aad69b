"""What searching and sorting need of each photo, as one record of a structured array."""

from functools import cache
from typing import Any

import numpy as np

from eigenlens.features.extractor import Description
from eigenlens.imaging.fingerprint import FINGERPRINT_BYTES, originals
from eigenlens.numerics.arrays import Array


@cache
def layout(length: int, with_part: bool, floats: type) -> np.dtype[Any]:
    return np.dtype(
        [
            ("digest", "S64"),
            ("fingerprint", np.uint8, FINGERPRINT_BYTES),
            ("source_size", np.int64, 2),
            ("descriptor", floats, (length,)),
            ("part", floats, (length * with_part,)),
        ]
    )


def summary(photo: Description) -> Array:
    """One part, picked by the digest, serves the graph as well as all of them do."""
    part = photo.parts[int(photo.digest[:4], 16) % len(photo.parts)] if photo.parts.size else []
    # A user's transformer, whose photos have no size, may give numbers too large for 16 bits.
    floats = np.float16 if photo.source_size[0] else np.float32
    values = photo.digest, photo.fingerprint, photo.source_size, photo.descriptor, part
    return np.array([values], layout(len(photo.descriptor), len(part) > 0, floats))


def distinct(summaries: Array) -> tuple[Array, Array]:
    """The rows that are no lesser copy of another, and each row's original among those.

    They come in order of digest, so that neither copies nor the files' order change a result.
    """
    _, rows, same_bytes = np.unique(summaries["digest"], return_index=True, return_inverse=True)
    largest_first = np.lexsort(-summaries["source_size"][rows].T[::-1])
    original = np.empty(len(rows), int)
    original[largest_first] = largest_first[
        originals(summaries["fingerprint"][rows[largest_first]])
    ]
    kept, which = np.unique(original, return_inverse=True)
    return rows[kept], which[same_bytes]
