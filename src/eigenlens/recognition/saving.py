"""Writing a model file, and keeping two writers apart. docs/model-file.md gives the format."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors import SafetensorError
from safetensors.numpy import save_file

from eigenlens.errors import ModelError
from eigenlens.features.extractor import Extractor
from eigenlens.files import replacing, sweep_partials
from eigenlens.numerics.projection import Projection
from eigenlens.recognition.loading import FORMAT_VERSION, METADATA_KEY, load_model
from eigenlens.recognition.model import Model


def save_model(model: Model, path: Path, backup: bool = False) -> None:
    """Replace ``path`` in one step; with ``backup``, copy what was there to NAME.bak first."""
    if not isinstance(model.features, Extractor) or model.recipe.parameters is None:
        foreign = (
            model.recipe.method
            if model.recipe.parameters is None
            else type(model.features).__name__
        )
        raise ModelError(
            f"cannot save a model that uses {foreign}: a model file holds no code, so it can "
            "name only eigenlens's own features and methods"
        )
    gallery, space = model.gallery, model.space
    arrays = {
        "descriptors": gallery.descriptors,
        "whitening_mean": space.whitening.mean,
        "whitening_damping": space.whitening.damping,
    }
    gamma = 0.0
    if isinstance(space.projection, Projection):
        arrays |= {"mean": space.projection.mean, "components": space.projection.components}
        if space.projection.landmarks is not None:
            arrays["landmarks"], gamma = space.projection.landmarks, space.projection.gamma
    header = {
        "format": FORMAT_VERSION,
        "features": model.features.settings(),
        "recipe": model.recipe._asdict(),
        "rule": model.rule._asdict(),
        "space": {"height": space.height, "blend": space.blend, "gamma": gamma},
        "review": asdict(model.review),
        "photos": gallery.records,
    }
    # safetensors writes an array's memory as it lies, and would scramble a strided one.
    arrays = {k: np.ascontiguousarray(v) for k, v in (arrays | {"parts": gallery.parts}).items()}
    metadata = {METADATA_KEY: json.dumps(header, default=lambda number: number.item())}
    with locked(path), _explained(path):
        if backup:
            with replacing(backup_path(path), like=path) as temporary:
                shutil.copyfile(path, temporary)
        with replacing(path) as temporary:
            save_file(arrays, temporary, metadata)


def backup_path(path: Path) -> Path:
    return path.with_name(path.name + ".bak")


def check_destination(path: Path, overwrite: bool = True) -> None:
    """Say before the work starts what would stop its result from being written."""
    folder = Path(os.path.realpath(path)).parent
    if path.exists() and not path.is_file():
        raise ModelError(f"{path}: is a folder or a device; give the name of a file")
    if not folder.is_dir():
        raise ModelError(f"{path}: the folder {path.parent} does not exist; create it first")
    if path.exists() and not overwrite:
        raise ModelError(f"{path}: already exists; give another name, or --force to replace it")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ModelError(f"{path}: no permission to write there; choose another place")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the right to change a model. It nests, and the system frees it if the process dies."""
    check_destination(path)
    real = Path(os.path.realpath(path))
    lock = FileLock(real.with_name(f".{real.name}.lock"), mode=0o666, is_singleton=True)
    with ExitStack() as stack:
        with _explained(path):
            stack.enter_context(lock)
            if lock.lock_counter == 1 and os.name == "posix":
                # Safe while it is held: a waiter sees that its file is gone, and starts again.
                stack.callback(Path(lock.lock_file).unlink, missing_ok=True)
            sweep_partials(real)
            sweep_partials(backup_path(real))
        yield


def locked_existing(path: Path) -> AbstractContextManager[None]:
    """``locked``, for a model that is about to be read."""
    if not os.path.isfile(path):
        load_model(path)  # explains the mistake before a lock file appears
    return locked(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ModelError(f"{path}: could not be written ({cause}); nothing was changed") from None
