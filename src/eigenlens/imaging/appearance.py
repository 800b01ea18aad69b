"""From a decoded image of any mode to small, upright, 8-bit sRGB pixels on white."""

from typing import Any

import cv2
import numpy as np
from PIL import Image

from eigenlens.imaging.colour import srgb_pixels
from eigenlens.numerics.arrays import Array, blocks

_TIFF_BITS_PER_SAMPLE, _TIFF_PHOTOMETRIC, _WHITE_IS_ZERO = 258, 262, 0
_USUAL_WHITES = (1, 255, 65535)
_OVERSHOOT = 1.5  # sharpening and highlights take values past white
_SAMPLE_SIDE = 512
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
    pixels = srgb_pixels(resized(np.asarray(reduced), size), reduced.mode, image.info)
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
    levels = _grey_levels(image)
    if across == down == 1:
        return _flat(image, levels)
    strips = [
        _flat(image.crop((0, top, image.width, min(end, image.height))), levels).reduce(
            (across, down)
        )
        for rows in blocks(-(-image.height // down), down * image.width)
        for top, end in [(rows.start * down, rows.stop * down)]
    ]
    whole = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    for position, strip in enumerate(strips):
        whole.paste(strip, (0, position * strips[0].height))
    return whole


def _grey_levels(image: Image.Image) -> tuple[float, float] | None:
    """The values of black and white in a deep grey image, which Pillow would clip."""
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16") or (image.mode == "I" and image.format in ("PPM", "PNG")):
        top = 2.0 ** tags.get(_TIFF_BITS_PER_SAMPLE, [16])[0] - 1
    elif image.mode in ("I", "F"):
        top = _likely_top(image)
    else:
        return None
    return (top, 0) if tags.get(_TIFF_PHOTOMETRIC) == _WHITE_IS_ZERO else (0, top)


def _likely_top(image: Image.Image) -> float:
    """The file does not say, so go by the bulk of its values, which no stray one can move."""
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    values = np.asarray(image.resize(size, Image.Resampling.NEAREST))
    values = values[np.isfinite(values) & (values > 0)]
    bright = np.quantile(values, 0.99, method="lower") if values.size else 0
    return float(next((top for top in _USUAL_WHITES if bright <= _OVERSHOOT * top), bright))


def _flat(image: Image.Image, levels: tuple[float, float] | None) -> Image.Image:
    """The image as L, RGB or CMYK, with anything transparent laid on white."""
    if levels:
        black, white = levels
        values = np.asarray(image)
        within = np.nan_to_num(values.astype(np.float32)).clip(0, max(levels))
        grey = ((within - black) * np.float32(255 / (white - black))).round()
        grey[values == image.info.get("transparency", np.nan)] = 255
        return Image.fromarray(grey.astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        page = Image.new("RGB", image.size, "white")
        page.paste(layer, mask=layer)
        return page
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")
