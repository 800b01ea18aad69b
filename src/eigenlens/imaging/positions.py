"""Places on the Earth: as people write them, as cameras record them, and how far apart."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL.ExifTags import GPS

from eigenlens.errors import ParameterError
from eigenlens.numerics.arrays import Array

_EARTH_RADIUS = 6_371_000  # metres
_AXES = {"lat": (90, "N", "S"), "lon": (180, "E", "W")}
_DEGREES = re.compile(r"'?([+-]?\d*\.?\d+(?:E[+-]\d+)?) *°? *([NSEW]?)")


@dataclass(frozen=True, order=True)
class Position:
    lat: float
    lon: float

    def metres_to(self, lats: Array, lons: Array) -> Array:
        """Along a great circle, by the haversine formula."""
        north, east = np.radians(lats - self.lat), np.radians(lons - self.lon)
        narrowing = math.cos(math.radians(self.lat)) * np.cos(np.radians(lats))
        haversine = np.sin(north / 2) ** 2 + narrowing * np.sin(east / 2) ** 2
        return 2 * _EARTH_RADIUS * np.arcsin(np.sqrt(haversine.clip(0, 1)))

    def as_dict(self) -> dict[str, float]:
        return {"lat": self.lat, "lon": self.lon}


def median_position(lats: Array, lons: Array) -> Position:
    """One stray fix does not move it. It is taken in space, so the date line does not either."""
    lats, lons = np.radians(lats), np.radians(lons)
    x, y, z = np.median([np.cos(lats) * np.cos(lons), np.cos(lats) * np.sin(lons), np.sin(lats)], 1)
    angles = math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
    return Position(*(round(math.degrees(angle), 7) for angle in angles))


def degrees(axis: str, value: object) -> float:
    """A ``lat`` or ``lon``, from a number or from text such as -1.5, 52,41 or 52.41° N."""
    most, positive, negative = _AXES[axis]
    text = str(value).strip().upper().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if found := _DEGREES.fullmatch(text):
        number, side = float(found[1]), found[2]
        if abs(number) <= most and (not side or (number >= 0 and side in (positive, negative))):
            return -number if side == negative else number
    raise ParameterError(f"{axis} must be in decimal degrees, from -{most} to {most}")


def given_position(at: Any) -> Position:
    """From a pair, or from "LAT,LON". It may be where a user stands, so no error repeats it."""
    try:
        lat, lon = at.split(",") if isinstance(at, str) else at
    except TypeError, ValueError:
        raise ParameterError("at must be a latitude and a longitude, as in 48.858,2.294") from None
    return Position(degrees("lat", lat), degrees("lon", lon))


def recorded_position(gps: Mapping[int, Any]) -> Position | None:
    """From EXIF's GPS tags. A camera with no fix omits them, marks them void or writes zeros."""
    if gps.get(GPS.GPSStatus) == "V":
        return None

    def angle(axis: str, tag: int, side_tag: int) -> float:
        whole, *finer = gps[tag]  # after decimal minutes, the seconds may be 0/0
        finer = [0 if getattr(part, "numerator", part) == 0 else part for part in finer]
        size = sum(float(part) / 60**place for place, part in enumerate([whole, *finer]))
        return degrees(axis, f"{size:.7f}{gps[side_tag][0]}")

    try:
        lat = angle("lat", GPS.GPSLatitude, GPS.GPSLatitudeRef)
        lon = angle("lon", GPS.GPSLongitude, GPS.GPSLongitudeRef)
    except LookupError, TypeError, ValueError, ZeroDivisionError:
        return None
    return Position(lat, lon) if lat or lon else None
