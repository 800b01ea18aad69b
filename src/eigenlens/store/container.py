"""The model file's container: named arrays and a JSON header in safetensors, with a checksum."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from msgspec import MsgspecError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from xxhash import xxh3_128

from eigenlens.errors import ModelError
from eigenlens.numerics.arrays import Array, blocks

FORMAT_VERSION = 3
_KEY = "eigenlens"
_UNSET = "0" * 32
_START = 512  # bytes, within which a file says what it is and gives its checksum
_LONGEST_HEADER = 100_000_000  # safetensors writes a longer one, and then cannot read it
_LARGEST_HELD = 32_000_000  # bytes of a bulky array; a larger one is mapped


def write_container(path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    stamped = {"format": FORMAT_VERSION, "checksum": _UNSET, **header}
    text = json.dumps(stamped, separators=(",", ":"), default=lambda number: number.item())
    if len(json.dumps(text)) + 200 * len(arrays) > _LONGEST_HEADER:
        raise OSError(f"its names, labels and groups take over {_LONGEST_HEADER // 10**6} MB")
    # safetensors writes an array's memory as it lies, and would scramble a strided one.
    save_file({name: np.ascontiguousarray(a) for name, a in arrays.items()}, path, {_KEY: text})
    with path.open("rb+") as file:
        place = file.read(_START).index(_UNSET.encode())
        checksum = _checksum(file, _UNSET)
        file.seek(place)
        file.write(checksum.encode())


def is_model(path: Path) -> bool:
    """Whether the file begins as a model does, though the rest may be damaged."""
    with path.open("rb") as file:
        return bool(re.match(rb'(?s).{8}\{"__metadata__":\{"eigenlens"', file.read(_START)))


class Container:
    """An open model file, which is never trusted: every array is checked, and no code runs."""

    def __init__(
        self, file: IO[bytes], header: dict[str, Any], layout: dict[str, Any], most_held: float
    ) -> None:
        self.header, self._file, self._layout, self._most_held = header, file, layout, most_held
        self._data_start = file.tell()

    def __contains__(self, name: str) -> bool:
        return name in self._layout

    def array(
        self,
        name: str,
        shape: tuple[int | None, ...],
        *dtypes: Any,
        bulky: bool = False,
        with_gaps: bool = False,
    ) -> Array:
        """None in ``shape`` allows any length. Only an array ``with_gaps`` may hold NaN."""
        if name not in self:
            raise ValueError(f"it lacks {name}")
        entry = self._layout[name]
        kinds = {f"{d.kind.upper()}{8 * d.itemsize}": d for d in map(np.dtype, dtypes)}
        found = tuple(entry["shape"])
        fits = len(found) == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, found, strict=True)
        )
        if not fits or entry["dtype"] not in kinds:
            raise ValueError(f"{name} has the wrong shape or type: {entry['dtype']} {found}")
        dtype, (start, stop) = kinds[entry["dtype"]], entry["data_offsets"]
        checksummed = bulky and "checksum" in self.header  # too much to check on every opening
        if checksummed and stop - start > self._most_held:
            return np.asarray(np.memmap(self._file, dtype, "r", self._data_start + start, found))
        self._file.seek(self._data_start + start)
        flat = np.fromfile(self._file, dtype, math.prod(found))
        checked = dtype.kind == "f" and not checksummed and not with_gaps
        if checked and not all(np.isfinite(flat[b]).all() for b in blocks(flat.size, 1)):
            raise ValueError(f"{name} is not finite")
        return flat.reshape(found)


@contextmanager
def open_container(path: Path, most_held: float | None = None) -> Iterator[Container]:
    """Whatever is found wrong inside the block becomes one line that names the file."""
    try:
        _check_start(path)
        with safe_open(path, framework="np") as checked:  # it refuses a layout that does not add up
            if _KEY not in (checked.metadata() or {}):
                raise ModelError("a safetensors file, but not an eigenlens model")
        # All is read through one handle, so a save that replaces the file meanwhile does no harm.
        with path.open("rb") as file:
            layout = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            header = json.loads(
                layout["__metadata__"][_KEY], parse_float=_finite, parse_constant=_finite
            )
            container = Container(file, header, layout, most_held or _LARGEST_HELD)
            _check_version_and_checksum(file, header)
            yield container
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}; check the path") from None
    except (
        SafetensorError,
        MsgspecError,
        ValueError,
        TypeError,
        LookupError,
        RecursionError,
        OverflowError,
    ) as error:
        raise ModelError(
            f"{path}: a truncated or damaged model ({error}); copy it again, or train a new one"
        ) from None


def _check_start(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise ModelError("not a model file; give the file that train wrote")
    with path.open("rb") as file:
        start = file.read(10)
    if len(start) < 10:
        raise ModelError("an empty or truncated file; copy it again")
    if start[8:] != b'{"':
        raise ModelError("not an eigenlens model; give the file that train wrote")


def _check_version_and_checksum(file: IO[bytes], header: dict[str, Any]) -> None:
    if (version := header["format"]) > FORMAT_VERSION:
        raise ModelError(
            f"made by a newer eigenlens (format {version}; this one reads up to "
            f"{FORMAT_VERSION}); upgrade eigenlens"
        )
    checksummed = version != 1 or "checksum" in header
    if checksummed and _checksum(file, str(header["checksum"])) != header["checksum"]:
        raise ValueError("its checksum does not match")


def _checksum(file: IO[bytes], stated: str) -> str:
    """Of the whole file, with zeros in place of the ``stated`` checksum."""
    file.seek(0)
    checksum = xxh3_128(file.read(_START).replace(stated.encode(), _UNSET.encode(), 1))
    while chunk := file.read(2**18):
        checksum.update(chunk)
    return checksum.hexdigest()


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"it holds the number {text}")
    return number
