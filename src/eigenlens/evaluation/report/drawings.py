"""The report's charts as SVG coordinates, so that its style sheet sizes and colours them."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from eigenlens.evaluation.report.charts import (
    COLOURS,
    Cloud,
    CurveFrame,
    has_one_direction,
    subspace_clouds,
)
from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.numerics.arrays import Array

_VIEW_SPAN = 88  # of a view's 100 units, which leaves a margin


@dataclass(frozen=True)
class CurvePanel:
    """Places dimensions and errors in a box whose origin is at the top left."""

    frame: CurveFrame
    width: int = 140
    height: int = 104
    margin: int = 5  # keeps a dot at the end of a range whole

    def x(self, dimension: int) -> float:
        scale = np.log if self.frame.logarithmic else np.asarray
        first, last = scale(self.frame.dimensions)
        return self._along(self.width, (scale(dimension) - first) / (last - first))

    def y(self, percent: float) -> float:
        bottom, top = self.frame.errors
        return self._along(self.height, (top - percent) / (top - bottom))

    @property
    def error_ticks(self) -> list[int]:
        bottom, top = self.frame.errors
        ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(bottom, top)
        return [round(tick) for tick in ticks if bottom <= tick <= top]

    def path(self, result: MethodResult) -> str:
        curve = result.error_by_dimension
        return "M" + " ".join(f"{self.x(k)},{self.y(100 * error)}" for k, error in curve.items())

    def _along(self, length: int, share: float) -> float:
        return round(float(self.margin + share * (length - 2 * self.margin)), 1)


def dot_paths(comparison: Results, result: MethodResult) -> list[tuple[Cloud, str]]:
    """Each cloud as a path in a square of side 100: steps of no length, which round caps fill."""
    clouds = subspace_clouds(comparison, result)
    everything = np.vstack([cloud.points for cloud in clouds])
    low, high = everything.min(axis=0), everything.max(axis=0)
    scale = _VIEW_SPAN / np.where(high > low, high - low, 1)
    if has_one_direction(result):  # lines far apart would look like classes far apart
        scale[1] = _VIEW_SPAN / len(COLOURS)

    def path(points: Array) -> str:
        offsets = (points - (low + high) / 2) * scale
        return "".join(f"M{50 + across:.1f},{50 - up:.1f}h0" for across, up in offsets)

    return [(cloud, path(cloud.points)) for cloud in clouds if len(cloud.points)]
