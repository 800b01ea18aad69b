"""Replacing a model file so that nothing is lost, and keeping two writers apart."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from eigenlens.errors import ModelError
from eigenlens.files import replacing, sweep_partials
from eigenlens.numerics.arrays import Array
from eigenlens.store.container import is_model, open_container, write_container


def write_model_file(
    path: Path, header: Mapping[str, Any], arrays: Mapping[str, Array], backup: bool
) -> None:
    with locked(path), explained(path), replacing(path) as new:
        write_container(new, header, arrays)
        if backup and path.exists():  # only now, so that a failed save keeps the last backup too
            with replacing(backup_path(path), like=path) as copy:
                shutil.copyfile(path, copy)


def backup_path(path: Path) -> Path:
    return path.with_name(path.name + ".bak")


def check_destination(path: Path) -> None:
    """Say before the work starts what would stop its result from being written."""
    folder = Path(os.path.realpath(path)).parent
    if path.exists() and not path.is_file():
        raise ModelError(f"{path}: is a folder or a device; give the name of a file")
    if not folder.is_dir():
        raise ModelError(f"{path}: the folder {path.parent} does not exist; create it first")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ModelError(f"{path}: no permission to write there; choose another place")


def check_new_model(path: Path, force: bool) -> None:
    """``check_destination``, where only a model may be replaced, and only by ``force``."""
    check_destination(path)
    if path.exists() and path.stat().st_size and not is_model(path):
        raise ModelError(
            f"{path}: exists, and is no model, so it is never replaced; give another name"
        )
    if path.exists() and not force:
        raise ModelError(f"{path}: already exists; give another name, or --force to replace it")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the right to change a model. It nests, and the system frees it if the process dies."""
    from filelock import FileLock  # slow to load, and naming a photo needs none

    check_destination(path)
    real = Path(os.path.realpath(path))
    lock = FileLock(real.with_name(f".{real.name}.lock"), mode=0o666, is_singleton=True)
    with ExitStack() as stack:
        with explained(path):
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
        with open_container(path):  # explains the mistake before a lock file appears
            pass
    return locked(path)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ModelError(f"{path}: could not be written ({cause}); nothing was changed") from None
