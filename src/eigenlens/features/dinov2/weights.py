"""A backbone's published weights, from a folder or from Hugging Face."""

import hashlib
import os
from pathlib import Path

from safetensors.numpy import load

from eigenlens.errors import SetupError
from eigenlens.features.dinov2.backbones import Backbone
from eigenlens.files import replacing
from eigenlens.numerics.arrays import Array

WEIGHTS_FILE = "model.safetensors"


def check_folder(backbone: Backbone, folder: str | None) -> None:
    if folder and not (Path(folder) / WEIGHTS_FILE).is_file():
        raise SetupError(
            f"{folder}: holds no {WEIGHTS_FILE}; copy it there from {backbone.repository}"
        )


def read_weights(backbone: Backbone, folder: str | None) -> dict[str, Array]:
    return load(
        _checked(backbone, Path(folder) / WEIGHTS_FILE if folder else download_weights(backbone))
    )


def copy_weights(backbone: Backbone, folder: Path) -> Path:
    content, path = _checked(backbone, download_weights(backbone)), folder / WEIGHTS_FILE
    if path.exists() and path.read_bytes() != content:
        raise SetupError(f"{path}: holds other weights; give each descriptor a folder of its own")
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)
    return path


def _checked(backbone: Backbone, path: Path) -> bytes:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != backbone.sha256:
        raise SetupError(
            f"{path}: not the weights of {backbone.repository} at revision "
            f"{backbone.revision[:8]}; delete the file and fetch it again"
        )
    return content


def download_weights(backbone: Backbone) -> Path:
    """The weights from Hugging Face's local cache, and only failing that from the hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    repository, revision = backbone.repository, backbone.revision
    cached = hub.try_to_load_from_cache(repository, WEIGHTS_FILE, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    try:
        # One try first, because the download itself retries for half a minute.
        url = hub.hf_hub_url(repository, WEIGHTS_FILE, revision=revision)
        hub.get_hf_file_metadata(url, token=False, timeout=10)
        return Path(hub.hf_hub_download(repository, WEIGHTS_FILE, revision=revision, token=False))
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        raise SetupError(
            f"cannot download DINOv2's weights ({type(error).__name__}); use --features gist, "
            f"which needs none, or put {WEIGHTS_FILE} from huggingface.co/{repository} in a "
            "folder and name it with --weights or EIGENLENS_WEIGHTS"
        ) from None
