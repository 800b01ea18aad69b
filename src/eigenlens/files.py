"""Writing a file so that a crash leaves the old one whole, caching files, and noticing changes."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_128

Stamp = tuple[int, ...]

_ACCESS_LIST = "system.posix_acl_access"
_WINDOWS = os.name == "nt"


def file_stamp(path: Path) -> Stamp:
    """Changes whenever the file does, and is empty for a missing one."""
    try:
        facts = path.stat()
    except OSError:
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def cache_folder() -> Path:
    return Path(os.environ.get("EIGENLENS_CACHE") or user_cache_path("eigenlens"))


def write_checksummed(path: Path, content: bytes) -> None:
    """Write a cached file behind a checksum. That shows a crash too, so nothing need be flushed."""
    path.unlink(missing_ok=True)  # never write through someone's link
    with suppress(FileExistsError), path.open("xb") as file:  # or another writer was quicker
        file.write(_checksum(path, content))
        file.write(content)


def read_checksummed(path: Path) -> bytes | None:
    """What ``write_checksummed`` wrote under this name; None if that is missing or has changed."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        stated, content = file.read(xxh3_128().digest_size), file.readall()
        if stated == _checksum(path, content):
            return content
    return None


def _checksum(path: Path, content: bytes) -> bytes:
    checksum = xxh3_128(os.fsencode(path.name))
    checksum.update(content)
    return checksum.digest()


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """Yield a temporary name that becomes ``path`` once it is whole and on disk.

    The file takes the permissions of ``like``, by default those of the file it replaces.
    """
    path = Path(os.path.realpath(path))  # write through a link, and keep the link
    like = like or path
    # A private folder, because a writer may put temporary files of its own beside ours.
    folder = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    # On Windows the new file would inherit that privacy, in place of its own folder's permissions.
    folder.mkdir(0o777 if _WINDOWS else 0o700)
    try:
        temporary = folder / "new"
        temporary.touch()
        usual_mode = temporary.stat().st_mode
        yield temporary
        temporary.chmod(usual_mode)
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if like.exists():
            _copy_permissions(like, temporary)
        temporary.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy_permissions(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        for owner in ((-1, source.stat().st_gid), (source.stat().st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(target, *owner)
    if hasattr(os, "setxattr"):
        with suppress(OSError):  # it has inherited no list from its folder
            os.removexattr(target, _ACCESS_LIST)
        with suppress(OSError):  # the source has none
            os.setxattr(target, _ACCESS_LIST, os.getxattr(source, _ACCESS_LIST))
    shutil.copymode(source, target)


def sweep_partials(path: Path) -> None:
    """Delete what killed writers left. Only for the holder of the file's lock."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        shutil.rmtree(partial, ignore_errors=True)
