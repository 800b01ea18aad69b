"""What the charts of a comparison show, whether Matplotlib or the report draws them."""

import colorsys
import hashlib
from dataclasses import dataclass

import numpy as np

from eigenlens.errors import ParameterError
from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.numerics.arrays import Array, spread_sample
from eigenlens.subspace.catalogue import METHODS

# Matplotlib's tab10 without its grey, which stands for all other classes.
COLOURS = (
    *("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd"),
    *("#8c564b", "#e377c2", "#bcbd22", "#17becf"),
)
_MORE_COLOURS = (
    *("#000075", "#f2c200", "#00594c", "#ff00c8", "#7f7f7f"),
    *("#800000", "#5fe35f", "#ff9896", "#9ecae1"),
)
_METHOD_COLOURS = dict(zip(METHODS, COLOURS + _MORE_COLOURS, strict=False))
_MOST_POINTS = 1200
_WIDEST_LINEAR_AXIS = 12


@dataclass(frozen=True)
class CurveFrame:
    """The ranges that every curve of error against dimension is drawn in. Errors are in percent."""

    dimensions: tuple[int, int]
    errors: tuple[float, float]
    logarithmic: bool

    @classmethod
    def of(cls, comparison: Results) -> CurveFrame:
        # One or two directions are always poor; show the range where the methods differ.
        final = [100 * result.error for result in comparison.finished]
        points = [
            (dimension, 100 * error)
            for result in projections(comparison)
            for dimension, error in result.error_by_dimension.items()
        ]
        errors = final + [error for _, error in points]
        top = max(10, min(max(errors), 2 * max(final)))
        visible = [dimension for dimension, error in points if error <= top] or [1]
        widest = max(2, *visible)
        return cls(
            (max(1, min(visible) - 1), widest),
            (max(0, min(errors) - 0.1 * top), top),
            widest > _WIDEST_LINEAR_AXIS,
        )

    @property
    def dimension_ticks(self) -> list[int]:
        first, last = self.dimensions
        if not self.logarithmic:
            return list(range(first, last + 1, 1 if last - first < 7 else 2))
        steps = (1, 2, 5) if last <= 100 * first else (1,)
        ticks = [step * 10**power for power in range(len(str(last))) for step in steps]
        return [tick for tick in ticks if first <= tick <= last] or [first, last]


def projections(comparison: Results) -> list[MethodResult]:
    """The methods that have a curve and a subspace. A huge sparse output has neither."""
    return [result for result in comparison.finished if result.view is not None]


def coinciding_curve(comparison: Results, result: MethodResult) -> MethodResult | None:
    """A method ranked above this one, whose curve hides the whole of this one's."""
    curve = result.error_by_dimension
    for other in projections(comparison):
        if other is result or len(curve) < 2:
            break
        above = other.error_by_dimension
        if all(k in above and np.isclose(above[k], error) for k, error in curve.items()):
            return other
    return None


def method_colour(result: MethodResult) -> str:
    """Decided by its name alone, so that it is the same in every figure, whatever the ranking."""
    name = result.name.lower()
    if name in _METHOD_COLOURS:
        return _METHOD_COLOURS[name]
    hue, lightness = hashlib.sha256(name.encode(errors="replace")).digest()[:2]
    channels = colorsys.hls_to_rgb(hue / 256, 0.3 + 0.25 * lightness / 256, 0.8)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def class_colours(comparison: Results) -> dict[int, str]:
    """A colour for each of the classes with most rows in the views of the subspaces."""
    sizes = np.bincount(comparison.y[comparison.splits[0].test])
    largest = [int(c) for c in np.argsort(-sizes, kind="stable")[: len(COLOURS)] if sizes[c]]
    return dict(zip(sorted(largest), COLOURS, strict=False))


@dataclass(frozen=True)
class Cloud:
    """One class's points in a view, or with no label and no colour those of all the others."""

    label: str | None
    colour: str | None
    points: Array
    area: float  # of a dot, in square points


def subspace_clouds(comparison: Results, result: MethodResult) -> list[Cloud]:
    """The first split's test rows along a method's first two directions, in drawing order.

    With only one direction, each cloud lies on a line of its own, from the top down.
    """
    if result.view is None:
        raise ParameterError(f"{result.name} has no subspace to show")
    y, colours = comparison.y[comparison.splits[0].test], class_colours(comparison)
    shown = spread_sample(np.argsort(y, kind="stable"), _MOST_POINTS)
    points, y = result.view[shown], y[shown]
    grey = ~np.isin(y, list(colours))
    if has_one_direction(result):
        lines = np.where(grey, len(colours), np.searchsorted(list(colours), y))
        points = np.column_stack([points, -lines])
    area = float(np.clip(4000 / len(y), 6, 22))
    coloured_area = float(np.clip(2000 / (~grey).sum().clip(1), area, 22))  # a few must stand out
    return [Cloud(None, None, points[grey], 0.7 * area)] + [
        Cloud(comparison.classes[number], colour, points[y == number], coloured_area)
        for number, colour in colours.items()
    ]


def has_one_direction(result: MethodResult) -> bool:
    return result.view is not None and result.view.shape[1] == 1
