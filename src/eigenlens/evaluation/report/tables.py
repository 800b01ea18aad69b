"""Comparisons as tables for a spreadsheet or a paper."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from statistics import median_low
from typing import Any

from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.text import printable, spreadsheet_cell

RECONSTRUCTION_NOTE = "A reconstruction from a description in words, not the authors' algorithm."
TIE_NOTE = "Not significantly worse than the lowest error (paired test, 5% level)."
_CSV_COLUMNS = (
    "method",
    "reconstruction",
    "error",
    "spread",
    "dimensions",
    "fit_seconds",
    "failure",
    "p_value",
    "standing",
)
_LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "†": r"$^\dagger$"}
)


def as_csv(comparison: Results) -> str:
    return _csv(_CSV_COLUMNS, _csv_rows(comparison))


def columns_as_csv(columns: Mapping[str, Results]) -> str:
    rows = (
        row | {"data": spreadsheet_cell(title)}
        for title, comparison in columns.items()
        for row in _csv_rows(comparison)
    )
    return _csv(("data", *_CSV_COLUMNS), rows)


def as_latex(comparison: Results) -> str:
    """A tabular that needs no package."""
    rows = [
        [_escaped(result.marked_title), _latex_error(result)]
        + (["", ""] if result.failure else [result.dimensions_text, f"{result.fit_seconds:.3f}"])
        for result in comparison.methods
    ]
    return _tabular([r"Error (\%)", "Dimensions", "Fit (s)"], rows, {"": comparison})


def columns_as_latex(columns: Mapping[str, Results]) -> str:
    rows = [[_escaped(title), *cells] for title, *cells in method_rows(columns, _latex_error)]
    return _tabular(list(map(_escaped, columns)), rows, columns)


def method_rows(
    columns: Mapping[str, Results], cell: Callable[[MethodResult], str]
) -> Iterator[list[str]]:
    """A title and a cell for each column, with the methods in the order asked for."""
    first = next(iter(columns.values()))
    for name in first.protocol["methods"]:
        yield [first[name].marked_title, *(cell(each[name]) for each in columns.values())]


def _csv_rows(comparison: Results) -> Iterator[dict[str, Any]]:
    for result in comparison.methods:
        yield result.as_dict() | {
            "method": spreadsheet_cell(result.name),
            "failure": spreadsheet_cell(result.failure or ""),
            "dimensions": "" if result.failure else median_low(result.dimensions),
        }


def _csv(header: Iterable[str], rows: Iterable[dict[str, Any]]) -> str:
    writer = csv.DictWriter(
        text := io.StringIO(), list(header), extrasaction="ignore", lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _latex_error(result: MethodResult) -> str:
    if result.failure:
        return "failed"
    mean = f"{100 * result.error:.1f}"
    marked = {"best": rf"\mathbf{{{mean}}}", "tied": rf"\underline{{{mean}}}"}
    spread = rf" \pm {100 * result.spread:.1f}" if len(result.errors) > 1 else ""
    return f"${marked.get(result.standing, mean)}{spread}$"


def _tabular(header: list[str], rows: list[list[str]], columns: Mapping[str, Results]) -> str:
    lines = [
        f"% {printable(f'{title}: ' * bool(title) + sentence)}"
        for title, comparison in columns.items()
        for sentence in comparison.protocol["summary"]
    ]
    head, *body = (" & ".join(row) + r" \\" for row in [["Method", *header], *rows])
    lines += [
        rf"\begin{{tabular}}{{l{'r' * len(header)}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
    ]
    notes = [_escaped(f"Error in %. Bold: the lowest. Underlined: n{TIE_NOTE[1:]}")]
    if any(result.reconstruction for each in columns.values() for result in each.methods):
        notes.append(_escaped(f"† {RECONSTRUCTION_NOTE}"))
    lines += [rf"\multicolumn{{{1 + len(header)}}}{{l}}{{\scriptsize {note}}} \\" for note in notes]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)
