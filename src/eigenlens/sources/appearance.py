"""From a decoded image of any mode to small, upright, 8-bit sRGB pixels on white."""

import io
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from PIL import Image

from eigenlens.numerics.arrays import Array, blocks

_TIFF_BITS_PER_SAMPLE = 258
OVERSAMPLING = 8  # a partial block at the edge then moves nothing by more than 1/8 pixel
_UPRIGHT = {  # EXIF orientation: swap the axes, then flip these
    2: (False, (1,)),
    3: (False, (0, 1)),
    4: (False, (0,)),
    5: (True, ()),
    6: (True, (1,)),
    7: (True, (0, 1)),
    8: (True, (0,)),
}


def viewer_pixels(image: Image.Image, size: tuple[int, int], orientation: Any) -> Array:
    """Shrink first, so that colour conversion and turning cost next to nothing."""
    reduced = _reduced(image, size)
    pixels = resized(np.asarray(reduced), size)
    profile = image.info.get("icc_profile")
    transform = _to_srgb(profile, reduced.mode) if isinstance(profile, bytes) else None
    if transform or reduced.mode != "RGB":
        small = Image.frombytes(reduced.mode, size, pixels.tobytes())
        pixels = np.asarray(transform.apply(small) if transform else small.convert("RGB"))
    if orientation in _UPRIGHT:
        swap, axes = _UPRIGHT[orientation]
        pixels = np.flip(pixels.swapaxes(0, 1) if swap else pixels, axes)
    return np.ascontiguousarray(pixels)


def resized(pixels: Array, size: tuple[int, int]) -> Array:
    height, width = pixels.shape[:2]
    if (width, height) == size:
        return pixels
    shrinks = width > size[0] or height > size[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def _reduced(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Flatten and average down a large image in strips, so that it is never copied whole."""
    across = max(1, image.width // (OVERSAMPLING * size[0]))
    down = max(1, image.height // (OVERSAMPLING * size[1]))
    white = _white_level(image)
    if across == down == 1:
        return _flat(image, white)
    strips = [
        _flat(image.crop((0, top, image.width, min(end, image.height))), white).reduce(
            (across, down)
        )
        for rows in blocks(-(-image.height // down), down * image.width)
        for top, end in [(rows.start * down, rows.stop * down)]
    ]
    whole = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    for position, strip in enumerate(strips):
        whole.paste(strip, (0, position * strips[0].height))
    return whole


def _white_level(image: Image.Image) -> float | None:
    """The value of white in a deep grey image, which Pillow's own conversion would clip."""
    if image.mode.startswith("I;16"):
        return 2.0 ** getattr(image, "tag_v2", {}).get(_TIFF_BITS_PER_SAMPLE, [16])[0] - 1
    if image.mode in ("I", "F"):
        brightest: Any = image.getextrema()[1]
        levels = (65535,) if image.format in ("PPM", "PNG") else (1, 255, 65535)
        return float(next((level for level in levels if brightest <= level), brightest))
    return None


def _flat(image: Image.Image, white: float | None) -> Image.Image:
    """The image as L, RGB or CMYK, with anything transparent laid on white."""
    if white is not None:
        values = np.asarray(image)
        grey = np.nan_to_num(values * np.float32(255 / white)).round().clip(0, 255)
        grey[values == image.info.get("transparency", np.nan)] = 255
        return Image.fromarray(grey.astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        page = Image.new("RGB", image.size, "white")
        page.paste(layer, mask=layer)
        return page
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> Any:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):  # viewers ignore a profile that they cannot use
        return None
