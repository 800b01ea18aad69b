"""Which photos are too alike to test each other."""

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.numerics.splits import join_near_duplicates, merge_groups
from eigenlens.store.photos import Photos


def related_photos(photos: Photos) -> Array:
    """Group numbers that join the user's groups, bursts and near-duplicates."""
    y, ungrouped = photos.y, photos.group == ""
    given = np.where(ungrouped, -1, np.unique(photos.group, return_inverse=True)[1])
    timed = ungrouped & (photos.capture_slot >= 0) & (y >= 0)
    bursts = np.where(timed, photos.capture_slot * len(y) + y, -1)
    return join_near_duplicates(photos.descriptor, y, merge_groups([given, bursts]))
