"""The compare command."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eigenlens.cli import options
from eigenlens.cli.summaries import show_comparison
from eigenlens.cli.terminal import progress_bar, say, write_utf8
from eigenlens.subspace.catalogue import METHODS


class Metric(StrEnum):
    cosine = "cosine"
    euclidean = "euclidean"


def compare(
    data: Annotated[
        Path, Argument(metavar="DATA", help="Label folders, a CSV, or a .mat or .npz matrix.")
    ],
    features: options.Features = options.DEFAULT_FEATURES,
    methods: Annotated[
        str | None,
        Option(
            metavar="A,B,...",
            help=f"By default {', '.join(METHODS)}. Also auto, isomap, lle, kernel-NAME and all. "
            "Add parameters as in isft:n_components=30:distance=euclidean.",
        ),
    ] = None,
    per_class: Annotated[
        int | None, Option(min=1, metavar="N", help="Train on N rows of each class.")
    ] = None,
    fraction: Annotated[
        float | None, Option(help="Train on this share of each class; by default 0.5.")
    ] = None,
    splits: Annotated[
        str | None,
        Option(metavar="FILE[:KEY]", help="An .npz of training row numbers from 0, a split a row."),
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
        Metric | None, Option(help="For the baseline and all methods; by default cosine.")
    ] = None,
    textbook: Annotated[
        bool, Option("--textbook", help="PCA first, no shrinkage, and Euclidean distance.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a report with plots.")
    ] = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    latex: Annotated[bool, Option("--latex", help="Print a LaTeX table.")] = False,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Compare subspace methods on your data, as the papers do."""
    options.one_format(json=as_json, csv=as_csv, latex=latex)
    from eigenlens.evaluation import comparison
    from eigenlens.evaluation.methods import compared_methods
    from eigenlens.evaluation.protocol import Protocol
    from eigenlens.sources.matrices import read_splits

    with options.as_usage("--methods"):
        compared_methods(methods, textbook)
    with options.as_usage("the splits"):
        Protocol(per_class, fraction, splits, n_splits, unlabelled_fraction, seed)
    if report:
        options.check_report_path(report)
    with options.photo_runner(scheduler, no_cache) as runner, progress_bar("Fitting") as progress:
        found = comparison.compare(
            data,
            methods=methods,
            features=options.chosen_features(features, weights),
            per_class=per_class,
            fraction=fraction,
            splits=read_splits(splits) if splits else None,
            n_splits=n_splits,
            test=test,
            unlabelled=unlabelled[0] if unlabelled and len(unlabelled) == 1 else unlabelled or None,
            unlabelled_fraction=unlabelled_fraction,
            seed=seed,
            unit_length=unit_length,
            metric=metric.value if metric else None,
            textbook=textbook,
            runner=runner,
            progress=progress,
        )
    for_programs = as_json or as_csv or latex
    if for_programs:
        write_utf8()
        text = (
            found.to_csv() if as_csv else found.to_latex() if latex else json.dumps(found.as_dict())
        )
        print(text.rstrip("\n"))
    else:
        show_comparison(found)
    if report:
        found.write_report(report)
        if not for_programs:
            say(f"Wrote {report}")
