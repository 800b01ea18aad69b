"""From what a user gives to a checked image whose pixels are not yet decoded."""

import io
import os
import stat
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from eigenlens.errors import PhotoError
from eigenlens.imaging.colour import nclx_info
from eigenlens.imaging.failures import MAX_PIXELS, checking_memory
from eigenlens.imaging.formats import (
    PHOTO_START,
    SIGNATURE_BYTES,
    VIDEO_START,
    is_named_as_raw,
    is_raw,
)
from eigenlens.imaging.jpeg import JPEG_START
from eigenlens.imaging.png import PNG_START, open_png

# Only these decoders ever see a user's bytes; Pillow has others that start programs.
_FORMATS = ("WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
_AVIF_HEADER_BYTES = 2**16
_RAW = "a camera's raw file, whose format is not read; export it as JPEG or TIFF"


def byte_stream(photo: Any, stack: ExitStack) -> IO[bytes]:
    if isinstance(photo, bytes):
        return io.BytesIO(photo)
    if not isinstance(photo, str | os.PathLike):
        raise PhotoError(
            f"a photo is a path, a PIL image or a uint8 RGB array, not {type(photo).__name__}"
        )
    if not stat.S_ISREG(os.stat(photo).st_mode):  # opening a pipe would wait for ever
        raise PhotoError("not a file; give the path of a photo")
    stream = stack.enter_context(open(photo, "rb"))  # noqa: SIM115
    if is_named_as_raw(photo, stream.peek()):
        raise PhotoError(_RAW)
    return stream


def open_image(photo: Any, stack: ExitStack) -> Image.Image:
    image: Image.Image
    if isinstance(photo, Image.Image):
        image = photo
    elif isinstance(photo, np.ndarray):
        if photo.dtype != np.uint8 or photo.ndim < 2 or photo.shape[2:] not in ((), (3,), (4,)):
            raise PhotoError(
                f"an array must be uint8 (height, width, 3), not {photo.dtype} {photo.shape}"
            )
        image = Image.fromarray(photo)
    else:
        stream = byte_stream(photo, stack)
        start = stream.read(SIGNATURE_BYTES)
        stream.seek(0)
        if not start:
            raise PhotoError("the file is empty; copy it again")
        try:
            with checking_memory(_webp_pixels(start)):  # opening a WebP reserves its canvas
                image = _by_format(stream, start)
        except UnidentifiedImageError:
            if VIDEO_START.match(start):
                raise PhotoError("a video, not a photo; use eigenlens video") from None
            if PHOTO_START.match(start):
                raise PhotoError("truncated or damaged; copy it again") from None
            raise
        stack.callback(image.close)
        if is_raw(image, start):
            raise PhotoError(_RAW)
    if image.width * image.height > MAX_PIXELS:
        raise PhotoError(
            f"{image.width} x {image.height} is past the limit of {MAX_PIXELS // 10**6} million "
            "pixels; scale it down"
        )
    if image.format == "AVIF" and 2 * image.width * image.height > (
        Image.MAX_IMAGE_PIXELS or np.inf
    ):
        raise Image.DecompressionBombError  # or its decoder would call the file damaged
    if not image.width * image.height:
        raise PhotoError("the picture has no pixels")
    return image


def _by_format(stream: IO[bytes], start: bytes) -> Image.Image:
    # JPEG is by far the commonest, and loading the other decoders takes a while.
    if start.startswith(JPEG_START):
        return Image.open(stream, formats=["JPEG"])
    if start.startswith(PNG_START):
        return open_png(stream)
    Image.init()
    try:
        image = Image.open(stream, formats=_FORMATS)
        if image.format == "AVIF":
            stream.seek(0)
            image.info |= nclx_info(stream.read(_AVIF_HEADER_BYTES))
        return image
    except UnidentifiedImageError:
        if start[4:8] != b"ftyp":
            raise
    from pillow_heif import HeifImageFile

    stream.seek(0)
    try:  # directly, since registering its opener would change Pillow for the whole process
        return HeifImageFile(stream)
    except SyntaxError:
        raise UnidentifiedImageError from None


def _webp_pixels(start: bytes) -> int:
    """How many pixels a WebP declares; 0 for any other file."""
    kind = start[8:16]
    if kind == b"WEBPVP8X":
        return (1 + int.from_bytes(start[24:27], "little")) * (
            1 + int.from_bytes(start[27:30], "little")
        )
    if kind == b"WEBPVP8L":
        sides = int.from_bytes(start[21:25], "little")
        return (1 + (sides & 0x3FFF)) * (1 + (sides >> 14 & 0x3FFF))
    sides = int.from_bytes(start[26:30], "little") if kind == b"WEBPVP8 " else 0
    return (sides & 0x3FFF) * (sides >> 16 & 0x3FFF)
