"""Comparisons of methods, as a terminal shows them."""

from collections.abc import Mapping

from eigenlens.cli.terminal import say, show_table
from eigenlens.evaluation.report.tables import legend, method_rows, notes
from eigenlens.evaluation.results import MethodResult, Results


def show_comparison(comparison: Results) -> None:
    for sentence in comparison.protocol["summary"]:
        say(sentence)
    say()
    rows = [
        (
            _plain(result.marked_title),
            f"{100 * result.error:.1f}",
            f"{100 * result.spread:.1f}" if len(result.errors) > 1 else "-",
            result.dimensions_text,
            result.shrinkage_text or "-",
            f"{result.fit_seconds:.3f}",
            result.standing + f" (p={result.p_value:.2g})" * (result.standing != "best"),
        )
        for result in comparison.finished
    ]
    header = ["Method", "Error %", "Spread", "Dimensions", "Shrinkage", "Fit (s)", "Standing"]
    show_table(header, rows)
    if len(comparison.splits) > 1:
        say("The spread is the standard deviation over the splits; a range covers them all.")
    _show_notes({"": comparison})


def show_columns(columns: Mapping[str, Results]) -> None:
    for title, comparison in columns.items():
        say(f"{title}: {' '.join(comparison.protocol['summary'])}")
        say()
    rows = ([_plain(title), *cells] for title, *cells in method_rows(columns, _cell))
    show_table(["Error %", *columns], rows)
    for sentence in legend(columns, "in parentheses", '"<"', '"="'):
        say(sentence)
    _show_notes(columns)


def _cell(result: MethodResult) -> str:
    if result.failure:
        return "failed  "
    spread = f" ({100 * result.spread:.1f})" if len(result.errors) > 1 else ""
    mark = {"best": "<", "tied": "="}.get(result.standing, " ")
    return f"{100 * result.error:.1f}{spread} {mark}"


def _show_notes(columns: Mapping[str, Results]) -> None:
    for title, comparison in columns.items():
        for result in comparison.failed:
            where = f" on {title}" * bool(title)
            say(f"{_plain(result.marked_title)} failed{where}: {result.failure}")
    for note in notes(columns):
        say(_plain(note))


def _plain(text: str) -> str:
    """Not every terminal has a dagger."""
    return text.replace("†", "*")
