"""A model to and from its file. docs/model-file.md gives the format."""

import math
import os
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from eigenlens.errors import ModelError
from eigenlens.features.extractor import ImageExtractor
from eigenlens.features.registry import DESCRIPTORS
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.kernels import Kernel, KernelName
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.whitening import Whitening
from eigenlens.recognition.diagnostics import Review
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.model import Model, Recipe
from eigenlens.recognition.references import References, measure_references
from eigenlens.recognition.space import Space
from eigenlens.store.container import Container, open_container
from eigenlens.store.tables import gallery_contents, read_gallery
from eigenlens.store.writing import write_model_file

_FLOATS = np.float32, np.float64


@dataclass
class _SpaceSettings:
    bias: float
    blend: bool
    class_means: bool
    gamma: Annotated[float, msgspec.Meta(ge=0)] = 0.0  # 0 where there is no kernel
    kernel: KernelName = "rbf"
    degree: Annotated[int, msgspec.Meta(ge=1)] = 3
    coef0: float = 1.0


@dataclass
class _Header:
    features: dict[str, Any]
    recipe: Recipe
    levels: References | None
    space: _SpaceSettings
    review: Review


def save_model(model: Model, path: Path, backup: bool = False) -> None:
    """Replace ``path`` in one step; with ``backup``, keep what was there as NAME.bak."""
    if foreign := _foreign_part(model):
        raise ModelError(
            f"cannot save a model that uses {foreign}: a model file holds no code, so it can "
            "name only eigenlens's own features and methods"
        )
    settings, arrays = _space_contents(model.space)
    header = _Header(
        model.features.settings(), model.recipe, model.references, settings, model.review
    )
    tables, columns = gallery_contents(model.gallery)
    write_model_file(path, asdict(header) | tables, arrays | columns, backup)


def load_model(
    path: Path,
    weights: Path | None = None,
    threshold: float | None = None,
    most_held: float | None = None,
) -> Model:
    """``weights`` is a folder of DINOv2's weights; ``threshold`` replaces the file's.

    Parts or patches of over ``most_held`` bytes stay in the file, and are mapped.
    """
    model = _read_model(path, weights, most_held)
    if not model.gallery.buildings:
        raise ModelError(f"{path}: has no name yet; give it some with eigenlens label or add")
    return model if threshold is None else model.with_threshold(threshold)


def as_model(given: Any) -> Model | None:
    """From a ``Recognizer``, a model or its file."""
    if isinstance(given, str | os.PathLike):
        return load_model(Path(given))
    return getattr(given, "model", given)


def load_for_editing(path: Path, weights: Path | None = None) -> Model:
    """It may have no name. Nothing is mapped, since Windows refuses to replace a file that is."""
    return _read_model(path, weights, math.inf)


def _read_model(path: Path, weights: Path | None, most_held: float | None) -> Model:
    with open_container(path, most_held) as file:
        stated = _migrated(file.header) if file.header["format"] == 1 else file.header
        header = msgspec.convert(stated, _Header)
        if header.recipe.seed < 0:
            raise ValueError("its seed is negative")
        extractor = _extractor(header.features, weights)
        gallery, space = read_gallery(file, extractor), _read_space(file, header, extractor.length)
    photos = gallery.photos
    references = header.levels or measure_references(photos, related_photos(photos), space)
    return Model(extractor, gallery, space, references, header.recipe, header.review)


def _migrated(format_1: dict[str, Any]) -> dict[str, Any]:
    space = format_1["space"] | {"bias": format_1["space"]["height"], "class_means": False}
    return format_1 | {"space": space, "levels": None}


def _foreign_part(model: Model) -> str | None:
    if not model.features.can_be_saved:
        return model.features.name
    if model.space.preprocessing is not None:
        return type(model.space.preprocessing).__name__
    return model.recipe.method if model.recipe.parameters is None else None


def _extractor(settings: dict[str, Any], weights: Path | None) -> ImageExtractor:
    if descriptor := DESCRIPTORS.get((settings["name"], settings["version"])):
        extractor = descriptor.build(**settings | {"weights": weights})
        if extractor.settings() == settings:
            return extractor
    raise ModelError(
        f"its {settings['name']} descriptors were computed in a way that this eigenlens does "
        "not know; upgrade eigenlens, or train again"
    )


def _space_contents(space: Space) -> tuple[_SpaceSettings, dict[str, Array]]:
    arrays = {"whitening_mean": space.whitening.mean, "whitening_damping": space.whitening.damping}
    settings = _SpaceSettings(space.bias, space.blend, space.class_means)
    if isinstance(space.projection, Projection):
        arrays |= {"mean": space.projection.mean, "components": space.projection.components}
        if (kernel := space.projection.kernel) and space.projection.landmarks is not None:
            arrays["landmarks"] = space.projection.landmarks
            settings.kernel, settings.gamma, settings.degree, settings.coef0 = astuple(kernel)
    return settings, arrays


def _read_space(file: Container, header: _Header, length: int) -> Space:
    def array(name: str, *shape: int | None) -> Array:
        return file.array(name, shape, *_FLOATS)

    settings, projection = header.space, None
    if header.recipe.fitted_method != "none":
        landmarks = array("landmarks", None, length) if settings.gamma else None
        width = length if landmarks is None else len(landmarks)
        components = array("components", None, width)
        if not components.size:
            raise ValueError("components is empty")
        kernel = Kernel(settings.kernel, settings.gamma, settings.degree, settings.coef0)
        projection = Projection(
            array("mean", width), components, landmarks, kernel if settings.gamma else None
        )
    whitening = Whitening(array("whitening_mean", length), array("whitening_damping", None, length))
    return Space(projection, whitening, settings.bias, settings.blend, settings.class_means)
