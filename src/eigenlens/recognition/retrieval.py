"""Retrieving the training photos that a photo is most like, and matching it with them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import (
    FEW_ROWS,
    Array,
    blocks,
    class_members,
    product,
    squared_lengths,
    unit_rows,
)
from eigenlens.numerics.nearest_neighbour import NearestNeighbour, Ranking
from eigenlens.recognition.space import Space
from eigenlens.recognition.verification import match_patches
from eigenlens.store.photos import STRANGER, Photos


class Similarity(NamedTuple):
    """How much a photo is like the nearest photos of one building, or of the strangers."""

    familiarity: float  # the mean of the plain and the whitened cosine
    cosine: float  # of the descriptors as they are
    coverage: float = 0.0  # these two as in PatchMatch
    consistency: float = 0.0


class Evidence(NamedTuple):
    """One photo's candidates, best first, and what speaks for and against the first."""

    ranking: Ranking
    # The first's score less the best rival's, divided by the first's cosine distance. It is
    # negative where a building that was filtered out fits better.
    lead: float
    first: Similarity
    rivals: list[Similarity]
    stranger: Similarity | None
    is_stranger: bool  # it is one of the model's strangers, or far nearer to one than to the first
    matched: Sequence[Array] = ()  # the rows of the first, then of each rival and the strangers


def log_nearer(cosine: float, other: float) -> float:
    """The log of how many times smaller the first cosine distance is than the other."""
    return math.log((1.002 - min(other, 1)) / (1.002 - min(cosine, 1)))


def matches_patches(space: Space, photos: Photos) -> bool:
    """A named method stays the papers' plain nearest neighbour."""
    return space.blend and photos.has_patches


def _leaders(cosines: Array, least: int) -> Array:
    """The places, among falling cosines, that are worth matching."""
    within_reach = (cosines > cosines[0] - constants.RERANK_WITHIN).sum()
    return np.arange(min(max(least, within_reach), constants.MOST_RERANKED, len(cosines)))


