"""Plots of a comparison, a method and the gist. Each draws on the axes given, and returns them."""

import math
import textwrap
from itertools import product
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from eigenlens.errors import ParameterError
from eigenlens.evaluation.report import charts
from eigenlens.evaluation.report.confusions import Confusions
from eigenlens.evaluation.results import Results
from eigenlens.parameters import check_choice
from eigenlens.subspace.catalogue import METHODS, NO_PROJECTION
from eigenlens.text import printable

_MUTED = "#c4c8cf"
_LONGEST_COLUMN_LABEL = 16


def plot_ranking(comparison: Results, ax: Axes | None = None) -> Axes:
    """Each method's mean error, with its spread over the splits."""
    ax, results = _axes(ax), comparison.finished
    ax.barh(
        range(len(results)),
        [100 * result.error for result in results],
        xerr=[100 * result.spread for result in results],
        color=[
            _MUTED if result.name == NO_PROJECTION else charts.method_colour(result)
            for result in results
        ],
        height=0.62,
        error_kw={"linewidth": 1},
    )
    ax.set_yticks(range(len(results)), [_literal(result.marked_title, 44) for result in results])
    ax.set(xlabel=_error_label(comparison), ylim=(len(results) - 0.4, -0.6), xlim=(0, None))
    return ax


