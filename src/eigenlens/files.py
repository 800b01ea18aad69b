"""Writing a file so that a crash leaves the old one whole, and where cached files live."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("EIGENLENS_CACHE") or user_cache_path("eigenlens"))


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """Yield a temporary name that becomes ``path`` once it is whole and on disk.

    The file takes the permissions of ``like``, by default those of the file it replaces.
    """
    path = Path(os.path.realpath(path))  # write through a link, and keep the link
    like = like or path
    # A private folder, because a writer may put temporary files of its own beside ours.
    folder = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    folder.mkdir(0o700)
    try:
        temporary = folder / "new"
        temporary.touch()
        usual_mode = temporary.stat().st_mode
        yield temporary
        temporary.chmod(usual_mode)
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if like.exists():
            if hasattr(os, "chown"):
                for owner in ((-1, like.stat().st_gid), (like.stat().st_uid, -1)):
                    with suppress(OSError):  # only root may give a file away
                        os.chown(temporary, *owner)
            shutil.copymode(like, temporary)
        temporary.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep_partials(path: Path) -> None:
    """Delete what killed writers left. Only for the holder of the file's lock."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        shutil.rmtree(partial, ignore_errors=True)
