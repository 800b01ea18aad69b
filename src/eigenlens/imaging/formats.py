"""Which files are photos, by their names and their first bytes."""

import os
import re

from PIL import Image

PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff", ".bmp"),
    *(".gif", ".jp2"),
}
SIGNATURE_BYTES = 512  # room for the comments in a PNM header
_GAP = rb"(?:\s|#[^\r\n]*+)++"
_TIFF = rb"(II|MM)([*+]\0|\0[*+])"
PHOTO_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|RIFF....WEBP|GIF8[79]a|"
    + _TIFF
    + rb"|....ftyp(hei[cxms]|hev[cxms]|m[is]f1|avi[fs])|\0\0\0\x0cjP  |\xff\x4f\xff\x51"
    # Text can begin with these letters too, so the size of the header or picture must follow.
    rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0"
    rb"|P[1-6f]" + _GAP + rb"\d+" + _GAP + rb"\d+" + rb"(?:\s|#)",
    re.DOTALL,
)
# MP4 and MOV, by brand as HEIC and AVIF share their container; Matroska and WebM; AVI.
VIDEO_START = re.compile(
    rb"....(ftyp(iso|mp4|mmp4|M4V|qt|3g|avc1|dash|XAVC|MSNV)|moov|mdat|wide)"
    rb"|\x1aE\xdf\xa3|RIFF....AVI ",
    re.DOTALL,
)
_FORMAT_SUFFIX = re.compile(r"\.(?!\d{3})\w{3}")
_NEW_SUBFILE_TYPE, _DNG_VERSION = 254, 50706


def suffix_of(path: str | os.PathLike[str]) -> str:
    """Quicker than ``os.path.splitext``, as it runs for every file of an archive."""
    _, dot, ending = os.fspath(path).rpartition(".")
    return "" if not dot or os.sep in ending else dot + ending.lower()


def is_named_as_raw(path: str | os.PathLike[str], start: bytes) -> bool:
    """Cameras' raw files begin as TIFFs do, under three letters of their maker's own."""
    suffix = suffix_of(path)
    foreign = suffix not in PHOTO_SUFFIXES and _FORMAT_SUFFIX.fullmatch(suffix)
    return bool(foreign and re.match(_TIFF, start))


def is_raw(image: Image.Image, start: bytes) -> bool:
    """Whatever its name. Pillow would take the small preview at its front for the picture."""
    tags = getattr(image, "tag_v2", {})
    is_preview = tags.get(_NEW_SUBFILE_TYPE) == 1 and not getattr(image, "is_animated", False)
    return bool(tags) and (is_preview or _DNG_VERSION in tags or start[8:11] == b"CR\2")
