"""Results on stdout and progress on stderr, with users' text shown as it is."""

import csv
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from eigenlens.text import printable, spreadsheet_cell


def say(text: str = "") -> None:
    print(printable(text))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that never wrap or cut; all but the first are aligned right."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        right = [
            " " * (w - cell_len(cell)) + cell for cell, w in zip(rest, widths[1:], strict=True)
        ]
        print("  ".join([first + " " * (widths[0] - cell_len(first)), *right]).rstrip())


def write_utf8() -> None:
    """For output that is a file to be read back, whatever the terminal can show."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def csv_printer(header: Sequence[str]) -> Callable[[Iterable[object]], None]:
    """Print the header, and return what prints a row that a spreadsheet takes as text."""
    write_utf8()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    escape = printable if sys.stdout.isatty() else str

    def write(cells: Iterable[object]) -> None:
        writer.writerow(spreadsheet_cell(escape("" if cell is None else cell)) for cell in cells)

    write(header)
    return write


@contextmanager
def progress_bar(title: str, then: str = "") -> Iterator[Callable[[int, int], None] | None]:
    """A function of the steps done and their total. ``then`` names the work that follows."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(title, total=None)

    def advance(done: int, total: int) -> None:
        bar.start()  # not before, or it would draw over the download's own bar
        bar.update(
            task, completed=done, total=total, description=then if then and done == total else title
        )
        if done == total and not then:
            bar.stop()

    try:
        yield advance
    finally:
        bar.stop()
