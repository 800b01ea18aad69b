"""Matching the patches of one photo with those of others: by appearance, and by geometry."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from eigenlens.features.extractor import PATCH_SCALE, Description
from eigenlens.numerics.arrays import Array, unit_rows
from eigenlens.store.photos import Photos

_TILE = 12  # rows in each product; so few that BLAS starts no threads
_RANSAC_ITERATIONS = 200


class PatchMatch(NamedTuple):
    """Means of squared cosines, from 0 to 1, with each patch weighted by its attention."""

    coverage: float  # between each patch and its nearest neighbour in any of the photos
    # Between mutual nearest neighbours in the best photo, each weighted by how many of its 8
    # neighbours have the same displacement.
    consistency: float


def match_patches(query: Description, photos: Photos, rows: Array) -> PatchMatch:
    """Match a photo with one building's photos in ``rows``, whose patches alone are read."""
    height, width = query.grid
    n = height * width
    ours = _tiled(query.patches[:n] * np.float32(PATCH_SCALE**-2))
    nearest = np.empty((len(rows), n), int)
    best, mutual = np.empty((len(rows), n), np.float32), np.empty((len(rows), n), bool)
    for place, row in enumerate(rows):
        similarity = _products(ours, photos.patches[row])[:n]
        nearest[place], best[place], mutual[place] = _nearest_neighbours(similarity)

    grids = photos.grid[rows].T[..., None].clip(1)
    here, neighbours = _layout(height, width)
    displacements = np.full((2, len(rows), n + 1), np.inf, np.float32)  # the last is past the edge
    expected = here[:, None] * grids / query.grid[:, None, None]
    displacements[..., :n] = np.divmod(nearest, grids[1]) - expected
    gaps = np.abs(displacements.take(neighbours, axis=2) - displacements[:, :, None, :n])
    agreeing = (np.maximum(*gaps) <= 1.01).mean(axis=1)

    attention, votes = query.attention[:n].astype(np.float32), best.clip(0, 1) ** 2
    softened = np.sqrt(attention)  # consistency needs whole areas, not a few strong patches
    consistent = votes * mutual * agreeing
    return PatchMatch(
        float(np.average(votes.max(axis=0), weights=attention)),
        float(np.average(consistent, axis=1, weights=softened).max()),
    )


def alignment_lead(
    query: Description, photos: Photos, buildings: Sequence[Array], needed: float = -math.inf
) -> float:
    """Spatial verification against each building's rows: the first's lead, as a log of a ratio.

    It must lead the others, and its own mirror image too, since sky over road or two eyes over a
    mouth align either way round. Once the lead is under ``needed``, the rest are not tried.
    """
    ours = _Keypoints.of(query)

    def best(rows: Array, mirrorings: list[bool]) -> Array:
        theirs = (_Keypoints.of(photos.description(row)) for row in rows)
        return np.log1p(np.max([[*_alignments(ours, each, mirrorings)] for each in theirs], axis=0))

    first, runner_up = best(buildings[0], [False, True])
    for rows in buildings[1:]:
        if first - runner_up >= needed:
            runner_up = max(runner_up, *best(rows, [False]))
    return float(first - runner_up)


def aligned_share(query: Description, other: Description) -> float:
    """How well one map lays the query on the other photo, from 0 to 1."""
    ours = _Keypoints.of(query)
    return next(_alignments(ours, _Keypoints.of(other), [False])) / float(ours.weights.sum())


class AffineFit(NamedTuple):
    inliers: int  # mutual nearest patches that the map lays within a patch of each other
    same_size: float  # the smaller over the larger of the areas that a thing has in the two photos


def affine_fits(query: Description, photos: Photos, rows: Array) -> Iterator[AffineFit]:
    """With each photo. An affine map allows for the shear that a step sideways brings."""
    ours = _Keypoints.of(query)
    for row in rows:
        theirs = _Keypoints.of(photos.description(row))
        _, mutual, targets = _correspondences(ours, theirs)
        matrix, inliers = _ransac(cv2.estimateAffine2D, ours.places[mutual], targets)
        area = 0.0 if matrix is None else float(np.linalg.det(matrix[:, :2]))
        # A map that mirrors, or flattens the picture to a line, is no change of viewpoint.
        yield AffineFit(int(inliers.sum()), min(area, 1 / area)) if area > 0 else AffineFit(0, 0)


