"""What a decoder's failure means: a fault of the photo, or a machine short of memory."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, UnidentifiedImageError

from eigenlens.errors import EigenlensError, MissingPhotoError, OutOfMemoryError, PhotoError

MAX_PIXELS = 250_000_000
_NO_MEMORY = re.compile(
    r"(out of|insufficient|not enough) memory|bad_alloc|(cannot|failed to) allocate"
    r"|memory allocation(?!.*security limit)|(decoder error |^)-9\b"
    r"|can't start new thread|failed to map segment",  # a stack, or a decoder's library
    re.IGNORECASE | re.DOTALL,
)
_DECODING_BYTES = 16  # for each pixel, in the hungriest decoder
_SPARE_BYTES = 2**25


@contextmanager
def explained() -> Iterator[None]:
    """Whatever goes wrong inside comes out as one of our own errors."""
    try:
        yield
    except EigenlensError:
        raise
    except Exception as error:  # decoders raise many types on damaged files
        raise _explanation(error) from None


@contextmanager
def checking_memory(pixels: int) -> Iterator[None]:
    """Some decoders report a lack of memory as damage, so see whether there was enough."""
    try:
        yield
    except (OSError, ValueError, RuntimeError, SyntaxError, EOFError) as error:
        if "truncated" not in str(error).lower() and pixels <= MAX_PIXELS:
            np.empty(_SPARE_BYTES + _DECODING_BYTES * pixels, np.uint8)  # reserved, never touched
        raise


def _explanation(error: Exception) -> EigenlensError:
    if isinstance(error, OSError) and error.strerror and error.errno != errno.ENOMEM:
        kind = MissingPhotoError if isinstance(error, FileNotFoundError) else PhotoError
        return kind(f"{error.strerror.lower()}; check the path")
    refused = getattr(error, "errno", None) == errno.ENOMEM
    if refused or isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return OutOfMemoryError(
            "out of memory while decoding a photo; free some memory, or scale the photo down"
        )
    if isinstance(error, UnidentifiedImageError):
        return PhotoError(
            "not a picture, or its format is not read; export it as JPEG, PNG or TIFF"
        )
    if isinstance(error, Image.DecompressionBombError):
        limit = f"{MAX_PIXELS // 10**6} million pixels"
        return PhotoError(
            f"past the limit of {limit}; scale it down"
            if (Image.MAX_IMAGE_PIXELS or 0) >= MAX_PIXELS
            else f"past Pillow's size limit; eigenlens.allow_large_photos() raises it to {limit}"
        )
    cause = " ".join(str(error).split()) or type(error).__name__
    return PhotoError(f"truncated or damaged ({cause}); copy it again")
