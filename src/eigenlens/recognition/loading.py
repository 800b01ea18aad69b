"""Reading a model file, which is never trusted: every part is checked, and no code runs."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from eigenlens.errors import ModelError
from eigenlens.features.extractor import Extractor, build_extractor
from eigenlens.numerics.arrays import Array, blocks
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.whitening import Whitening
from eigenlens.recognition.gallery import Gallery, Record
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.review import Review
from eigenlens.recognition.rule import Rule
from eigenlens.recognition.space import Space

FORMAT_VERSION = 1
METADATA_KEY = "eigenlens"

_NONE = type(None)
_NUMBER, _LABEL = (int, float), (str, int, float)
# A dict lists keys, a list of one type is any number of those, and a longer list is a row.
_SCHEMA: dict[str, Any] = {
    "features": {"name": str, "version": int},
    "recipe": {
        "method": str,
        "parameters": dict,
        "threshold": (*_NUMBER, _NONE),
        "seed": int,
        "fitted_method": str,
        "shrinkage": (*_NUMBER, _NONE),
    },
    "rule": {"threshold": _NUMBER, "temperature": _NUMBER},
    "space": {"height": _NUMBER, "blend": bool, "gamma": _NUMBER},
    "review": {
        "held_out": int,
        "accuracy": (*_NUMBER, _NONE),
        "baseline_accuracy": (*_NUMBER, _NONE),
        "few_photos": [[_LABEL, int]],
        "confused": [[_LABEL, _LABEL, int]],
        "suspects": [[str, _LABEL, _LABEL]],
    },
    "photos": [[str, (*_LABEL, _NONE), str, str, int]],
}


def load_model(path: Path, weights: Path | None = None, threshold: float | None = None) -> Model:
    """``weights`` is a folder of DINOv2's weights; ``threshold`` replaces the file's."""
    try:
        _check_start(path)
        with safe_open(path, framework="np") as file:
            text = (file.metadata() or {}).get(METADATA_KEY)
            if text is None:
                raise ModelError("a safetensors file, but not an eigenlens model")
            header = json.loads(text)
            _check("the header", header, {"format": int})
            if header["format"] > FORMAT_VERSION:
                raise ModelError(
                    f"made by a newer eigenlens (format {header['format']}; this one reads up to "
                    f"{FORMAT_VERSION}); upgrade eigenlens"
                )
            _check("the header", header, _SCHEMA)
            model = _assemble(header, file, _extractor(header["features"], weights))
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}; check the path") from None
    except (SafetensorError, ValueError, TypeError, RecursionError, OverflowError) as error:
        raise ModelError(
            f"{path}: a truncated or damaged model ({error}); copy it again, or train a new one"
        ) from None
    return model if threshold is None else model.with_threshold(threshold)


def _check_start(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise ModelError("not a model file; give the file that train wrote")
    with path.open("rb") as file:
        start = file.read(10)
    if len(start) < 10:
        raise ModelError("an empty or truncated file; copy it again")
    if start[8:] != b'{"':
        raise ModelError("not an eigenlens model; give the file that train wrote")


def _check(name: str, value: Any, schema: Any) -> None:
    if isinstance(schema, dict) and isinstance(value, dict):
        for key, inner in schema.items():
            if key not in value:
                raise ValueError(f"{name} lacks {key}")
            _check(key, value[key], inner)
    elif isinstance(schema, list) and isinstance(value, list) and len(schema) in (1, len(value)):
        for place, item in enumerate(value):
            _check(name, item, schema[place % len(schema)])
    elif (
        isinstance(schema, dict | list)
        or not isinstance(value, schema)
        or (isinstance(value, float) and not math.isfinite(value))
    ):
        raise ValueError(f"{name} has the wrong form")


def _extractor(settings: dict[str, Any], weights: Path | None) -> Extractor:
    options = {"pixels": {"size": settings.get("size")}, "dinov2": {"weights": weights}}
    extractor = build_extractor(settings["name"], **options.get(settings["name"], {}))
    if extractor.settings() != settings:
        raise ModelError(
            f"its {extractor.name} descriptors were computed in a way that this eigenlens does "
            "not know; upgrade eigenlens, or train again"
        )
    return extractor


def _assemble(header: dict[str, Any], file: Any, extractor: Extractor) -> Model:
    def array(name: str, *shape: int | None, kinds: tuple[str, ...] = ("F32", "F64")) -> Array:
        if name not in file.keys():  # noqa: SIM118
            raise ValueError(f"it lacks {name}")
        stored = file.get_slice(name)
        found = stored.get_shape()
        fits = len(found) == len(shape) and all(
            s in (None, f) for s, f in zip(shape, found, strict=True)
        )
        if not fits or stored.get_dtype() not in kinds:
            raise ValueError(f"{name} has the wrong shape or type: {stored.get_dtype()} {found}")
        values = file.get_tensor(name)
        flat = values.reshape(-1)
        if not all(np.isfinite(flat[part]).all() for part in blocks(flat.size, 1)):
            raise ValueError(f"{name} is not finite")
        return values

    def section(name: str) -> dict[str, Any]:
        return {key: header[name][key] for key in _SCHEMA[name]}

    records = tuple(Record(*row) for row in header["photos"])
    n, d = len(records), extractor.length
    parts = array("parts", n, extractor.parts, d, kinds=("F16",))
    gallery = Gallery(records, array("descriptors", n, d, kinds=("F32",)), parts)
    rule, recipe = Rule(**section("rule")), Recipe(**section("recipe"))
    settings = section("space")
    if not gallery.classes or rule.temperature <= 0 or min(settings["gamma"], recipe.seed) < 0:
        raise ValueError("it has no labelled photo, or a setting out of range")

    projection = None
    if recipe.fitted_method != "none":
        landmarks = array("landmarks", None, d) if settings["gamma"] else None
        width = d if landmarks is None else len(landmarks)
        components = array("components", None, width)
        if not components.size:
            raise ValueError("components is empty")
        projection = Projection(array("mean", width), components, landmarks, settings["gamma"])
    whitening = Whitening(array("whitening_mean", d), array("whitening_damping", None, d))
    space = Space(projection, whitening, float(settings["height"]), settings["blend"])
    review = {
        k: list(map(tuple, v)) if isinstance(v, list) else v for k, v in section("review").items()
    }
    return Model(extractor, gallery, space, rule, recipe, Review(**review))  # type: ignore[arg-type]
