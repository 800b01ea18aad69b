"""A comparison as a table for a spreadsheet or a paper."""

import csv
import io
from statistics import median_low

from eigenlens.evaluation.results import Results
from eigenlens.text import printable, spreadsheet_cell

RECONSTRUCTION_NOTE = "A reconstruction from a description in words, not the authors' algorithm."
_LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "[": "{[}", "*": "{*}", "†": r"$^\dagger$"}
)


def as_csv(comparison: Results) -> str:
    text = io.StringIO()
    columns = [
        "method",
        "reconstruction",
        "error",
        "spread",
        "dimensions",
        "fit_seconds",
        "failure",
    ]
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for result in comparison.methods:
        writer.writerow(
            result.as_dict()
            | {
                "method": spreadsheet_cell(result.name),
                "failure": spreadsheet_cell(result.failure or ""),
                "dimensions": "" if result.failure else median_low(result.dimensions),
            }
        )
    return text.getvalue()


def as_latex(comparison: Results) -> str:
    """A tabular that needs no package."""
    lines = [f"% {printable(sentence)}" for sentence in comparison.protocol["summary"]]
    lines += [r"\begin{tabular}{lrrr}", r"\hline"]
    lines += [r"Method & Error (\%) & Dimensions & Fit (s) \\", r"\hline"]
    for result in comparison.methods:
        cells = "failed & &"
        if not result.failure:
            spread = rf" \pm {100 * result.spread:.1f}" if len(result.errors) > 1 else ""
            cells = (
                f"${100 * result.error:.1f}{spread}$ & {median_low(result.dimensions)} & "
                f"{result.fit_seconds:.3f}"
            )
        lines.append(rf"{printable(result.marked_title).translate(_LATEX_ESCAPES)} & {cells} \\")
    lines.append(r"\hline")
    if any(result.reconstruction for result in comparison.methods):
        lines.append(
            rf"\multicolumn{{4}}{{l}}{{\footnotesize $^\dagger$ {RECONSTRUCTION_NOTE}}} \\"
        )
    return "\n".join([*lines, r"\end{tabular}", ""])
