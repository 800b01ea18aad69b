"""What the commands say about a comparison."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from eigenlens.cli.terminal import say, show_table

if TYPE_CHECKING:
    from eigenlens.evaluation.results import MethodResult, Results


def show_comparison(comparison: "Results") -> None:
    for sentence in comparison.protocol["summary"]:
        say(sentence)
    say()
    rows = [
        (
            result.title + "*" * result.reconstruction,
            f"{100 * result.error:.1f}",
            f"{100 * result.spread:.1f}" if len(result.errors) > 1 else "-",
            result.dimensions_text,
            f"{result.fit_seconds:.3f}",
            result.standing + f" (p={result.p_value:.2g})" * (result.standing != "best"),
        )
        for result in comparison.finished
    ]
    show_table(["Method", "Error %", "Spread", "Dimensions", "Fit (s)", "Standing"], rows)
    _show_notes([("", comparison)])


def show_columns(columns: Mapping[str, "Results"]) -> None:
    from eigenlens.evaluation.tables import TIE_NOTE, method_rows

    for title, comparison in columns.items():
        say(f"{title}: {' '.join(comparison.protocol['summary'])}")
        say()
    rows = ([title.replace("†", "*"), *cells] for title, *cells in method_rows(columns, _cell))
    show_table(["Error %", *columns], rows)
    say(f"< The lowest error.  = {TIE_NOTE}")
    _show_notes((f" on {title}", comparison) for title, comparison in columns.items())


def _cell(result: "MethodResult") -> str:
    if result.failure:
        return "failed  "
    spread = f" ({100 * result.spread:.1f})" if len(result.errors) > 1 else ""
    return f"{100 * result.error:.1f}{spread} " + {"best": "<", "tied": "="}.get(
        result.standing, " "
    )


def _show_notes(comparisons: Iterable[tuple[str, "Results"]]) -> None:
    from eigenlens.evaluation.tables import RECONSTRUCTION_NOTE

    results = [(where, result) for where, each in comparisons for result in each.methods]
    for where, result in results:
        if result.failure:
            say(f"{result.title}{'*' * result.reconstruction} failed{where}: {result.failure}")
    if any(result.reconstruction for _, result in results):
        say(f"* {RECONSTRUCTION_NOTE}")
