"""To sRGB, from the colours that an ICC profile or the `nclx` codes of HEIF and AVIF declare."""

import io
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from eigenlens.numerics.arrays import Array

_NCLX_BOX = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)
_SAME_AS_SRGB = 4  # levels, on average; the many editions of sRGB differ by less
_D65 = (0.3127, 0.3290)
_SRGB_PRIMARIES = 1
_PRIMARIES = {  # the chromaticities of red, green and blue, by their code in ITU-T H.273
    _SRGB_PRIMARIES: ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),  # PAL
    **dict.fromkeys((6, 7), ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07))),  # NTSC
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    **dict.fromkeys((11, 12), ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))),  # P3
}
_HDR_WHITE = 203  # candelas a square metre, as in ITU-R BT.2408


def srgb_pixels(pixels: Array, mode: str, info: dict[Any, Any]) -> Array:
    """``pixels`` are L, RGB or CMYK, and ``info`` is that of the image that they came from."""
    profile = info.get("icc_profile")
    transform = _icc_transform(profile, mode) if isinstance(profile, bytes) else None
    if transform or mode != "RGB":
        image = Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), pixels.tobytes())
        pixels = np.asarray(transform.apply(image) if transform else image.convert("RGB"))
    if not profile and (codes := info.get("nclx_profile")):
        return _from_nclx(pixels, codes["color_primaries"], codes["transfer_characteristics"])
    return pixels


def nclx_info(header: bytes) -> dict[Any, Any]:
    """An AVIF's codes, which Pillow does not pass on, as pillow-heif gives those of a HEIF."""
    if not (box := _NCLX_BOX.search(header)):
        return {}
    return {"nclx_profile": {"color_primaries": box[1][0], "transfer_characteristics": box[2][0]}}


@lru_cache(maxsize=8)
def _icc_transform(profile: bytes, mode: str) -> Any:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
        named_srgb = (source.profile.profile_description or "").startswith("sRGB")
    except OSError, ImageCms.PyCMSError:  # viewers ignore a profile that they cannot use
        return None
    # The name alone will not do: linear profiles bear it too.
    return None if named_srgb and _changes_little(transform, mode) else transform


def _changes_little(transform: Any, mode: str) -> bool:
    colours = Image.frombytes(mode, (256, 1), bytes(n * n // 7 % 256 for n in range(1024)))
    change = np.asarray(transform.apply(colours), int) - np.asarray(colours.convert("RGB"))
    return bool(np.abs(change).mean() < _SAME_AS_SRGB)


def _from_nclx(pixels: Array, primaries: int, transfer: int) -> Array:
    """Unknown codes count as sRGB, and so do video's curves, which browsers show alike."""
    primaries = primaries if primaries in _PRIMARIES else _SRGB_PRIMARIES
    if primaries == _SRGB_PRIMARIES and transfer not in _LIGHT:
        return pixels
    light = _LIGHT.get(transfer, _srgb_light)(np.arange(256) / 255).astype(np.float32)[pixels]
    mixing = np.linalg.solve(_to_xyz(_SRGB_PRIMARIES), _to_xyz(primaries))
    light = (light @ mixing.T.astype(np.float32)).clip(0, 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return (255 * signal).round().astype(np.uint8)


def _to_xyz(primaries: int) -> Array:
    colours = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*_PRIMARIES[primaries], _D65)]).T
    return colours[:, :3] * np.linalg.solve(colours[:, :3], colours[:, 3])


def _srgb_light(signal: Array) -> Array:
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _pq_light(signal: Array) -> Array:
    root = signal ** (1 / 78.84375)
    share = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return 10_000 * share / _HDR_WHITE


def _hlg_light(signal: Array) -> Array:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 / _HDR_WHITE


_LIGHT: dict[int, Callable[[Array], Array]] = {  # from signal to light, where white is 1
    4: lambda signal: signal**2.2,
    5: lambda signal: signal**2.8,
    8: lambda signal: signal,
    16: _pq_light,
    17: lambda signal: signal**2.6,
    18: _hlg_light,
}
