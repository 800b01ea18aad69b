"""Fetching DINOv2's weights once, caching the graph, and loading it once in a process."""

import hashlib
import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

from eigenlens.errors import SetupError
from eigenlens.files import cache_folder, replacing, sweep_partials

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WEIGHTS_FILE = "model.safetensors"
_WEIGHTS_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_GRAPH_FILE = f"dinov2-small-{REVISION[:8]}-graph1.onnx"
_loading = threading.Lock()


def network(folder: str | None) -> Any:
    """The ONNX Runtime session, which any number of threads may run at once."""
    with _loading:
        return _network(folder or os.environ.get("EIGENLENS_WEIGHTS"), cache_folder())


@cache
def _network(folder: str | None, home: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that had loaded it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one photo a core beats all cores on each photo
    options.log_severity_level = 4
    path = home / _GRAPH_FILE

    def start(graph: str | bytes) -> Any:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    if folder and not (Path(folder) / WEIGHTS_FILE).is_file():
        raise SetupError(f"{folder}: holds no {WEIGHTS_FILE}; copy it there from {REPOSITORY}")
    try:
        return start(str(path))
    except Exception:  # not there yet, or damaged; ONNX Runtime's errors share no base class
        from filelock import FileLock

    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            try:
                return start(str(path))  # another process has built it meanwhile
            except Exception:
                graph = _build(folder)
            sweep_partials(path)
            with replacing(path) as temporary:
                temporary.write_bytes(graph)
    except OSError as error:
        raise SetupError(
            f"{home}: cannot keep DINOv2's network here ({error.strerror}); "
            "set EIGENLENS_CACHE to a folder that can be written"
        ) from None
    return start(graph)


def _build(folder: str | None) -> bytes:
    from safetensors.numpy import load

    from eigenlens.features.dinov2_graph import build_graph

    path = Path(folder) / WEIGHTS_FILE if folder else download_weights()
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != _WEIGHTS_SHA256:
        raise SetupError(
            f"{path}: not the weights of {REPOSITORY} at revision {REVISION[:8]}; "
            "delete the file and fetch it again"
        )
    return build_graph(load(content))


def download_weights() -> Path:
    """The weights from Hugging Face's local cache, and only failing that from the hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        # One try first, because the download itself retries for half a minute.
        url = hub.hf_hub_url(REPOSITORY, WEIGHTS_FILE, revision=REVISION)
        hub.get_hf_file_metadata(url, token=False, timeout=10)
        return Path(hub.hf_hub_download(REPOSITORY, WEIGHTS_FILE, revision=REVISION, token=False))
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        raise SetupError(
            f"cannot download DINOv2's weights ({type(error).__name__}); use --features gist, "
            f"which needs none, or put {WEIGHTS_FILE} from huggingface.co/{REPOSITORY} in a "
            "folder and name it with --weights or EIGENLENS_WEIGHTS"
        ) from None
