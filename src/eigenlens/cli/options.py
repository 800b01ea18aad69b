"""Arguments that several commands share, and what they set up."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from eigenlens.cli.terminal import progress_bar
from eigenlens.cores import THREADS_VARIABLE, cores
from eigenlens.errors import DataError, ParameterError
from eigenlens.features.registry import NEWEST

if TYPE_CHECKING:
    from eigenlens.features.describe import Runner
    from eigenlens.features.extractor import Extractor


FeatureName = StrEnum("FeatureName", {name: name for name in NEWEST})  # type: ignore[misc]
DEFAULT_FEATURES = FeatureName("dinov2")
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file written by train.")]
Data = Annotated[
    Path,
    Argument(metavar="DATA", help="A folder with one folder for each label, or a path,label CSV."),
]
Photos = Annotated[
    list[str], Argument(metavar="PHOTOS...", help="Files, folders, or CSVs with a path column.")
]
Features = Annotated[
    FeatureName,
    Option(
        case_sensitive=False,
        help="; ".join(f"{name} {row.summary}" for name, row in NEWEST.items()) + ".",
    ),
]
Unlabelled = Annotated[
    list[Path] | None,
    Option(metavar="PHOTOS", help="Photos without labels: a file, folder or CSV. May be repeated."),
]
Strangers = Annotated[
    list[Path] | None,
    Option(metavar="PHOTOS", help="Things that the model should not name. May be repeated."),
]
Details = Annotated[
    Path | None,
    Option(metavar="FILE.csv", help="For each label: lat, lon, and any other columns."),
]
Positions = Annotated[
    bool,
    Option("--positions", help="Keep where each photo was taken: its GPS, or a CSV's lat and lon."),
]
Within = Annotated[
    float | None,
    Option(metavar="METRES", help="Consider only buildings this near to --at, or a photo's GPS."),
]
At = Annotated[str | None, Option(metavar="LAT,LON", help="For --within: where the camera is.")]
Only = Annotated[
    list[str] | None, Option(metavar="LABEL", help="Consider only this label. May be repeated.")
]
Threshold = Annotated[
    float | None,
    Option(
        min=-1,
        max=1,
        help="Call a photo unknown under this familiarity, whatever its confidence. "
        "Higher is stricter, and -1 names every photo.",
    ),
]
Weights = Annotated[
    Path | None,
    Option(metavar="PATH", help="DINOv2's model.safetensors or its folder, to avoid the download."),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Describe the photos on this Dask cluster."),
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor keep cached descriptors.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV.")]


def limit_threads(asked: int | None) -> None:
    """The numerical libraries read their limits when they load, which is after this."""
    limits = "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"
    if asked:
        os.environ.update(dict.fromkeys([THREADS_VARIABLE, *limits], str(asked)))
    for name in limits:
        os.environ.setdefault(name, str(cores()))


Threads = Annotated[
    int | None,
    Option(min=1, metavar="N", help="By default one a core, within a container's quota."),
]


@contextmanager
def as_usage(option: str) -> Iterator[None]:
    """A wrong name or parameter in an option is wrong usage, with its own exit status."""
    try:
        yield
    except ParameterError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None


def chosen_features(name: FeatureName, weights: Path | None) -> Extractor:
    return NEWEST[name].build(weights=weights)


def check_report_path(report: Path) -> None:
    from eigenlens.store.writing import check_destination

    check_destination(report)
    if report.exists() and report.suffix.lower() not in (".html", ".htm"):
        raise DataError(f"{report}: exists, and is no report; give a name that ends in .html")


@contextmanager
def photo_runner(
    scheduler: str | None, no_cache: bool, show_progress: bool = True, then: str = ""
) -> Iterator[Runner]:
    from eigenlens.features.cluster import on_cluster
    from eigenlens.features.describe import Runner
    from eigenlens.imaging.photo import allow_large_photos

    allow_large_photos()
    with ExitStack() as stack:
        bar = (
            stack.enter_context(progress_bar("Describing photos", then)) if show_progress else None
        )
        runner = Runner(cache=not no_cache, progress=bar)
        if scheduler:
            logging.disable()  # Dask logs a traceback for every lost connection
            runner = stack.enter_context(on_cluster(scheduler, runner, allow_large_photos))
        yield runner
