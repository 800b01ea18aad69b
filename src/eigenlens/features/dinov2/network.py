"""Building a backbone's graph once, caching it, and loading it once in a process."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

from eigenlens.errors import SetupError
from eigenlens.features.dinov2.backbones import Backbone
from eigenlens.features.dinov2.weights import given_file, read_weights
from eigenlens.files import cache_folder, read_checksummed, write_checksummed

_GRAPH_VERSION = 3  # raise it whenever graph.py changes
_loading = threading.Lock()


def network(backbone: Backbone, folder: str | None) -> Any:
    """The ONNX Runtime session, which any number of threads may run at once."""
    with _loading:
        return _network(backbone, folder or os.environ.get("EIGENLENS_WEIGHTS"), cache_folder())


@cache
def _network(backbone: Backbone, folder: str | None, home: Path) -> Any:
    if folder:
        given_file(backbone, folder)  # a mistake shows even once the graph is cached
    name = f"{backbone.repository.rpartition('/')[2]}-{backbone.revision[:8]}"
    path = home / f"{name}-{_GRAPH_VERSION}.graph"
    return start_session(read_checksummed(path) or _build(backbone, folder, path))


def start_session(graph: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that had loaded it already
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one photo a core beats all cores on each photo
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _build(backbone: Backbone, folder: str | None, path: Path) -> bytes:
    from filelock import FileLock
    from safetensors.numpy import load

    from eigenlens.features.dinov2.graph import build_graph

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not (graph := read_checksummed(path)):  # another process may have built it meanwhile
                write_checksummed(
                    path, graph := build_graph(backbone, load(read_weights(backbone, folder)))
                )
    except OSError as error:
        raise SetupError(
            f"{path.parent}: cannot keep DINOv2's network here ({error.strerror}); "
            "set EIGENLENS_CACHE to a folder that can be written"
        ) from None
    return graph