class _Keypoints(NamedTuple):
    """A photo's patches, less their mean, which takes out what the light adds to all of them."""

    descriptors: Array
    places: Array  # x and y in the grid
    weights: Array  # an average patch has 1
    grid: Array

    @classmethod
    def of(cls, photo: Description) -> _Keypoints:
        n = photo.grid.prod()
        patches, attention = (a[:n].astype(np.float32) for a in (photo.patches, photo.attention))
        places = _layout(*photo.grid)[0].T[:, ::-1].astype(np.float32, order="C")
        weights = np.sqrt(attention / attention.mean())
        return cls(unit_rows(patches - patches.mean(axis=0)), places, weights, photo.grid)


def _alignments(ours: _Keypoints, theirs: _Keypoints, mirrorings: list[bool]) -> Iterator[float]:
    """The sum of squared cosines between the patches that the best map lays on each other.

    RANSAC fits a shift, zoom and rotation to the mutual nearest neighbours. In poor light those are
    few, so all the patches then judge the map, and not its inliers alone.
    """
    similarity, mutual, targets = _correspondences(ours, theirs)
    height, width = theirs.grid
    for mirrored in mirrorings:
        places = ours.places * np.array([-1, 1], np.float32) if mirrored else ours.places
        matrix, _ = _ransac(cv2.estimateAffinePartial2D, places[mutual], targets)
        if matrix is None:
            yield 0.0
            continue
        x, y = np.rint(cv2.transform(places[None], matrix)[0]).astype(int).T
        inside = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
        cosines = similarity[inside, (y * width + x)[inside]].clip(0)
        yield float(ours.weights[inside] @ cosines**2)


def _correspondences(ours: _Keypoints, theirs: _Keypoints) -> tuple[Array, Array, Array]:
    """All the cosines; which of our patches have a mutual nearest neighbour; and its place."""
    similarity = _products(_tiled(ours.descriptors), theirs.descriptors)[: len(ours.places)]
    nearest, _, mutual = _nearest_neighbours(similarity)
    return similarity, mutual, theirs.places[nearest[mutual]]


def _ransac(estimate: Callable[..., Any], places: Array, targets: Array) -> tuple[Any, Any]:
    """A map and its inliers, or None for both."""
    if len(targets) <= 3:  # so few pairs fit any map
        return None, None
    return estimate(places, targets, ransacReprojThreshold=1, maxIters=_RANSAC_ITERATIONS)


def _nearest_neighbours(similarity: Array) -> tuple[Array, Array, Array]:
    """Each row's nearest column, their similarity, and whether the two are mutually nearest."""
    nearest = similarity.argmax(axis=1)
    best = similarity[np.arange(len(nearest)), nearest]
    return nearest, best, best >= similarity.max(axis=0)[nearest]


def _tiled(rows: Array) -> Array:
    padding = np.zeros((-len(rows) % _TILE, rows.shape[1]), rows.dtype)
    return np.concatenate([rows, padding]).reshape(-1, _TILE, rows.shape[1])


def _products(tiles: Array, rows: Array) -> Array:
    return (tiles @ rows.T.astype(np.float32, order="C")).reshape(-1, len(rows))


@cache
def _layout(height: int, width: int) -> tuple[Array, Array]:
    """Each patch's row and column; and its eight neighbours, with -1 past the edge."""
    padded = np.pad(np.arange(height * width).reshape(height, width), 1, constant_values=-1)
    shifts = [(y, x) for y in range(3) for x in range(3) if (y, x) != (1, 1)]
    neighbours = [padded[y : y + height, x : x + width].ravel() for y, x in shifts]
    return np.indices((height, width)).reshape(2, -1), np.array(neighbours)
