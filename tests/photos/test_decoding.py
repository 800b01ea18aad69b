"""Every kind of file gives the picture that a viewer shows, or a message."""

import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from eigenlens.errors import PhotoError
from eigenlens.imaging.formats import PHOTO_START
from eigenlens.imaging.photo import first_bytes, read_photo
from eigenlens.sources.street import render_street

pillow_heif.register_heif_opener()
PICTURE = Image.fromarray(render_street(1, 1)[0][0]).reduce(2)
GREY = PICTURE.convert("L")


def encoded(image, kind, **options):
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def decoded(photo, shrink=1):
    return read_photo(photo, lambda width, height: (width // shrink, height // shrink))[0]


def assert_shows(pixels, picture, tolerance=5):
    expected = np.asarray(picture.convert("RGB"), float)
    assert pixels.shape == expected.shape
    assert np.abs(pixels - expected).mean() < tolerance


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(9))
def test_orientation(orientation, kind):
    marked = PICTURE.copy()
    marked.getexif()[274] = orientation
    content = encoded(PICTURE, kind, exif=marked.getexif().tobytes())
    assert_shows(decoded(content), ImageOps.exif_transpose(marked))
    assert_shows(decoded(content, 4), ImageOps.exif_transpose(marked).reduce(4))
    assert_shows(decoded(marked), ImageOps.exif_transpose(marked))


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled(kind):
    deep = Image.fromarray(np.asarray(GREY).astype(np.uint16) * 257)
    assert_shows(decoded(encoded(deep, kind)), GREY, 0.01)


def test_floating_point_tiff():
    assert_shows(
        decoded(encoded(Image.fromarray(np.asarray(GREY, "f4") / 255), "TIFF")), GREY, 0.01
    )


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("CMYK", "JPEG", {}),
        ("CMYK", "TIFF", {}),
        ("L", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "JPEG", {"exif": b"Exif\0\0damaged", "icc_profile": b"damaged"}),
        ("P", "PNG", {}),
        ("1", "PNG", {}),
        ("RGB", "BMP", {}),
        *(
            (mode, kind, {"save_all": True, "append_images": [PICTURE.rotate(180)]})
            for mode, kind in [("P", "GIF"), *(("RGB", k) for k in ("PNG", "WEBP", "MPO", "TIFF"))]
        ),
    ],
)
def test_modes_and_first_frames(mode, kind, options):
    picture = PICTURE.convert(mode)
    assert_shows(decoded(encoded(picture, kind, **options)), picture)


@pytest.mark.parametrize("shrink", [1, 8])
@pytest.mark.parametrize(
    ("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "HEIF"), ("RGBA", "GIF")]
)
def test_transparency_lies_on_white(mode, kind, shrink):
    holed, expected = PICTURE.convert(mode), PICTURE.convert(mode)
    holed.paste(0, (0, 0, 80, 120))
    expected.paste("white", (0, 0, 80, 120))
    assert_shows(decoded(encoded(holed, kind), shrink), expected.reduce(shrink), 7)


def test_an_embedded_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "BGR ".encode("utf-16-be"))
    stored = Image.merge("RGB", PICTURE.split()[::-1])
    assert_shows(decoded(encoded(stored, "PNG", icc_profile=swapped)), PICTURE, 1)


def test_a_large_picture_is_reduced_in_strips_without_seams():
    large = PICTURE.resize((4000, 3000), Image.Resampling.NEAREST)
    assert_shows(decoded(encoded(large, "BMP"), 25), PICTURE, 1.5)


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "WEBP"), ("RGBA", "WEBP"), ("RGB", "PNG")])
def test_the_route_for_large_photos_gives_the_same_picture(mode, kind, monkeypatch):
    picture = PICTURE.convert(mode)
    picture.paste(0, (0, 0, 40, 40))
    picture.getexif()[274] = 6
    content = encoded(picture, kind, exif=picture.getexif().tobytes(), lossless=True)
    usual = decoded(content)
    monkeypatch.setattr("eigenlens.imaging.photo._LARGE_PIXELS", 0)
    np.testing.assert_array_equal(decoded(content), usual)


