"""The video command."""

import html
import json
import sys
from collections.abc import Callable, Iterable
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from eigenlens.cli import options
from eigenlens.cli.output import Output, chosen_format, results_to
from eigenlens.cli.summaries import hedged, position_text
from eigenlens.cli.terminal import csv_printer, progress_bar, say, write_utf8
from eigenlens.text import printable

if TYPE_CHECKING:
    from eigenlens.tracking.live import LiveAnswer
    from eigenlens.tracking.segments import Segment

Printer = Callable[[Any], None]
# SRT has no escapes, so what players take for markup is written with look-alikes.
_NO_SRT_MARKUP = str.maketrans("<>{}", "\u2039\u203a()")


def video(
    model: options.ModelFile,
    film: Annotated[
        Path,
        Argument(
            metavar="VIDEO", help="A video file, a GIF, a named pipe, or - for standard input."
        ),
    ],
    live: Annotated[
        bool, Option("--live", help="Answer for each frame as it comes, with its position.")
    ] = False,
    within: options.Within = None,
    at: options.At = None,
    only: options.Only = None,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
    srt: Annotated[bool, Option("--srt", help="Print SRT subtitles.")] = False,
    vtt: Annotated[bool, Option("--vtt", help="Print WebVTT subtitles.")] = False,
    output: Output = None,
    threshold: options.Threshold = None,
    weights: options.Weights = None,
) -> None:
    """Say which building is in view, and when."""
    form = chosen_format(output, json=as_json, csv=as_csv, srt=srt, vtt=vtt)
    if live and form in ("srt", "vtt"):
        raise BadParameter("subtitles are made of segments; leave out --live")
    from eigenlens.recognition.persistence import load_model
    from eigenlens.tracking.live import track
    from eigenlens.tracking.sightings import Observer
    from eigenlens.tracking.video import identify_video

    loaded = load_model(model, weights, threshold)
    with options.as_usage("--within or --at"):
        observer = Observer(loaded, within, at, only or None)
    if live:
        answers = track(observer, film)
        first = [*islice(answers, 1)]  # a stream that fails at once leaves the output file alone
        with results_to(output, model, film, as_they_come=True):
            printer = {"json": _json, "csv": _live_csv, None: _live_lines}[form]
            _print_each(chain(first, answers), printer)
        return
    printer = {"json": _json, "csv": _csv, "srt": _srt, "vtt": _vtt, None: _table}[form]
    with results_to(output, model, film), progress_bar("Seconds of video") as progress:
        _print_each(identify_video(observer, film, progress), printer)


def _print_each(results: Iterable[Any], printer: Callable[[], Printer]) -> None:
    show = None
    for result in results:
        show = show or printer()  # only now, so that a file that is no video prints no header
        show(result)
        sys.stdout.flush()


def _name(found: Segment | LiveAnswer) -> str:
    return "(unknown)" if found.label is None else hedged(found.label, found.confidence)


def _table() -> Printer:
    say(f"{'From':10}  {'To':10}  In view")
    return lambda each: say(f"{_clock(each.start)[:-2]}  {_clock(each.end)[:-2]}  {_name(each)}")


def _live_lines() -> Printer:
    return lambda now: say(f"{_clock(now.time)[:-2]}  {_name(now)}{position_text(now.position)}")


def _json() -> Printer:
    return lambda each: print(json.dumps(each.as_dict()))


def _csv() -> Printer:
    write = csv_printer(["start", "end", "label", "confidence"])
    return lambda segment: write(segment.as_dict().values())


def _live_csv() -> Printer:
    from eigenlens.sources.manifest import POSITION_COLUMNS

    write = csv_printer(["time", "label", "confidence", *POSITION_COLUMNS])

    def show(now: LiveAnswer) -> None:
        *cells, position = now.as_dict().values()
        write([*cells, *(position.values() if position else [None, None])])

    return show


def _srt() -> Printer:
    return _subtitles(",", lambda text: text.translate(_NO_SRT_MARKUP))


def _vtt() -> Printer:
    print("WEBVTT\n")
    return _subtitles(".", lambda text: html.escape(text, quote=False))


def _subtitles(point: str, escape: Callable[[str], str]) -> Printer:
    write_utf8()
    numbers = count(1)

    def show(segment: Segment) -> None:
        if segment.label is not None:
            times = f"{_clock(segment.start)} --> {_clock(segment.end)}".replace(".", point)
            print(f"{next(numbers)}\n{times}\n{escape(printable(segment.label))}\n")

    return show


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
