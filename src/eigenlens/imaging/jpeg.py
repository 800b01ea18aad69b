"""Telling a JPEG that lacks only its end marker from one that lacks pixels."""

import hashlib
import io
import re

from PIL import Image

JPEG_START = b"\xff\xd8\xff"
_END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")  # not a stuffed byte, a restart or padding
_FRAMES, _PROGRESSIVE_FRAMES = b"\xc0\xc1\xc2\xc9\xca", b"\xc2\xca"
_SCAN = 0xDA
_FILLER = bytes(range(255)) * 4  # any bits but a marker


def with_end_marker(content: bytes) -> bytes | None:
    """The JPEG, properly ended after its last scan, unless some of its pixels are missing."""
    end = _end_of_last_scan(content)
    if end is None:
        return None
    scans = content[:end].rstrip(b"\xff")
    # The decoder invents what a short scan lacks, so extra bytes change only a short one's pixels.
    whole = _pixel_digest(scans + _END) == _pixel_digest(scans + _FILLER + _END)
    return scans + _END if whole else None


def _end_of_last_scan(content: bytes) -> int | None:
    """Of the scan that completes every coefficient of every colour, if there is one."""
    awaited: set[tuple[int, int]] = set()
    position, progressive = 2, False
    while (marker := _MARKER.search(content, position)) and marker[0] != _END:
        kind, start = marker[0][1], marker.end()
        position = start + int.from_bytes(content[start : start + 2])
        segment = content[start + 2 : position]
        if kind in _FRAMES:
            awaited = {(colour, k) for colour in segment[6::3] for k in range(64)}
            progressive = kind in _PROGRESSIVE_FRAMES
        elif kind == _SCAN and len(segment) >= 6 and position < len(content):
            first, last, bits = segment[-3:] if progressive else (0, 63, 0)
            if not bits & 15:  # no lower bits are left for a later scan
                awaited -= {(c, k) for c in segment[1:-3:2] for k in range(first, last + 1)}
            if not awaited:
                following = _MARKER.search(content, position)
                return following.start() if following else len(content)
    return None


def _pixel_digest(content: bytes) -> bytes:
    with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
        # At a smaller scale, the fine detail that a scan ends with would not show.
        image.draft(None, (max(1, image.width // 2), max(1, image.height // 2)))
        return hashlib.sha256(image.tobytes()).digest()
