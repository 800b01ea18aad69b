"""The one place where a photo is decoded."""

import hashlib
import io
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import cache
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from eigenlens.errors import PhotoError
from eigenlens.imaging.appearance import OVERSAMPLING, viewer_pixels
from eigenlens.imaging.failures import MAX_PIXELS, checking_memory, explained
from eigenlens.imaging.formats import SIGNATURE_BYTES
from eigenlens.imaging.jpeg import JPEG_START, with_end_marker
from eigenlens.imaging.opening import byte_stream, open_image
from eigenlens.imaging.positions import Position, recorded_position
from eigenlens.numerics.arrays import Array

type Photo = str | os.PathLike[str] | bytes | Image.Image | Array
type Fit = Callable[[int, int], tuple[int, int]]

NO_CAPTURE_SLOT = -1
_LARGE_PIXELS = 25_000_000
_USUAL_HALVINGS = 5
# One thread, not a lock: each thread's allocator would keep a large photo's worth of memory.
_large_photos = cache(lambda process: ThreadPoolExecutor(1))  # a fork needs its own


def read_photo(photo: Photo, fit: Fit) -> tuple[Array, int]:
    """The upright sRGB picture as uint8 (height, width, 3), and its capture slot.

    ``fit`` maps a width and height to the size wanted, and must swap if they swap.
    """
    with explained():
        try:
            return _read(photo, fit)
        except OSError:
            if (mended := _mended_jpeg(photo)) is None:
                raise
        return _read(mended, fit)


def _read(photo: Photo, fit: Fit) -> tuple[Array, int]:
    with ExitStack() as stack:
        image = open_image(photo, stack)
        size = fit(*image.size)
        # A progressive JPEG holds all its coefficients, however small the result.
        held = image.width * image.height if image.info.get("progressive") else 0
        if image is not photo and isinstance(image, JpegImagePlugin.JpegImageFile):
            image.draft(None, size)
        if image is not photo and image.format == "JPEG2000":
            image = _lower_resolution(photo, image, size, stack)
        held = max(held, image.width * image.height)
        with checking_memory(held):
            if held <= _LARGE_PIXELS:
                return _decode(image, size, stack)
            job = _large_photos(os.getpid()).submit(_decode_large, photo, image, size, stack)
            return job.result()


