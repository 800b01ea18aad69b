"""A gallery in a model file: text columns in the header, and the others as arrays."""

from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from eigenlens.features.extractor import ImageExtractor
from eigenlens.numerics.arrays import UNLABELLED, Array
from eigenlens.sources.entry import Label
from eigenlens.store.buildings import Building, rows_by_label
from eigenlens.store.container import Container
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import COLUMNS, NOWHERE, PATCH_COLUMNS, STRANGER, Photos, blank_columns


def gallery_contents(gallery: Gallery) -> tuple[dict[str, Any], dict[str, Array]]:
    """Its share of the header, and its arrays."""
    columns = {column.name: getattr(gallery.photos, column.name) for column in COLUMNS}
    if not gallery.photos.has_patches:
        columns = {name: values for name, values in columns.items() if name not in PATCH_COLUMNS}
    if not gallery.photos.placed.any():
        del columns["position"]
    text = {name: values.tolist() for name, values in columns.items() if values.dtype == object}
    arrays = {f"photos.{name}": values for name, values in columns.items() if name not in text}
    return {"buildings": list(map(asdict, gallery.buildings)), "photos": text}, arrays


def read_gallery(file: Container, extractor: ImageExtractor) -> Gallery:
    read = _read_format_1 if file.header["format"] == 1 else _read_columns
    photos, buildings = read(file, extractor.row_shapes())
    if (photos.y < STRANGER).any() or len(rows_by_label(buildings)) != len(buildings):
        raise ValueError("its photos and buildings do not agree")
    if (
        photos.has_patches
        and not np.isin(photos.grid.prod(axis=1) - 1, range(photos.patches.shape[1])).all()
    ):
        raise ValueError("its patches do not fit their grids")
    return Gallery.ordered(photos, buildings)


def _read_columns(file: Container, shapes: dict[str, Any]) -> tuple[Photos, list[Building]]:
    text = msgspec.convert(file.header["photos"], dict[str, list[str]])
    if not (n := len(text["digest"])):
        return Photos.from_rows([]), []
    columns = {} if "photos.patches" in file else blank_columns(PATCH_COLUMNS, n)
    if file.header["format"] == 2:
        columns |= blank_columns(["fingerprint"], n)
    columns["position"] = _read_positions(file, n)
    text.setdefault("clip", [""] * n)
    for column in [each for each in COLUMNS if each.name not in columns]:
        name, dtype, bulky = column.name, column.metadata["dtype"], column.metadata["bulky"]
        if dtype is object:
            columns[name] = np.array(text[name], object).reshape(n)
        else:
            shape = (n, *shapes.get(name, ()))
            columns[name] = file.array(f"photos.{name}", shape, dtype, bulky=bulky)
    return Photos(**columns), msgspec.convert(file.header["buildings"], list[Building])


def _read_positions(file: Container, n: int) -> Array:
    if "photos.position" not in file:
        return np.full((n, 2), NOWHERE)
    found = file.array("photos.position", (n, 2), np.float64, with_gaps=True)
    if not (np.abs(found[~np.isnan(found).all(axis=1)]) <= (90, 180)).all():
        raise ValueError("a photo's position is not on the Earth")
    return found


def _read_format_1(file: Container, shapes: dict[str, Any]) -> tuple[Photos, list[Building]]:
    rows = msgspec.convert(file.header["photos"], list[tuple[str, Label | None, str, str, int]])
    digests, labels, names, groups, slots = zip(*rows, strict=True)
    buildings = [*{str(label): Building(label) for label in labels if label is not None}.values()]
    n, row_of, [length] = len(rows), rows_by_label(buildings), shapes["descriptor"]
    parts = file.array("parts", (n, shapes["parts"][0], length), np.float16)
    return Photos(
        digest=np.array(digests, object),
        name=np.array(names, object),
        group=np.array(groups, object),
        clip=np.full(n, "", object),
        position=np.full((n, 2), NOWHERE),
        y=np.array([UNLABELLED if label is None else row_of[str(label)] for label in labels]),
        capture_slot=np.array(slots),
        descriptor=file.array("descriptors", (n, length), np.float32),
        parts=parts.reshape(n, *shapes["parts"]),
        **blank_columns([*PATCH_COLUMNS, "fingerprint"], n),
    ), buildings
