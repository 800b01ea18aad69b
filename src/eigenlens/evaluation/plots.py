"""Plots of a comparison and of the gist. Each draws on the axes given, and returns them."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter, ScalarFormatter

from eigenlens.errors import ParameterError
from eigenlens.evaluation.results import Results
from eigenlens.numerics.arrays import spread_sample
from eigenlens.subspace.catalogue import NO_PROJECTION
from eigenlens.text import printable

COLOURS = tuple(colormaps["tab10"](i) for i in (0, 1, 2, 3, 4, 5, 6, 8, 9))
_MUTED = "#c4c8cf"
_MOST_POINTS = 1200
MOST_CLASSES = 20


def plot_ranking(comparison: Results, ax: Axes | None = None) -> Axes:
    """Each method's mean error, with its spread over the splits."""
    ax, results = _axes(ax), comparison.finished
    ax.barh(
        range(len(results)),
        [100 * result.error for result in results],
        xerr=[100 * result.spread for result in results],
        color=[_MUTED if result.name == NO_PROJECTION else COLOURS[0] for result in results],
        height=0.62,
        error_kw={"linewidth": 1},
    )
    ax.set_yticks(range(len(results)), [_literal(result.marked_title, 44) for result in results])
    ax.set(xlabel="Error (%)", ylim=(len(results) - 0.4, -0.6), xlim=(0, None))
    return ax


def plot_error_by_dimension(comparison: Results, ax: Axes | None = None) -> Axes:
    """Error against the number of leading directions kept, with the baseline as a level line."""
    ax, results = _axes(ax), comparison.finished
    lines, widest = [], 2
    for rank, result in enumerate(results):
        if result.name == NO_PROJECTION:
            lines.append(
                ax.axhline(100 * result.error, color="black", linestyle=":", linewidth=1.4)
            )
            continue
        curve = result.error_by_dimension
        widest = max(widest, *curve)
        lines += ax.plot(
            list(curve),
            100 * np.array(list(curve.values())),
            color=COLOURS[rank % len(COLOURS)],
            linestyle=("-", "--", "-.")[rank // len(COLOURS) % 3],
            linewidth=2.2 if rank == 0 else 1.3,
            marker="o",
            markersize=4,
            markevery=[-1],
            zorder=100 - rank,
        )
    if widest > 12:
        ax.set_xscale("log")
        ax.set_xticks([k for k in (1, 2, 5, 10, 20, 50, 100, 200, 500) if k <= widest])
        ax.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    # One or two directions are always poor; show the range where the methods differ.
    top = min(ax.get_ylim()[1], max(10, 200 * max(result.error for result in results)))
    bottom = max(0, 100 * results[0].error - 0.12 * top) - 0.01 * top
    visible = [k for r in results for k, e in r.error_by_dimension.items() if 100 * e <= top]
    ax.set(xlabel="Dimensions", ylabel="Error (%)", ylim=(bottom, top))
    if widest > 12:
        ax.set_xlim(left=max(0.95, min(*visible, widest) - 1))
    ax.grid(color="#e6e8ec")
    names = [_literal(result.marked_title, 34) for result in results]
    ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    return ax


def plot_subspace(comparison: Results, method: str, ax: Axes | None = None) -> Axes:
    """The first split's test rows along a method's two best directions, nine classes in colour."""
    result = comparison[method]
    if result.view is None:
        raise ParameterError(f"{method} has no subspace to show")
    ax, y = _axes(ax), comparison.y[comparison.splits[0].test]
    shown = spread_sample(np.argsort(y, kind="stable"), _MOST_POINTS)
    points, y = result.view[shown], y[shown]
    if points.shape[1] == 1:  # spread the rows out upwards
        points = np.column_stack([points, np.random.default_rng(0).random(len(points))])
    coloured = coloured_classes(comparison)
    size = float(np.clip(4000 / len(y), 6, 22))
    (across, up), grey = points.T, ~np.isin(y, coloured)
    ax.scatter(across[grey], up[grey], s=0.7 * size, color=_MUTED, linewidths=0)
    size = float(np.clip(2000 / max(1, (~grey).sum()), size, 22))  # a few must stand out
    for number, colour in zip(coloured, COLOURS, strict=False):
        name = _literal(comparison.classes[number])
        ax.scatter(
            across[y == number], up[y == number], s=size, color=colour, linewidths=0, label=name
        )
    ax.set(xticks=[], yticks=[], title=_literal(result.marked_title))
    ax.spines[:].set(visible=True, color=_MUTED)
    return ax


def coloured_classes(comparison: Results) -> list[int]:
    """The classes with most rows in the 2-D views."""
    sizes = np.bincount(comparison.y[comparison.splits[0].test])
    return sorted(int(c) for c in np.argsort(-sizes, kind="stable")[: len(COLOURS)] if sizes[c])


def plot_confusions(comparison: Results, method: str | None = None, ax: Axes | None = None) -> Axes:
    """A method's mistakes over all splits, by default the best's, for up to 20 classes."""
    ax = _axes(ax)
    truth, guess = (comparison.y[rows] for rows in comparison.outcomes(method))
    pairs, counts = np.unique(
        np.column_stack([truth, guess])[truth != guess], axis=0, return_counts=True
    )
    worst_first = pairs[np.argsort(-counts, kind="stable")].ravel().tolist()
    shown = sorted(list(dict.fromkeys(worst_first))[:MOST_CLASSES])
    if not shown:
        ax.text(0.5, 0.5, "No mistakes", ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax
    table = np.zeros((len(shown),) * 2, int)
    for (row, column), count in zip(pairs, counts, strict=True):
        if row in shown and column in shown:
            table[shown.index(row), shown.index(column)] = count
    ax.pcolormesh(
        *[np.arange(len(shown))] * 2, table, cmap="Blues", vmin=0, edgecolor="white", linewidth=0.5
    )
    for row, column in np.argwhere(table):
        ink = "white" if table[row, column] > 0.55 * table.max() else "black"
        ax.text(column, row, str(table[row, column]), ha="center", va="center", color=ink, size=8)
    names = [_literal(comparison.classes[number]) for number in shown]
    ax.set_xticks(range(len(shown)), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(shown)), names)
    ax.set(xlabel="Taken for", ylabel="True label", ylim=(len(shown) - 0.5, -0.5))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return ax


def plot_gist_maps(photo: Any, ax: Axes | None = None) -> Axes:
    """A photo and its 34 gist maps, each on its own scale."""
    from eigenlens.features.gist import MAP_NAMES, gist_maps
    from eigenlens.features.registry import build_extractor
    from eigenlens.sources.photo import read_photo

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


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _literal(text: str, longest: int = 26) -> str:
    """Short, and never read as mathematics."""
    text = printable(text)
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("$", r"\$")
