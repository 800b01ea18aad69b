"""Where a command's results go, and in which format."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from eigenlens.errors import DataError, VideoError
from eigenlens.files import replacing

Output = Annotated[
    Path | None,
    Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write the results here, as UTF-8. Its suffix, such as .csv, implies the format.",
    ),
]
_SUFFIX_FORMATS = {"tex": "latex", "jsonl": "json"}  # other formats are named as their suffix is


def chosen_format(output: Path | None, **flags: bool) -> str | None:
    """The format whose flag is set, or else the one that ``output`` is named for."""
    if sum(flags.values()) > 1:
        raise typer.BadParameter(f"give only one of {', '.join('--' + name for name in flags)}")
    suffix = output.suffix[1:].lower() if output else ""
    implied = _SUFFIX_FORMATS.get(suffix, suffix)
    return next(filter(flags.get, flags), implied if implied in flags else None)


@contextmanager
def results_to(
    output: Path | None, *inputs: str | Path | None, as_they_come: bool = False
) -> Iterator[None]:
    """Send what is printed to ``output``, which changes only once there are results to keep.

    Results that end with Ctrl-C, and that are read meanwhile, are written ``as_they_come``.
    """
    if output is None:
        yield
        return
    _check_replaceable(output, inputs)
    ended: Exception | None = None
    with (
        nullcontext(output) if as_they_come else replacing(output) as new,
        new.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        try:
            with redirect_stdout(file):
                yield
        except (typer.Exit, VideoError) as error:  # what could be read has been printed
            if not file.tell():
                raise
            ended = error
    if ended:
        raise ended


def path_from(output: Path | None, photo: str) -> str:
    """A photo's path for a CSV, whose relative paths start from the CSV's own folder."""
    if output is None or os.path.isabs(photo) or output.parent.samefile(os.curdir):
        return photo
    with suppress(ValueError):  # on Windows, another drive
        return os.path.relpath(photo, output.parent.resolve())
    return os.path.abspath(photo)


def _check_replaceable(output: Path, inputs: Iterable[str | Path | None]) -> None:
    """Only text may be replaced, never a photo or a model, and never what the command reads."""
    from eigenlens.store.writing import check_destination

    check_destination(output)
    if not output.exists():
        return
    if any(given and os.path.exists(given) and output.samefile(given) for given in inputs):
        raise DataError(
            f"{output}: the command reads it, so it is never replaced; give another name"
        )
    try:
        with output.open(encoding="utf-8") as file:
            is_text = "\0" not in file.read(2**16)
    except UnicodeDecodeError:
        is_text = False
    if not is_text:
        raise DataError(f"{output}: is not UTF-8 text, so it is never replaced; give another name")