def _lower_resolution(
    photo: Photo, image: Image.Image, size: tuple[int, int], stack: ExitStack
) -> Image.Image:
    """JPEG 2000 holds the picture at several sizes, and the full one takes seconds to decode."""
    halvings = min(_USUAL_HALVINGS, (image.width // size[0] // 2).bit_length() - 1)
    for count in range(halvings, 0, -1):
        with suppress(OSError):  # the file lacks this size, or Pillow rounds it wrongly
            smaller: Any = open_image(photo, stack)
            smaller.reduce = count
            smaller.load()
            return smaller.copy()
    return image


def _mended_jpeg(photo: Photo) -> bytes | None:
    if isinstance(photo, Image.Image | np.ndarray):
        return None
    with ExitStack() as stack:
        stream = byte_stream(photo, stack)
        if stream.read(len(JPEG_START)) != JPEG_START:
            return None
        width, height = open_image(photo, stack).size
        content = JPEG_START + stream.read()
    with checking_memory(width * height // 2):  # it is decoded at half size at most
        return _large_photos(os.getpid()).submit(with_end_marker, content).result()


def _decode(image: Image.Image, size: tuple[int, int], stack: ExitStack) -> tuple[Array, int]:
    with stack:  # frees the pixels before the next photo starts
        image.load()
        exif = _exif(image)  # after loading, which has already turned a TIFF upright
        return viewer_pixels(image, size, exif.get(ExifTags.Base.Orientation)), _capture_slot(exif)


def _decode_large(
    photo: Photo, image: Image.Image, size: tuple[int, int], stack: ExitStack
) -> tuple[Array, int]:
    if image.format == "WEBP" and image is not photo:
        # Pillow's decoder would hold four copies of the picture, and OpenCV's holds one.
        pixels = cv2.imdecode(np.frombuffer(byte_stream(photo, stack).read(), np.uint8), -1)
        if pixels is None:
            raise ValueError("the WebP data cannot be decoded")
        smaller = (
            min(image.width, OVERSAMPLING * size[0]),
            min(image.height, OVERSAMPLING * size[1]),
        )
        pixels = cv2.resize(pixels, smaller, interpolation=cv2.INTER_AREA)
        mode, order = ("RGB", "BGR") if pixels.shape[2] == 3 else ("RGBA", "BGRA")
        header, image = image, Image.frombuffer(mode, smaller, pixels, "raw", order, 0, 1)
        image.info = header.info
    return _decode(image, size, stack)


def photo_digest(photo: Photo) -> str:
    """SHA-256 of the file, or of the pixels of a picture in memory."""
    with explained(), ExitStack() as stack:
        if isinstance(photo, Image.Image):
            digest = hashlib.sha256(f"{photo.mode}{photo.size}{photo.getpalette()}".encode())
            digest.update(photo.tobytes())
        elif isinstance(photo, np.ndarray):
            digest = hashlib.sha256(str(photo.shape).encode())
            digest.update(np.ascontiguousarray(photo).data)
        else:
            digest = hashlib.file_digest(byte_stream(photo, stack), "sha256")  # type: ignore[call-overload]
        return digest.hexdigest()


def photo_bytes(path: str | os.PathLike[str], most: int) -> bytes | None:
    """The file's content, unless it has more than ``most`` bytes."""
    with explained(), ExitStack() as stack:
        stream = byte_stream(path, stack)
        return stream.read() if os.fstat(stream.fileno()).st_size <= most else None


def photo_position(photo: Photo) -> Position | None:
    """Where it was taken. That is private, so it is no part of a description."""
    with explained(), ExitStack() as stack:
        image = open_image(photo, stack)
        try:
            return recorded_position(image.getexif().get_ifd(ExifTags.IFD.GPSInfo))
        except MemoryError:  # a PNG is decoded to reach its metadata
            raise
        except Exception:  # damaged metadata
            return None


def first_bytes(path: str | os.PathLike[str]) -> bytes:
    """Enough to tell its format. Empty for a raw file, and for one that cannot be opened."""
    try:
        with ExitStack() as stack:
            return byte_stream(path, stack).read(SIGNATURE_BYTES)
    except OSError, ValueError, PhotoError:
        return b""


def is_animated_gif(photo: Photo) -> bool:
    try:
        with ExitStack() as stack:
            is_gif = byte_stream(photo, stack).read(4) == b"GIF8"
            return is_gif and getattr(open_image(photo, stack), "is_animated", False)
    except Exception:  # whatever is wrong shows when the photo is decoded
        return False


def allow_large_photos() -> None:
    """Raise Pillow's limit to ours. It is process-wide, so the library never does that itself."""
    Image.MAX_IMAGE_PIXELS = 2 * MAX_PIXELS  # its AVIF decoder stops at half the setting
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    # Blocks this large go back to the system when freed, before the next photo needs its own.
    Image.core.set_block_size(2**26)  # type: ignore[attr-defined]


def thumbnail_jpeg(photo: Photo, side: int, quality: int = 82) -> bytes:
    """A small JPEG of the same shape, with none of the photo's metadata."""

    def fit(width: int, height: int) -> tuple[int, int]:
        scale = min(1, side / max(width, height))
        return max(1, round(width * scale)), max(1, round(height * scale))

    content = io.BytesIO()
    Image.fromarray(read_photo(photo, fit)[0]).save(content, "JPEG", quality=quality, optimize=True)
    return content.getvalue()


def _exif(image: Image.Image) -> dict[int, Any]:
    try:
        exif = image.getexif()
        tags = {ExifTags.Base.Orientation.value: exif.get(ExifTags.Base.Orientation)}
    except Exception:  # viewers show a picture whose metadata is damaged
        return {}
    try:
        return exif.get_ifd(ExifTags.IFD.Exif) | tags
    except Exception:
        return tags


def _capture_slot(exif: dict[int, Any]) -> int:
    """A number shared by photos of the same half minute. It recurs, so it tells no date or hour."""
    try:
        taken = datetime.fromisoformat(
            exif[ExifTags.Base.DateTimeOriginal][:19].replace(":", "", 2)
        )
        return int((taken - datetime.min).total_seconds()) // 30 % 251
    except KeyError, TypeError, ValueError:
        return NO_CAPTURE_SLOT
