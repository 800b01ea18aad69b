"""Opening a PNG with more metadata than Pillow takes. Its limits hold for the whole process."""

import io
import zlib
from collections.abc import Iterator
from typing import IO, Any

from PIL import Image, PngImagePlugin

PNG_START = b"\x89PNG\r\n\x1a\n"
_METADATA = (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
# The texts that can hold an orientation or a position, and Pillow's names for them.
_USED_TEXTS = {b"XML:com.adobe.xmp": "xmp", b"Raw profile type exif": "Raw profile type exif"}
_MOST_INFLATED = 2**26
_DEFLATE_RATIO = 1032  # at most
_FRAMING = 12  # a chunk's length, kind and checksum


def open_png(stream: IO[bytes]) -> Image.Image:
    used: dict[Any, Any] = {}
    inflated = 0
    for kind, length in _chunks(stream):
        if kind in _METADATA:
            keyword, _, packed = stream.read(length).partition(b"\0")
            name = "icc_profile" if kind == b"iCCP" else _USED_TEXTS.get(keyword)
            if name and name not in used:
                value = _unpacked(kind, packed)
                used[name] = value.decode("latin-1") if name.startswith("Raw") else value
                inflated += len(value)
            else:
                inflated += _DEFLATE_RATIO * length
    if inflated < PngImagePlugin.MAX_TEXT_CHUNK:
        stream.seek(0)
        return Image.open(stream, formats=["PNG"])
    image = Image.open(_without_metadata(stream), formats=["PNG"])
    image.info |= used
    return image


def _chunks(stream: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each chunk's kind, and as much of its length as is there, with the stream at its data."""
    position, size = len(PNG_START), stream.seek(0, io.SEEK_END)
    kind = b""
    while kind != b"IEND" and position + 8 <= size:
        stream.seek(position)
        length, kind = int.from_bytes(stream.read(4)), stream.read(4)
        if not kind.isalpha():  # damage, which Pillow will name
            return
        yield kind, min(length, size - position - 8)
        position += _FRAMING + length


def _unpacked(kind: bytes, packed: bytes) -> bytes:
    if kind == b"tEXt":
        return packed
    data = packed[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else packed[1:]
    if kind == b"iTXt" and packed.startswith(b"\0"):
        return data
    try:
        return zlib.decompressobj().decompress(data, _MOST_INFLATED)
    except zlib.error:  # viewers show a picture whose metadata is damaged
        return b""


def _without_metadata(stream: IO[bytes]) -> IO[bytes]:
    copy = io.BytesIO()
    copy.write(PNG_START)
    for kind, length in _chunks(stream):
        if kind not in _METADATA:
            stream.seek(-8, io.SEEK_CUR)
            copy.write(stream.read(_FRAMING + length))
    return copy
