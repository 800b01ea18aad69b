"""Where a photo was taken: at the training photo that verifies best."""

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import Description
from eigenlens.imaging.positions import Position
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.recognition.retrieval import Index
from eigenlens.recognition.verification import affine_fits
from eigenlens.store.photos import Photos


def localise(
    view: Description, photos: Photos, index: Index, allowed: Array | None = None
) -> Position | None:
    """It asks no label, since a photo from between two places is in doubt and still well placed.

    Far things match from a long way up the road, but then at another size, which counts against.
    """
    eligible = photos.placed & (photos.y >= UNLABELLED)
    if allowed is not None:
        eligible &= np.isin(photos.y, np.flatnonzero(allowed))
    rows = index.nearest(view, np.flatnonzero(eligible), constants.POSITION_SHORTLIST)
    scores = {
        row: fit.inliers * fit.same_size
        for row, fit in zip(rows, affine_fits(view, photos, rows), strict=True)
        if fit.inliers >= constants.POSITION_LEAST_INLIERS
    }
    if not scores:
        return None
    return Position(*photos.position[max(scores, key=scores.__getitem__)].tolist())
