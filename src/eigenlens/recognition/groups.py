"""Which photos are too alike to test each other."""

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.splits import join_near_duplicates
from eigenlens.store.photos import Photos


def related_photos(photos: Photos) -> Array:
    """Group numbers that join the user's groups, bursts and near-duplicates."""
    y, n = photos.y, len(photos)
    keys = np.where(photos.capture_slot >= 0, (1 + photos.capture_slot) * n + y, np.arange(n))
    keys = np.where(y >= 0, keys, np.arange(n))
    given = -1 - np.unique(photos.group, return_inverse=True)[1]
    groups = np.unique(np.where(photos.group == "", keys, given), return_inverse=True)[1]
    return join_near_duplicates(photos.descriptor, y, _in_order_of_rows(groups))


def _in_order_of_rows(groups: Array) -> Array:
    return np.argsort(np.argsort(np.unique(groups, return_index=True)[1]))[groups]