class Index:
    """Exact search among the photos in ``rows``."""

    def __init__(self, space: Space, photos: Photos, rows: Array) -> None:
        self._space, self._photos, self._rows = space, photos, rows[photos.y[rows] >= 0]
        self.with_patches = matches_patches(space, photos)
        embedded = space.embed(photos.descriptor[self._rows])
        self._search = NearestNeighbour(
            embedded, photos.y[self._rows], with_means=space.class_means
        )
        self._members = {photos.y[rows[m[0]]]: rows[m] for m in class_members(photos.y[rows])}
        self._stranger_digests = set(photos.digest[self._members.get(STRANGER, [])])
        self._X = X = space.prepared(photos.descriptor)
        whitened = [squared_lengths(space.whitening(X[block])) for block in blocks(*X.shape)]
        self._lengths = np.sqrt([squared_lengths(X), np.concatenate(whitened)]).clip(1e-12)

    def retrieve(self, descriptors: Array, top: int = 1) -> list[Ranking]:
        """For each descriptor, the best buildings and their nearest photos."""
        found = self._search.rank(self._space.embed(descriptors), max(top, constants.MOST_RERANKED))
        columns = found.classes, found.scores.clip(-1, 1), self._rows[found.rows]
        return list(map(Ranking, *columns, strict=True))

    def match(
        self,
        photo: Description,
        retrieved: Ranking,
        allowed: Array | None = None,
        least_familiarity: float = -1,
    ) -> Evidence:
        """Match patches with the leading buildings, and re-rank those by the result.

        A building that is not ``allowed`` is no candidate, but it is still a rival. A photo that
        is nowhere ``least_familiarity`` familiar is spared the matching.
        """
        buildings, cosines, rows = retrieved
        eligible = np.ones(len(buildings), bool) if allowed is None else allowed[buildings]
        leaders = np.flatnonzero(eligible)[_leaders(cosines[eligible], least=1)]
        examined = sorted({*_leaders(cosines, least=2), *leaders})
        strangers = [STRANGER] * (STRANGER in self._members)
        similarities, nearest = self._similarities(photo, [*buildings[examined], *strangers])
        if self.with_patches and max(s.familiarity for s in similarities) >= least_familiarity:
            matches = (match_patches(photo, self._photos, rows) for rows in nearest)
            similarities = [
                Similarity(*each[:2], *match)
                for each, match in zip(similarities, matches, strict=True)
            ]
        stranger = similarities.pop() if strangers else None
        found = dict(zip(examined, similarities, strict=True))
        # Buildings that were not matched stay behind the others, in their order.
        coverage = np.full(len(buildings), min(each.coverage for each in similarities))
        coverage[examined] = [each.coverage for each in similarities]
        totals = cosines + constants.PATCH_WEIGHT * coverage
        order = np.argsort(-totals, kind="stable")
        kept = order[eligible[order]]
        first, others = kept[0], order[order != kept[0]]
        margin = totals[first] - totals[others[0]] if len(others) else 0.0
        scores = totals[kept] / (1 + constants.PATCH_WEIGHT * self.with_patches)
        ranking = Ranking(buildings[kept], scores, rows[kept])
        rivals = [found[place] for place in others if place in found]
        is_stranger = stranger is not None and (
            photo.digest in self._stranger_digests
            or log_nearer(stranger.familiarity, found[first].familiarity)
            > math.log(constants.STRANGER_RATIO)
        )
        lead = margin / (1.01 - cosines[first])
        nearest.insert(0, nearest.pop(examined.index(first)))
        return Evidence(ranking, lead, found[first], rivals, stranger, is_stranger, nearest)

    def scores(self, descriptors: Array) -> Array:
        """(descriptors, buildings)"""
        embed, few = self._space.embed, blocks(len(descriptors), 1, FEW_ROWS)  # see ``product``
        return np.vstack([self._search.class_scores(embed(descriptors[rows])) for rows in few])

    def cosines(self, row: int) -> Array:
        """Of one of the photos' descriptors with all of them."""
        return product(self._X[[row]], self._X.T)[0] / self._lengths[0] / self._lengths[0, row]

    def nearest(self, photo: Description, rows: Array, count: int) -> Array:
        """Among ``rows``, by familiarity. The subspace would pull a building's photos together."""
        probes, both = self._probes(photo), np.empty(len(rows))
        for block in blocks(len(rows), self._X.shape[1]):
            both[block] = self._both_cosines(probes, rows[block]).mean(axis=0)
        return rows[np.argsort(-both, kind="stable")[:count]]

    def _similarities(
        self, photo: Description, buildings: list[int]
    ) -> tuple[list[Similarity], list[Array]]:
        """For each building, the cosines with its nearest photos, and their rows."""
        probes, found, matched = self._probes(photo), [], []
        for building in buildings:
            rows = self._members[building]
            cosines = self._both_cosines(probes, rows)
            both = cosines.mean(axis=0)
            nearest = rows[np.argsort(-both, kind="stable")[: constants.PHOTOS_MATCHED]]
            found.append(Similarity(float(both.max()), float(cosines[0].max())))
            matched.append(nearest)
        return found, matched

    def _probes(self, photo: Description) -> tuple[Array, Array]:
        """The whitening is symmetric, so whitening the query twice spares whitening the photos."""
        whitening, query = self._space.whitening, self._space.prepared(photo.descriptor[None])
        return unit_rows(query), whitening.damped(unit_rows(whitening(query)))

    def _both_cosines(self, probes: tuple[Array, Array], rows: Array) -> Array:
        """The plain and the whitened ones, as (2, rows)."""
        (plain, twice), X = probes, self._X[rows]
        whitened = product(twice, (X - self._space.whitening.mean).T)[0]
        return np.array([product(plain, X.T)[0], whitened]) / self._lengths[:, rows]
