"""The demo command: the paper's pipeline on a rendered street."""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from eigenlens.cli.options import check_report_path
from eigenlens.cli.terminal import progress_bar, say, show_table

_BUILDINGS, _VIEWS, _TRAINING_VIEWS = 12, 20, 5
_PAPER_METHODS = ["pca", "lda", "lpp", "slpp", "sda"]


def demo(
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Where to write the report; by default a new file here."),
    ] = None,
) -> None:
    """Run the paper's pipeline on a rendered street. It needs no download."""
    from eigenlens import Recognizer, compare
    from eigenlens.cli.rankings import show_comparison
    from eigenlens.sources.street import render_street

    names = (Path(f"eigenlens-demo{f'-{n}' if n > 1 else ''}.html") for n in count(1))
    report = report or next(name for name in names if not name.exists())
    check_report_path(report)
    say(f"Rendering {_BUILDINGS} buildings, each in {_VIEWS} views. These photos are synthetic.")
    photos, labels = render_street(_BUILDINGS, _VIEWS)
    taught = [row for row in range(len(photos)) if row % _VIEWS < _TRAINING_VIEWS]
    new = [row for row in range(len(photos)) if row % _VIEWS >= _TRAINING_VIEWS]
    model = Recognizer("gist").fit([photos[row] for row in taught], [labels[row] for row in taught])
    answers = dict(zip(new, model.identify([photos[row] for row in new]), strict=True))
    right = sum(answer.label == labels[row] for row, answer in answers.items())
    say(f"From {_TRAINING_VIEWS} views of each, it named {right} of the other {len(new)} rightly.")
    say()
    show_table(
        ["A new view of", "Named", "Confidence"],
        [
            (labels[row], answers[row].label or "(unknown)", f"{answers[row].confidence:.0%}")
            for row in new[:: 2 * (_VIEWS - _TRAINING_VIEWS)]
        ],
    )
    say()
    say("The paper's five methods, side by side:")
    with progress_bar("Fitting") as progress:
        found = compare(
            photos,
            labels,
            features="gist",
            methods=_PAPER_METHODS,
            per_class=_TRAINING_VIEWS,
            n_splits=5,
            unlabelled_fraction=0.3,
            progress=progress,
        )
    found.protocol["data"] = "a synthetic street"
    show_comparison(found)
    found.write_report(report)
    say()
    say("Real photos are harder. To try yours, put each building's photos in a folder of its own:")
    say("  eigenlens train photos/ -o town.eigenlens")
    say("  eigenlens identify town.eigenlens new.jpg")
    say()
    say(f"Report with plots: {report.resolve()}")
