"""How the files of each format begin."""

import re

SIGNATURE_BYTES = 512  # room for the comments in a PNM header
_GAP = rb"(?:\s|#[^\r\n]*+)++"
PHOTO_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n\x1a\n|RIFF....WEBP|GIF8[79]a|(II|MM)([*+]\0|\0[*+])"
    rb"|....ftyp(hei[cxms]|hev[cxms]|m[is]f1|avi[fs])"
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


def webp_pixels(start: bytes) -> int:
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
