"""Synthetic photos on disk, and ways to run the command line on them."""

import io
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageOps

from eigenlens.sources.street import NAMES, render_street

COMMAND = [sys.executable, "-m", "eigenlens"]
KNOWN, OTHERS = sorted(NAMES[:4]), sorted(NAMES[4:6])


def write_street(root):
    for number, (pixels, name) in enumerate(zip(*render_street(6, 11), strict=True)):
        view = number % 11
        folder = root / ("more" if name in OTHERS else "old" if view < 8 else "new") / name
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"{view}.jpg", quality=92)
    return root


def run(*words, status=0, env=None, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=120,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def refused(*words, **options):
    """The one line that a failing command prints."""
    [line] = run(*words, status=1, **options).stderr.splitlines()
    return line


@contextmanager
def started(*words, command=COMMAND, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    # A shell makes its background jobs ignore Ctrl-C, and children would inherit that.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*command, *map(str, words)], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def refusing_port():
    """A loopback port that we hold, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.001)


def answers(recognizer, photos):
    return [answer.as_dict() for answer in recognizer.identify(photos)]


def write_copies(folder, to=None, scale=0.5):
    """Beside each photo, or under ``to``, a smaller and recompressed one, as messengers send."""
    for photo in sorted(folder.rglob("*.jpg")):
        copy = ((to or folder) / photo.relative_to(folder)).with_name(f"!sent-{photo.name}")
        copy.parent.mkdir(parents=True, exist_ok=True)
        with Image.open(photo) as image:
            ImageOps.scale(image, scale).save(copy, quality=60)


def stripes(kind, view):
    """Pictures from whole-number arithmetic, so that they are the same everywhere and for ever."""
    y, x = np.indices((48, 64))
    bands = ((x, y, x + y)[kind % 3] + 3 * view) // (5 + kind + view % 3) % 2
    shade = (x * y * (view + 1) + 7 * kind) % 41
    return np.dstack(
        [60 + 120 * bands + shade, 30 * kind + 3 * view + shade, 200 - 90 * bands + y]
    ).astype(np.uint8)


def tagged(path, gps, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = gps
    with Image.open(path) as image:
        image.save(content := io.BytesIO(), kind, exif=exif, quality=92)
    return content.getvalue()