def test_a_callers_image_is_left_as_it_was():
    with Image.open(io.BytesIO(encoded(PICTURE, "JPEG"))) as image:
        decoded(image, 8)
        assert np.asarray(image).shape == (120, 160, 3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF", "BMP"])
def test_a_truncated_file_is_named(kind):
    content = encoded(PICTURE, kind)
    with pytest.raises(PhotoError, match="damaged"):
        decoded(content[: len(content) * 2 // 3])


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=100)
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]),
    st.integers(0, 400),
    st.binary(min_size=1, max_size=4),
)
def test_damage_gives_a_picture_or_a_message(kind, place, noise):
    content = encoded(PICTURE.reduce(4), kind)
    try:
        outcome = read_photo(
            content[:place] + noise + content[place + len(noise) :], lambda *_: (8, 8)
        )
    except PhotoError as error:
        outcome = str(error)
    assert "\n" not in outcome if isinstance(outcome, str) else outcome[0].shape == (8, 8, 3)


def test_what_is_not_a_photo(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    for photo, cause in [
        (b"", "empty"),
        (b"plain text", "not a picture"),
        (encoded(PICTURE, "EPS"), "not a picture"),
        (tmp_path / "pipe.jpg", "not a file"),
        (tmp_path / "missing.jpg", "no such file"),
    ]:
        with pytest.raises(PhotoError, match=cause):
            decoded(photo)


def test_a_photo_is_told_by_its_first_bytes(tmp_path):
    path = tmp_path / "subject01.happy"
    photos = [
        encoded(GREY, kind)
        for kind in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF", "BMP", "PPM", "JPEG2000")
    ]
    photos.append(b"P2\n# a comment\n1 1\n255\n7\n")
    others = [b"", b"BMW 3 series, parked outside", b"P1 is the car park", b"\0\0\0 ftypisom"]
    for content in photos + others:
        path.write_bytes(content)
        assert bool(PHOTO_START.match(first_bytes(path))) == (content in photos)
    os.mkfifo(tmp_path / "pipe")
    assert not any(first_bytes(tmp_path / name) for name in ("pipe", "missing", ".", "\0"))


def test_too_many_pixels_are_refused_from_the_header():
    png, jpeg = encoded(PICTURE, "PNG"), encoded(PICTURE, "JPEG")
    header = b"IHDR" + struct.pack(">II", 20_000, 13_000) + png[24:29]
    frame = jpeg.index(b"\xff\xc0") + 5
    for content in (
        png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:],
        jpeg[:frame] + struct.pack(">HH", 13_000, 20_000) + jpeg[frame + 4 :],
    ):
        with pytest.raises(PhotoError, match="250 million"):
            decoded(content)


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_200_megapixel_jpegs_take_little_memory_once_allowed(tmp_path):
    GREY.resize((16_320, 12_240), Image.Resampling.NEAREST).save(tmp_path / "huge.jpg")
    code = """
import sys, eigenlens, PIL.Image
limit = PIL.Image.MAX_IMAGE_PIXELS
eigenlens.Gist().transform([PIL.Image.new("L", (9, 9))])
assert PIL.Image.MAX_IMAGE_PIXELS == limit
eigenlens.allow_large_photos()
assert eigenlens.Gist().transform([sys.argv[1]] * 4).any()
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    assert (
        int(subprocess.check_output([sys.executable, "-c", code, tmp_path / "huge.jpg"])) < 350_000
    )


def test_reading_heic_registers_nothing_with_pillow(tmp_path):
    PICTURE.save(tmp_path / "a.heic")
    code = (
        "import sys; from PIL import Image; from eigenlens import Gist;"
        "print(Gist().transform(sys.argv[1]).shape, 'HEIF' in Image.OPEN)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.heic"], text=True)
    assert output == "(1, 544) False\n"
