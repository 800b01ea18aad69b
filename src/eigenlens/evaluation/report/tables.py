"""Comparisons as tables for a spreadsheet or a paper."""

import csv
import io
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from statistics import fmean, median_low
from typing import Any

from eigenlens.evaluation.results import MethodResult, Results
from eigenlens.evaluation.significance import LEVEL
from eigenlens.text import printable, spreadsheet_cell

RECONSTRUCTION_NOTE = "A reconstruction from a description in words, not the authors' algorithm."
_NOTE_WIDTH = 80  # a longer line would widen the table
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
    "shrinkage",
    "rescaled",
)
_LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "†": r"$^\dagger$"}
    | {"±": r"$\pm$"}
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
        cells = (_other_width(each, each[name]) + cell(each[name]) for each in columns.values())
        yield [first[name].marked_title, *cells]


def _other_width(comparison: Results, result: MethodResult) -> str:
    asked = comparison.protocol["dimensions"]
    if result.failure or not asked or set(result.dimensions) == {asked}:
        return ""
    return f"[{result.dimensions_text}] "


def legend(columns: Mapping[str, Results], spread: str, best: str, tied: str) -> Iterator[str]:
    """How to read a table, given how its spread, its best and its ties are marked."""
    protocol = next(iter(columns.values())).protocol
    repeated = any(len(each.splits) > 1 for each in columns.values())
    yield (
        f"{'Balanced error' if protocol['balanced'] else 'Error'} in %"
        + f": the mean over the splits, and {spread} its standard deviation" * repeated
        + "."
    )
    meanings = {
        "per_class": "the training rows a class",
        "fraction": "the share that is trained on",
        "splits": "the given splits",
        "dimensions": "the dimensions",
    }
    if "" not in columns and (shown := [text for key, text in meanings.items() if protocol[key]]):
        yield f"A heading names the data set, then {', then '.join(shown)}."
        if protocol["dimensions"]:
            yield "[N]: the method has N dimensions instead."
    yield (
        f"{best}: the lowest error. {tied}: not significantly worse "
        f"(paired test, {LEVEL:.0%} level, Holm's correction)."
    )


def notes(columns: Mapping[str, Results]) -> Iterator[str]:
    """Each caution once, with the columns that it concerns unless that is all of them."""
    cautions = {title: comparison.cautions for title, comparison in columns.items()}
    for caution in dict.fromkeys(chain(*cautions.values())):
        titles = [title for title in columns if caution in cautions[title]]
        yield f"{'; '.join(titles)}: " * (len(titles) < len(columns)) + caution
    if any(result.reconstruction for each in columns.values() for result in each.methods):
        yield f"† {RECONSTRUCTION_NOTE}"


def _csv_rows(comparison: Results) -> Iterator[dict[str, Any]]:
    for result in comparison.methods:
        row = result.as_dict() | {
            "method": spreadsheet_cell(result.name),
            "failure": spreadsheet_cell(result.failure or ""),
            "dimensions": "" if result.failure else median_low(result.dimensions),
            "rescaled": "",
        }
        if result.shrinkages and not result.failure:
            row |= {"shrinkage": median_low(result.shrinkages), "rescaled": fmean(result.rescaled)}
        yield row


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
    for note in [*legend(columns, "after ±", "Bold", "Underlined"), *notes(columns)]:
        lines += [
            rf"\multicolumn{{{1 + len(header)}}}{{l}}{{\scriptsize {_escaped(line)}}} \\"
            for line in textwrap.wrap(note, _NOTE_WIDTH)
        ]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)
