"""Files that are unusual but sound, and machines that are short of memory."""

import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageFile, ImageOps
from test_decoding import GREY, PICTURE, assert_shows, decoded, encoded

from eigenlens import Recognizer
from eigenlens.errors import PhotoError

JPEG_KINDS = [
    {"progressive": progressive} | options
    for progressive in (False, True)
    for options in ({}, {"quality": 100, "optimize": True}, {"restart_marker_rows": 1})
]
SIGNAL = np.asarray(PICTURE) / 255
LIGHT = np.where(SIGNAL <= 0.04045, SIGNAL / 12.92, ((SIGNAL + 0.055) / 1.055) ** 2.4)
TO_P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]
TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]


def picture_of(signal):
    return Image.fromarray((255 * signal).round().astype(np.uint8))


@pytest.mark.parametrize("options", JPEG_KINDS)
@pytest.mark.parametrize("picture", [PICTURE, GREY])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(picture, options):
    content = encoded(picture, "JPEG", **options)
    for ending in (b"", b"\xff", bytes(40)):
        np.testing.assert_array_equal(decoded(content[:-2] + ending, 4), decoded(content, 4))
    last_scan = content.rindex(b"\xff\xda")
    for length in (len(content) - 40, len(content) * 9 // 10, last_scan, last_scan + 20):
        with pytest.raises(PhotoError, match="damaged"):
            decoded(content[:length], 4)


def with_chunk(png, kind, data, late=False):
    place = len(png) - 12 if late else 33
    chunk = struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    return png[:place] + chunk + png[place:]


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("kind", "start", "megabytes"),
    [
        (b"tEXt", b"note\0", 70),
        (b"zTXt", b"note\0\0", 3),
        (b"iTXt", b"note\0\1\0\0\0", 3),
        (b"iCCP", b"name\0\0", 3),
    ],
)
def test_a_png_with_megabytes_of_metadata(kind, start, megabytes, late):
    text = b"x" * megabytes * 10**6
    data = start + (text if kind == b"tEXt" else zlib.compress(text))
    content = with_chunk(encoded(PICTURE, "PNG"), kind, data, late)
    assert_shows(decoded(content), PICTURE, 0.01)
    with pytest.raises(PhotoError, match="damaged"):
        decoded(content[:2000])


def linear_profile():
    """Called sRGB, but with a parametric curve of gamma 1."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    curve = profile.index(b"para\0\0\0\0") + 8
    return profile[:curve] + struct.pack(">HHI", 0, 0, 2**16) + profile[curve + 8 :]


def test_large_metadata_still_turns_and_colours_the_picture():
    png = encoded(picture_of(LIGHT), "PNG", icc_profile=linear_profile() + bytes(2 * 10**6))
    xmp = zlib.compress(b" " * 2 * 10**6 + b'tiff:Orientation="2"')
    content = with_chunk(png, b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + xmp)
    assert_shows(decoded(content), ImageOps.mirror(PICTURE), 1)


def test_a_profile_counts_for_what_it_does_and_not_for_its_name():
    content = encoded(picture_of(LIGHT), "PNG", icc_profile=linear_profile())
    assert_shows(decoded(content), PICTURE, 1)


@pytest.mark.parametrize("white", [1, 255, 65535])
@pytest.mark.parametrize("stray", [1.02, 1e30, -9999, np.nan, np.inf, -np.inf])
def test_a_stray_value_does_not_set_the_scale(stray, white):
    values = np.asarray(GREY, "f4") * (white / 255)
    values[0, 0] = stray * white
    assert_shows(decoded(encoded(Image.fromarray(values), "TIFF")), GREY, 0.02)


@pytest.mark.parametrize(("dtype", "top"), [("u2", 65535), ("f4", 1)])
@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_white_is_zero(dtype, top, compression):
    stored = Image.fromarray(((255 - np.asarray(GREY, float)) * top / 255).astype(dtype))
    black_is_zero = struct.pack("<HHIH", 262, 3, 1, 1)
    content = encoded(stored, "TIFF", compression=compression)
    assert_shows(decoded(content.replace(black_is_zero, black_is_zero[:-2] + b"\0\0")), GREY, 0.01)


def pq(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


def srgb(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
@pytest.mark.parametrize(
    ("primaries", "transfer", "signal"),
    [
        (1, 13, SIGNAL),
        (1, 8, LIGHT),
        (12, 13, srgb(LIGHT @ np.transpose(TO_P3))),
        (9, 16, pq(LIGHT @ np.transpose(TO_BT2020))),
    ],
)
def test_nclx_colour(kind, primaries, transfer, signal):
    options = {"chroma": 444, "subsampling": "4:4:4", "color_primaries": 1, "full_range_flag": 1}
    content = encoded(picture_of(signal), kind, quality=100, matrix_coefficients=6, **options)
    codes = content.index(b"colrnclx") + 8
    content = content[:codes] + struct.pack(">HH", primaries, transfer) + content[codes + 4 :]
    assert_shows(decoded(content), PICTURE, 4 if transfer == 16 else 1.6)  # PQ has coarse steps


@pytest.mark.parametrize(
    "failure",
    [
        MemoryError(),
        OSError("out of memory when reading image file"),
        OSError("decoder error -9"),
        OSError(12, "Cannot allocate memory"),
        cv2.error("(-4:Insufficient memory) Failed to allocate 300000000 bytes"),
        RuntimeError("Memory allocation error: Unspecified"),
    ],
)
def test_a_lack_of_memory_skips_no_photo(failure, monkeypatch, tmp_path):
    PICTURE.save(tmp_path / "a.png")

    def fail(image):
        raise failure

    monkeypatch.setattr(ImageFile.ImageFile, "load", fail)
    with pytest.raises(MemoryError, match=r"a\.png: out of memory"):
        Recognizer("pixels").fit([tmp_path / "a.png"], ["Mill"])


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.parametrize(
    ("kind", "options"),
    [("JPEG", {"progressive": True}), ("WEBP", {"method": 0}), ("AVIF", {"speed": 10})],
)
def test_decoders_that_report_a_lack_of_memory_as_damage(kind, options):
    code = """
import resource, sys, PIL.Image
from eigenlens.imaging.photo import read_photo
PIL.Image.init()
content = sys.stdin.buffer.read()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 40 * 2**20,) * 2)
try:
    read_photo(content, lambda *_: (32, 32))
except Exception as error:
    print(error)
"""
    content = encoded(Image.new("RGB", (5000, 4000)), kind, **options)
    assert b"out of memory" in subprocess.check_output([sys.executable, "-c", code], input=content)
