"""A comparison as one HTML file that needs nothing else."""

import base64
import io
import os
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from eigenlens.errors import PhotoError
from eigenlens.evaluation import plots
from eigenlens.evaluation.results import Results
from eigenlens.evaluation.tables import RECONSTRUCTION_NOTE
from eigenlens.files import replacing
from eigenlens.sources.photo import thumbnail_jpeg

_MISTAKES_SHOWN = 8


def write_report(comparison: Results, path: str | os.PathLike[str]) -> None:
    best, finished = comparison.methods[0], comparison.finished
    tested, nearest = comparison.outcomes()
    wrong = comparison.y[tested] != comparison.y[nearest]
    involved = min(
        plots.MOST_CLASSES, len({*comparison.y[tested[wrong]], *comparison.y[nearest[wrong]]})
    )
    environment = Environment(
        loader=PackageLoader("eigenlens.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    page = environment.get_template("report.html").render(
        comparison=comparison,
        best=best,
        baseline=comparison["none"],
        longest_bar=max(result.error + result.spread for result in finished) or 1,
        median=median_low,
        reconstruction_note=RECONSTRUCTION_NOTE,
        curves=_drawn(
            partial(plots.plot_error_by_dimension, comparison), 9.6, max(4.6, 0.25 * len(finished))
        ),
        views=[
            (result, _drawn(partial(plots.plot_subspace, comparison, result.name), 2.5, 2.5))
            for result in finished
            if result.view is not None
        ],
        legend=[
            (comparison.classes[number], to_hex(colour))
            for number, colour in zip(
                plots.coloured_classes(comparison), plots.COLOURS, strict=False
            )
        ],
        confusions=involved
        and _drawn(
            partial(plots.plot_confusions, comparison), 3.2 + 0.3 * involved, 2 + 0.27 * involved
        ),
        mistakes=_worst_mistakes(comparison),
    )
    with replacing(Path(path)) as temporary:
        temporary.write_text(page, "utf-8", "backslashreplace")


def _drawn(plot: Callable[..., Any], width: float, height: float) -> str:
    figure, drawing = Figure((width, height), layout="constrained"), io.BytesIO()
    # Text stays text, so the browser finds glyphs that Matplotlib's font lacks.
    with matplotlib.rc_context({"svg.fonttype": "none", "font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        plot(ax=figure.add_subplot())
        figure.savefig(
            drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Type", "Format"])
        )
    return _embedded("image/svg+xml", drawing.getvalue())


def _worst_mistakes(comparison: Results) -> list[dict[str, Any]]:
    """The photos that the best method got wrong most often, beside what misled it most often."""
    photos, y = comparison.photos, comparison.y
    if photos is None:
        return []
    tested, nearest = comparison.outcomes()
    wrong = y[tested] != y[nearest]
    mistakes = []
    for row, times in Counter(tested[wrong].tolist()).most_common(_MISTAKES_SHOWN):
        rival = Counter(nearest[wrong & (tested == row)].tolist()).most_common(1)[0][0]
        try:
            pair = [_card(photos[each], comparison.classes[y[each]]) for each in (row, rival)]
        except PhotoError:  # moved since it was described
            continue
        mistakes.append({"pair": pair, "times": times, "tested": int((tested == row).sum())})
    return mistakes


def _card(photo: Any, label: str) -> dict[str, str]:
    return {
        "label": label,
        "name": Path(photo).name if isinstance(photo, str | os.PathLike) else "",
        "picture": _embedded("image/jpeg", thumbnail_jpeg(photo, 320)),
    }


def _embedded(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
