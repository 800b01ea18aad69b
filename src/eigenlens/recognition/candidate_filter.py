"""Which of a model's buildings a photo may be named as."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eigenlens.errors import ParameterError, PhotoError, warn
from eigenlens.imaging.photo import Photo, photo_position
from eigenlens.imaging.positions import given_position
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_number
from eigenlens.store.buildings import Building, find_building
from eigenlens.store.gallery import Gallery
from eigenlens.text import counted


class CandidateFilter:
    """Those of ``only`` that lie ``within`` so many metres of ``at``, or of each photo."""

    def __init__(
        self,
        gallery: Gallery,
        within: float | None = None,
        at: Any = None,
        only: Any = None,
    ) -> None:
        buildings = gallery.buildings
        if at is not None and within is None:
            raise ParameterError("at needs within, a distance in metres")
        self._within = None if within is None else check_number("within", within, strict=True)
        self._at = None if at is None else given_position(at)
        self._listed = None if only is None else _listed(buildings, only)
        self._unplaced: list[str] = []  # the labels that are left out for want of a position
        if within is None:
            return
        places = [[each.get(axis, np.nan) for axis in ("lat", "lon")] for each in gallery.details]
        self._lats, self._lons = np.array(places, float).T
        rows = np.arange(len(buildings)) if self._listed is None else np.flatnonzero(self._listed)
        self._unplaced = [str(buildings[row].label) for row in rows[np.isnan(self._lats[rows])]]
        if len(self._unplaced) == len(rows):
            raise ParameterError(
                "within needs labels that have a position; give them lat and lon with add "
                "--details, or keep their photos' with add --positions"
            )

    def warn_of_unplaced(self) -> None:
        if self._unplaced:
            warn(
                f"left out {counted(len(self._unplaced), 'label')} with no position, such as "
                f"{self._unplaced[0]}; give lat and lon with add --details"
            )

    def allowed(self, photo: Photo) -> Array | None:
        """True or false for each building; None if nothing was asked for."""
        if self._within is None:
            return self._listed
        if not (position := self._at or photo_position(photo)):
            raise PhotoError("the photo has no GPS position; say where it was taken (--at LAT,LON)")
        near = position.metres_to(self._lats, self._lons) <= self._within
        return near if self._listed is None else near & self._listed


def _listed(buildings: Sequence[Building], only: Any) -> Array:
    labels = list(only) if isinstance(only, Iterable) and not isinstance(only, str) else [only]
    if not labels:
        raise ParameterError("only must name a label, or be None")
    return np.isin(range(len(buildings)), [find_building(buildings, label) for label in labels])
