"""A comparison as one HTML file that needs nothing else."""

import base64
import os
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from eigenlens.errors import PhotoError
from eigenlens.evaluation.report import charts
from eigenlens.evaluation.report.confusions import Confusions
from eigenlens.evaluation.report.drawings import CurvePanel, dot_paths
from eigenlens.evaluation.report.tables import RECONSTRUCTION_NOTE
from eigenlens.evaluation.results import Results
from eigenlens.evaluation.significance import LEVEL
from eigenlens.files import replacing
from eigenlens.imaging.photo import thumbnail_jpeg
from eigenlens.subspace.catalogue import NO_PROJECTION
from eigenlens.text import counted

_MISTAKES_SHOWN = 8


def write_report(comparison: Results, path: str | os.PathLike[str]) -> None:
    environment = Environment(
        loader=PackageLoader("eigenlens.evaluation.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.tests["one_direction"] = charts.has_one_direction
    best, projections = comparison.methods[0], charts.projections(comparison)
    panel = CurvePanel(charts.CurveFrame.of(comparison))
    mistaken_rows, mistakes = _worst_mistakes(comparison)
    page = environment.get_template("report.html").render(
        comparison=comparison,
        best=best,
        baseline=comparison[NO_PROJECTION],
        leaders={result.name for result in comparison.leaders},
        close_behind=[result for result in comparison.leaders if result.standing == "tied"],
        level=LEVEL,
        longest_bar=max(result.error + result.spread for result in comparison.finished) or 1,
        reconstruction_note=RECONSTRUCTION_NOTE,
        projections=projections,
        panel=panel,
        all_curves="".join(map(panel.path, projections)),
        views=[(result, dot_paths(comparison, result)) for result in projections],
        confusions=Confusions.of(comparison),
        mistakes=mistakes,
        mistaken_rows=mistaken_rows,
        charts=charts,
        counted=counted,
    )
    with replacing(Path(path)) as temporary:
        temporary.write_text(page, "utf-8", "backslashreplace")


def _worst_mistakes(comparison: Results) -> tuple[int, list[dict[str, Any]]]:
    """How many photos the best method got wrong, and the worst beside what misled it most often."""
    photos, y = comparison.photos, comparison.y
    if photos is None:
        return 0, []
    tested, nearest = comparison.outcomes()
    wrong = y[tested] != y[nearest]
    times_wrong, mistakes = Counter(tested[wrong].tolist()), []
    how_far = np.bincount(tested[wrong], np.concatenate(comparison.methods[0].misses)[wrong])
    worst = sorted(times_wrong, key=lambda row: (-times_wrong[row], -how_far[row]))
    for row in worst[:_MISTAKES_SHOWN]:
        rival = Counter(nearest[wrong & (tested == row)].tolist()).most_common(1)[0][0]
        try:
            pair = [_card(photos[each], comparison.classes[y[each]]) for each in (row, rival)]
        except PhotoError:  # moved since it was described
            continue
        mistakes.append(
            {"pair": pair, "times": times_wrong[row], "tested": int((tested == row).sum())}
        )
    return len(times_wrong), mistakes


def _card(photo: Any, label: str) -> dict[str, str]:
    return {
        "label": label,
        "name": Path(photo).name if isinstance(photo, str | os.PathLike) else "",
        "picture": "data:image/jpeg;base64,"
        + base64.b64encode(thumbnail_jpeg(photo, 320)).decode(),
    }
