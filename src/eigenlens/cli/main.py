"""The entry point, which turns every failure that a user can cause into one line."""

import gc
import io
import os
import sys
import warnings
from typing import Any

from eigenlens.errors import DataWarning, EigenlensError
from eigenlens.text import printable

_INTERRUPTED = 130


def main() -> None:
    # Collecting garbage during imports, and at exit, takes a tenth of a short run.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    warnings.simplefilter("always", DataWarning)
    warnings.showwarning = _show_warning
    try:
        status = _run()
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os._exit(1)
    except (EigenlensError, OSError, MemoryError) as error:
        print(f"error: {printable(_explain(error))}", file=sys.stderr)
        status = 1
    if status == _INTERRUPTED:
        os._exit(status)  # without waiting for photos that are still being decoded
    gc.freeze()
    sys.exit(status)


def _run() -> Any:
    from eigenlens.cli.app import app

    try:
        app(prog_name="eigenlens")
    except SystemExit as stop:
        return stop.code
    return 0


def _explain(error: BaseException) -> str:
    if isinstance(error, MemoryError) and not isinstance(error, EigenlensError):
        return "out of memory; use fewer photos, or a method with smaller needs, such as lda"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)
