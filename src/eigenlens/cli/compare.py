"""The compare command."""

import json
import os
import sys
from collections.abc import Callable
from enum import StrEnum
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from eigenlens.cli import options
from eigenlens.cli.output import Output, chosen_format, results_to
from eigenlens.cli.terminal import progress_bar, say, write_utf8
from eigenlens.subspace.catalogue import METHODS


class Metric(StrEnum):
    auto = "auto"
    cosine = "cosine"
    euclidean = "euclidean"


def compare(
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA...",
            help="Label folders, a CSV, or a .mat or .npz matrix. Several make a paper's table.",
        ),
    ],
    features: options.Features = options.DEFAULT_FEATURES,
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B,...",
            help=f"By default {', '.join(METHODS)}. Also auto, isomap, lle, kernel-NAME, all, and "
            "your own as module:Class. Add parameters as in isft:n_components=30, and values to "
            "tune as in lda:shrinkage=0.1/0.5.",
        ),
    ] = None,
    per_class: Annotated[
        list[str] | None, Option(metavar="N,...", help="Train on N rows of each class.")
    ] = None,
    fraction: Annotated[
        list[str] | None,
        Option(metavar="F,...", help="Train on this share of each class; by default 0.5."),
    ] = None,
    splits: Annotated[
        list[str] | None,
        Option(
            metavar="FILE[:KEY,...]",
            help="An .npz of training row numbers from 0, a split a row. Once for each DATA.",
        ),
    ] = None,
    n_splits: Annotated[
        int | None, Option(min=1, metavar="N", help="By default 10, or all the given splits.")
    ] = None,
    test: Annotated[
        Path | None, Option(metavar="DATA", help="Test on this, not on the remaining rows.")
    ] = None,
    unlabelled: options.Unlabelled = None,
    unlabelled_fraction: Annotated[
        float, Option(help="Give SDA this share of the remaining rows, and test no method on them.")
    ] = 0.0,
    seed: Annotated[int, Option(min=0, help="Draws the splits.")] = 0,
    unit_length: Annotated[bool, Option("--unit-length", help="Scale rows to length 1.")] = False,
    metric: Annotated[
        Metric | None, Option(help="By default each method's training rows choose.")
    ] = None,
    textbook: Annotated[
        bool, Option("--textbook", help="Deng Cai's conventions, and Euclidean distance.")
    ] = False,
    balanced: Annotated[
        bool, Option("--balanced", help="Weigh all classes alike in the error, however small.")
    ] = False,
    dimensions: Annotated[
        list[str] | None,
        Option(metavar="N,...", help="Give the methods N dimensions, a column for each N."),
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a report with plots.")
    ] = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    latex: Annotated[bool, Option("--latex", help="Print a LaTeX table.")] = False,
    output: Output = None,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Compare subspace methods on your data, as the papers do."""
    form = chosen_format(output, json=as_json, csv=as_csv, latex=latex)
    from eigenlens.cli.rankings import show_columns, show_comparison
    from eigenlens.evaluation.methods import compared_methods
    from eigenlens.evaluation.protocol import Protocol
    from eigenlens.evaluation.table import compare_table

    sys.path.append(os.getcwd())  # for module:Class; last, so that it hides no library
    with options.as_usage("--methods"):
        compared_methods(methods, textbook)
    counts = _numbers(per_class, int, "--per-class")
    shares = _numbers(fraction, float, "--fraction")
    widths = _numbers(dimensions, int, "--dimensions")
    if min(widths, default=1) < 1:
        raise BadParameter("give numbers from 1", param_hint="--dimensions")
    given = [_split_specs(spec) for spec in splits or []]
    given = [list(chain(*given))] if given and len(data) == 1 else given
    with options.as_usage("the splits"):
        for count, share in product(counts or [None], shares or [None]):
            Protocol(count, share, splits or None, n_splits, unlabelled_fraction, seed)
    several = max(len(data), len(counts), len(shares), len(widths), *map(len, given)) > 1
    if report and several:
        raise BadParameter(
            "a report covers one data set at one training size and dimension", param_hint="--report"
        )
    if report:
        options.check_report_path(report)
    with results_to(output, *data, test, *unlabelled or ()):
        with (
            options.photo_runner(scheduler, no_cache) as runner,
            progress_bar("Fitting") as progress,
        ):
            table = compare_table(
                data,
                per_class=counts,
                fraction=shares,
                splits=given,
                dimensions=widths,
                methods=methods,
                features=options.chosen_features(features, weights),
                n_splits=n_splits,
                test=test,
                unlabelled=unlabelled[0]
                if unlabelled and len(unlabelled) == 1
                else unlabelled or None,
                unlabelled_fraction=unlabelled_fraction,
                seed=seed,
                unit_length=unit_length,
                metric=metric.value if metric else None,
                textbook=textbook,
                balanced=balanced,
                runner=runner,
                progress=progress,
            )
        first = next(iter(table.columns.values()))
        found = table if several else first
        if form:
            write_utf8()
            writers = {"csv": found.to_csv, "latex": found.to_latex}
            print(writers.get(form, lambda: json.dumps(found.as_dict()))().rstrip("\n"))
        elif several:
            show_columns(table.columns)
        else:
            show_comparison(first)
    if report:
        first.write_report(report)
        if not form:
            say(f"Wrote {report}")


def _numbers(given: list[str] | None, kind: Callable[[str], Any], option: str) -> list[Any]:
    try:
        return list(dict.fromkeys(kind(each) for text in given or [] for each in text.split(",")))
    except ValueError:
        raise BadParameter("give numbers with commas between them", param_hint=option) from None


def _split_specs(text: str) -> list[str]:
    """FILE:A,B stands for FILE:A and FILE:B."""
    if text.lower().endswith(".npz") or ":" not in text:
        return [text]
    file, _, keys = text.rpartition(":")
    return [f"{file}:{key.strip()}" for key in keys.split(",")]
