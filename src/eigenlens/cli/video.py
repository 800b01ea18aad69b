"""The video command."""

import html
import json
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from eigenlens.cli import options
from eigenlens.cli.output import Output, chosen_format, results_to
from eigenlens.cli.summaries import hedged
from eigenlens.cli.terminal import csv_printer, progress_bar, say, write_utf8
from eigenlens.text import printable

if TYPE_CHECKING:
    from eigenlens.tracking.segments import Segment

Printer = Callable[["Segment"], None]
# SRT has no escapes, so what players take for markup is written with look-alikes.
_NO_SRT_MARKUP = str.maketrans("<>{}", "\u2039\u203a()")


def video(
    model: options.ModelFile,
    film: Annotated[Path, Argument(metavar="VIDEO", help="A video file, or an animated GIF.")],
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
    from eigenlens.recognition.persistence import load_model
    from eigenlens.tracking.video import identify_video

    loaded, show = load_model(model, weights, threshold), None
    printer = {"json": _json, "csv": _csv, "srt": _srt, "vtt": _vtt, None: _table}[form]
    with results_to(output, model, film), progress_bar("Seconds of video") as progress:
        for segment in identify_video(loaded, film, progress):
            show = show or printer()  # only now, so that a file that is no video prints no header
            show(segment)


def _table() -> Printer:
    say(f"{'From':10}  {'To':10}  In view")

    def show(segment: Segment) -> None:
        name = "(unknown)" if segment.label is None else hedged(segment.label, segment.confidence)
        say(f"{_clock(segment.start)[:-2]}  {_clock(segment.end)[:-2]}  {name}")

    return show


def _json() -> Printer:
    return lambda segment: print(json.dumps(segment.as_dict()), flush=True)


def _csv() -> Printer:
    write = csv_printer(["start", "end", "label", "confidence"])
    return lambda segment: write(segment.as_dict().values())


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