def plot_error_by_dimension(comparison: Results, ax: Axes | None = None) -> Axes:
    """Error against the number of leading directions kept, with the baseline as a level line."""
    ax, frame = _axes(ax), charts.CurveFrame.of(comparison)
    baseline = comparison[NO_PROJECTION]
    lines = [ax.axhline(100 * baseline.error, color="black", linestyle=":", linewidth=1.4)]
    names = [baseline.marked_title]
    for rank, result in enumerate(charts.projections(comparison)):
        curve, twin = result.error_by_dimension, charts.coinciding_curve(comparison, result)
        lines += ax.plot(
            list(curve),
            100 * np.array(list(curve.values())),
            color=charts.method_colour(result),
            linestyle="-"
            if result.name.lower() in METHODS
            else "--",  # whose colour may be near another's
            linewidth=4 if twin else 1.4,  # wide enough to show from under its twin
            marker="o",
            markersize=7 if twin else 4,
            markevery=[-1],
            zorder=2 + 1 / (1 + rank),
        )
        names.append(
            result.marked_title + (f" (coincides with {twin.marked_title})" if twin else "")
        )
    (first, last), (bottom, top) = frame.dimensions, frame.errors
    ax.set_xscale("log" if frame.logarithmic else "linear")
    ax.set_xticks(frame.dimension_ticks, [str(tick) for tick in frame.dimension_ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set(xlabel="Dimensions", xlim=(0.95 * first, 1.05 * last))
    ax.set(ylabel=_error_label(comparison), ylim=(bottom - 0.02 * top, 1.02 * top))
    ax.grid(color="#e6e8ec")
    _legend_inside(ax, lines, [_literal(name, 34) for name in names])
    return ax


def _legend_inside(ax: Axes, lines: list[Any], names: list[str]) -> None:
    """In the largest type that fits, with room made for it under the curves."""
    room = ax.get_window_extent()
    for size, columns in product(range(9, 2, -1), (4, 3, 2, 1)):
        legend = ax.legend(
            lines, names, loc="lower center", ncols=columns, fontsize=size, columnspacing=1
        )
        box = legend.get_window_extent()
        if box.width < 0.9 * room.width and box.height < 0.4 * room.height:
            break
    legend.set_in_layout(False)
    share, (bottom, top) = min(0.5, box.height / room.height + 0.04), ax.get_ylim()
    ax.set_yticks([tick for tick in ax.get_yticks() if bottom <= tick <= top])
    ax.set_ylim(bottom - (top - bottom) * share / (1 - share), top)


def plot_subspace(comparison: Results, method: str, ax: Axes | None = None) -> Axes:
    """The first split's test rows along a method's first two directions, nine classes in colour.

    If the method has one direction, each colour is drawn on a line of its own.
    """
    result = comparison[method]
    clouds, ax = charts.subspace_clouds(comparison, result), _axes(ax)
    for cloud in clouds:
        ax.scatter(
            cloud.points[:, 0],
            cloud.points[:, 1],
            s=cloud.area,
            color=cloud.colour or _MUTED,
            linewidths=0,
            label=cloud.label and _literal(cloud.label),
        )
    ax.set(xticks=[], yticks=[], title=_literal(result.marked_title))
    if charts.has_one_direction(result):
        ax.set(xlabel="The only direction", ylabel="Class")
        ax.margins(y=1)  # lines far apart would look like classes far apart
    ax.spines[:].set(visible=True, color=_MUTED)
    return ax


def plot_confusions(comparison: Results, method: str | None = None, ax: Axes | None = None) -> Axes:
    """A method's mistakes over all splits, by default the best's, for up to 20 classes."""
    ax, confusions = _axes(ax), Confusions.of(comparison, method)
    if not confusions.pairs:
        ax.text(0.5, 0.5, "No mistakes", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax
    table, labels = confusions.table, [comparison.classes[number] for number in confusions.shown]
    places = np.arange(len(labels))
    ax.pcolormesh(places, places, table, cmap="Blues", vmin=0, edgecolor="white", linewidth=0.5)
    for row, column in np.argwhere(table).tolist():
        ink = "white" if table[row, column] > 0.55 * table.max() else "black"
        ax.text(column, row, str(table[row, column]), ha="center", va="center", color=ink, size=8)
    if max(map(len, labels)) <= _LONGEST_COLUMN_LABEL:
        names = [_literal(label) for label in labels]
        ax.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(places, names)
    else:  # write each label once, and letter the columns
        names = [
            _literal(f"{label} ({letter})", 60)
            for label, letter in zip(labels, confusions.letters, strict=True)
        ]
        ax.set_xticks(places, confusions.letters, size=7)
        ax.set_yticks(places, names, size=7)
    ax.set(xlabel="Taken for", ylabel="True label", ylim=(len(labels) - 0.5, -0.5))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax


def plot_directions(
    estimator: Any,
    shape: tuple[int, ...] | None = None,
    ax: Axes | None = None,
    *,
    order: Literal["C", "F"] = "C",
    n_directions: int = 16,
) -> Axes:
    """A fitted linear method's leading directions as pictures: eigenfaces, for PCA on faces.

    ``shape`` is (height, width) or (height, width, 3), and by default a square. ``order="F"``
    reads pixels column by column, as ``.mat`` files of faces hold them. Each picture has its own
    scale, with zero as mid grey.
    """
    check_choice("order", order, ["C", "F"])
    if not isinstance(n_directions, int | np.integer) or n_directions < 1:
        raise ParameterError(f"n_directions must be a whole number from 1, not {n_directions!r}")
    if not hasattr(estimator, "components_"):
        raise ParameterError(
            f"{type(estimator).__name__} has no directions to show; give a fitted linear method"
        )
    directions = np.asarray(estimator.components_)[:n_directions]
    shape = _picture_shape(shape, directions.shape[1])
    ax, columns, height = _axes(ax), math.ceil(math.sqrt(len(directions))), shape[0] / shape[1]
    for place, direction in enumerate(directions):
        picture = 0.5 + direction.reshape(shape, order=order) / (2 * abs(direction).max() or 1)
        x, y = 1.06 * (place % columns), (height + 0.22) * (place // columns)
        ax.imshow(picture, extent=(x, x + 1, y + height, y), cmap="gray", vmin=0, vmax=1)
        ax.text(x + 0.5, y - 0.04, str(place + 1), ha="center", size=8)
    ax.set(xlim=(0, 1.06 * columns - 0.06), ylim=(y + height, -0.2))
    ax.set_axis_off()
    return ax


def plot_gist_maps(photo: Any, ax: Axes | None = None) -> Axes:
    """A photo and its 34 gist maps, each on its own scale."""
    from eigenlens.features.gist import MAP_NAMES, gist_maps
    from eigenlens.features.registry import build_extractor
    from eigenlens.imaging.photo import read_photo

    ax, pixels = _axes(ax), read_photo(photo, build_extractor("gist").fit_size)[0]
    places = [(row, column) for row in range(3) for column in range(6)]
    places += [(3 + level // 2, 4 * (level % 2) + turn) for level in range(4) for turn in range(4)]
    tiles = [
        *zip(gist_maps(pixels), MAP_NAMES, places, [1] * 34, strict=True),
        (pixels, "photo", (0, 6), 2.05),
    ]
    for image, name, (row, column), side in tiles:
        x, y = 1.05 * column, 1.25 * row
        ax.imshow(image, extent=(x, x + side, y + side, y), cmap="magma", vmin=0)
        ax.text(x + side / 2, y - 0.04, name, ha="center", size=6)
    ax.set(xlim=(0, 8.4), ylim=(6.05, -0.2))
    ax.set_axis_off()
    return ax


def _error_label(comparison: Results) -> str:
    return "Balanced error (%)" if comparison.protocol["balanced"] else "Error (%)"


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _picture_shape(shape: tuple[int, ...] | None, n_features: int) -> tuple[int, ...]:
    shape = (math.isqrt(n_features),) * 2 if shape is None else tuple(shape)
    if math.prod(shape) != n_features or len(shape) < 2 or shape[2:] not in ((), (3,)):
        raise ParameterError(
            f"a direction of {n_features:,} numbers is no picture of shape {shape}; "
            "give shape=(height, width) or (height, width, 3)"
        )
    return shape


def _literal(text: str, line_length: int = 26) -> str:
    """Wrapped but never cut, as names may differ only at the end; never read as mathematics."""
    return textwrap.fill(printable(text), line_length).replace("$", r"\$")
