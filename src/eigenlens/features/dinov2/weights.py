"""A backbone's published weights, from the user's copy or from Hugging Face."""

import hashlib
import os
import re
import socket
from pathlib import Path

from eigenlens.errors import SetupError
from eigenlens.features.dinov2.backbones import Backbone
from eigenlens.files import replacing

WEIGHTS_FILE = "model.safetensors"


def given_file(backbone: Backbone, given: str) -> Path:
    """``given`` is the file itself, or its folder."""
    path = Path(given) / WEIGHTS_FILE if os.path.isdir(given) else Path(given)
    if not path.is_file():
        raise SetupError(
            f"{path}: no such file; copy {WEIGHTS_FILE} there from {backbone.repository}"
        )
    return path


def read_weights(backbone: Backbone, given: str | None = None) -> bytes:
    """The checked content of the user's file, or else of the hub's."""
    if given:
        if content := _if_whole(backbone, path := given_file(backbone, given)):
            return content
        remedy = "fetch them with eigenlens download --to DIR, and the same --features"
    else:
        # The hub would link a damaged file in its cache anew, unless told to fetch it again.
        for again in (False, True):
            if content := _if_whole(backbone, path := download_weights(backbone, again)):
                return content
        remedy = "a second download gave the same, so check any proxy or mirror"
    raise SetupError(
        f"{path}: not the weights of {backbone.repository} at revision {backbone.revision[:8]}; "
        + remedy
    )


def copy_weights(backbone: Backbone, folder: Path) -> Path:
    content, path = read_weights(backbone), folder / WEIGHTS_FILE
    if path.exists() and path.read_bytes() != content:
        raise SetupError(f"{path}: holds something else; delete it, or give another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)
    return path


def download_weights(backbone: Backbone, again: bool = False) -> Path:
    """The weights from Hugging Face's local cache, and only failing that from the hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    repository, revision = backbone.repository, backbone.revision
    cached = hub.try_to_load_from_cache(repository, WEIGHTS_FILE, revision=revision)
    if isinstance(cached, str) and not again:
        return Path(cached)
    # The public hub needs no token, and is sent none. A mirror may need the user's.
    mirror = bool(os.environ.get("HF_ENDPOINT"))
    token = None if mirror else False
    try:
        try:  # once, because with no network the download itself would retry for half a minute
            url = hub.hf_hub_url(repository, WEIGHTS_FILE, revision=revision)
            hub.get_hf_file_metadata(url, token=token, timeout=10)
        except Exception as error:
            if not mirror or _is_unreachable(error):  # a mirror can be slow while it fetches
                raise
        return Path(
            hub.hf_hub_download(
                repository, WEIGHTS_FILE, revision=revision, token=token, force_download=again
            )
        )
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        raise SetupError(
            f"cannot download DINOv2's weights{' again, as the cached ones are damaged' * again} "
            f"({_cause(error)}); use --features gist, which needs none, or name a copy of "
            f"{WEIGHTS_FILE} from huggingface.co/{repository} with --weights or EIGENLENS_WEIGHTS"
        ) from None


def _is_unreachable(error: BaseException | None) -> bool:
    while error and not isinstance(error, ConnectionRefusedError | socket.gaierror):
        error = error.__cause__ or error.__context__
    return error is not None


def _if_whole(backbone: Backbone, path: Path) -> bytes | None:
    content = path.read_bytes()
    return content if hashlib.sha256(content).hexdigest() == backbone.sha256 else None


def _cause(error: Exception) -> str:
    """On one line, and without any password in a proxy's address."""
    words = re.sub(r"//\S*@", "//", " ".join(str(error).split()))
    return ": ".join(filter(None, [type(error).__name__, words[:300]]))
