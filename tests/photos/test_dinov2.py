"""The real weights, against the network written out in NumPy."""

import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import cv2
import numpy as np
import pytest
from photo_sets import OTHERS, answers, refused, refusing_port, run
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from eigenlens import DinoV2, Recognizer
from eigenlens.errors import SetupError
from eigenlens.features.dinov2.backbones import BACKBONES
from eigenlens.features.dinov2.graph import build_graph
from eigenlens.features.dinov2.network import start_session
from eigenlens.features.dinov2.weights import read_weights
from eigenlens.sources.street import render_street


def literal_descriptor(W, pixels, width=384, heads=6, layers=12):
    def dense(x, name):
        return x @ W[name + ".weight"].reshape(len(W[name + ".bias"]), -1).T + W[name + ".bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
        return x * W[name + ".weight"] + W[name + ".bias"]

    def unit(x):
        return x / np.linalg.norm(x, axis=-1, keepdims=True)

    rows, columns = pixels.shape[0] // 14, pixels.shape[1] // 14
    image = ((pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).astype("f4")
    patches = image.reshape(rows, 14, columns, 14, 3).transpose(0, 2, 4, 1, 3).reshape(-1, 588)
    places = W["embeddings.position_embeddings"][0]
    planes = places[1:].T.reshape(width, 37, 37).copy()
    grid = np.array([cv2.resize(p, (columns, rows), interpolation=cv2.INTER_CUBIC) for p in planes])
    x = dense(patches, "embeddings.patch_embeddings.projection") + grid.reshape(width, -1).T
    x = np.vstack([W["embeddings.cls_token"][0] + places[0], x])
    for layer in (f"encoder.layer.{number}." for number in range(layers)):
        q, k, v = (
            dense(norm(x, layer + "norm1"), f"{layer}attention.attention.{name}")
            .reshape(-1, heads, 64)
            .swapaxes(0, 1)
            for name in ("query", "key", "value")
        )
        attention = softmax(q @ k.swapaxes(1, 2) / 8, axis=-1)
        seen = (attention @ v).swapaxes(0, 1).reshape(-1, width)
        x = x + W[layer + "layer_scale1.lambda1"] * dense(seen, layer + "attention.output.dense")
        hidden = dense(norm(x, layer + "norm2"), layer + "mlp.fc1")
        hidden = hidden * (1 + erf(hidden / 2**0.5)) / 2
        x = x + W[layer + "layer_scale2.lambda1"] * dense(hidden, layer + "mlp.fc2")
    pooled = unit(np.sqrt(attention[:, :1, 1:]) @ v[:, 1:]).ravel()
    return np.array([unit(norm(x[0], "layernorm")), unit(pooled)])


def test_agrees_with_the_full_precision_network(weights):
    pictures = [cv2.resize(photo, (280, 210)) for photo in render_street(2, 1)[0]]
    ours = DinoV2().transform(pictures).reshape(2, 2, 384)
    literal = literal_descriptor(load_file(weights / "model.safetensors"), pictures[0])
    assert (ours[0] * literal).sum(axis=1).min() > 0.975
    assert (ours[1] * literal).sum(axis=1).max() < 0.95


def made_up_weights(width, layers, random):
    """A network in which one kind of token has one huge activation, as in the larger backbone."""
    W = {
        "embeddings.cls_token": random.normal(size=(1, 1, width)),
        "embeddings.position_embeddings": random.normal(0, 0.3, (1, 1 + 37**2, width)),
    }
    shapes = {"embeddings.patch_embeddings.projection": (width, 3, 14, 14), "layernorm": (width,)}
    for at in (f"encoder.layer.{number}." for number in range(layers)):
        W |= {f"{at}layer_scale{n}.lambda1": np.ones(width) for n in (1, 2)}
        shapes |= {f"{at}norm{n}": (width,) for n in (1, 2)}
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            shapes[f"{at}attention.{name}"] = width, width
        shapes |= {f"{at}mlp.fc1": (4 * width, width), f"{at}mlp.fc2": (width, 4 * width)}
    for name, shape in shapes.items():
        values = random.normal(size=shape) / np.sqrt(np.prod(shape[1:]))
        W[f"{name}.weight"] = values if shape[1:] else np.ones(shape)
        W[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    W["embeddings.position_embeddings"][0, 0, 0] = 60  # marks the class token
    W["encoder.layer.0.mlp.fc1.weight"][0] = 400 * np.eye(width)[0]
    W["encoder.layer.0.mlp.fc1.bias"][0] = -2400
    W["encoder.layer.0.mlp.fc2.weight"][:, 0] = 0
    return {name: values.astype("f4") for name, values in W.items()}


def test_the_larger_backbones_graph_survives_huge_activations():
    W, pixels = (
        made_up_weights(128, 3, np.random.default_rng(0)),
        render_street(1, 1)[0][0][:84, :112],
    )
    literal = literal_descriptor(W, pixels, 128, 2, 3)[1]

    def agreement(outliers):
        backbone = BACKBONES["dinov2-base"]._replace(
            width=128, heads=2, layers=3, outliers=outliers
        )
        given = {"pixels": pixels[None], "masks": np.zeros((1, 49), "f4")}
        pooled = start_session(build_graph(backbone, W)).run(["pooled"], given)[0].ravel()
        return pooled @ literal / np.linalg.norm(pooled)

    assert agreement(True) > 0.99 > 0.97 > agreement(False)


def test_download_prepares_a_machine_with_no_network(weights, offline, street, tmp_path):
    assert "no download" in run("download", "--features", "gist", env=offline).stdout
    assert "cannot download" in refused("download", env=offline)
    run("download", "--to", tmp_path / "weights")
    assert (tmp_path / "weights/model.safetensors").read_bytes() == (
        weights / "model.safetensors"
    ).read_bytes()
    run("download", env={"EIGENLENS_CACHE": offline["EIGENLENS_CACHE"]})
    run("train", street / "new", "-o", tmp_path / "model", env=offline)


def test_a_descriptor_does_not_depend_on_its_company(weights):
    photo = render_street(1, 1)[0][0]
    odd = [np.zeros(shape, np.uint8) for shape in [(1, 1, 3), (50, 1000, 3), (900, 30, 3)]]
    together = DinoV2().transform([*odd, photo])
    assert np.isfinite(together).all()
    np.testing.assert_array_equal(together[-1], DinoV2().transform([photo])[0])


def test_the_default_names_its_own_and_refuses_the_rest(weights, street, tmp_path):
    model = Recognizer().fit(street / "old")
    assert [a.label for a in model.identify(street / "new")] == np.repeat(
        model.classes_, 3
    ).tolist()
    noise = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
    assert [a.label for a in model.identify([noise, noise * 0])] == [None, None]
    others = [a.confidence for a in model.identify(street / "more")]
    assert np.median(others) < min(a.confidence for a in model.identify(street / "new"))

    model.save(tmp_path / "model")
    grown = Recognizer.load(tmp_path / "model").add(street / "more")
    assert set(OTHERS) < set(grown.classes_)
    assert answers(grown.remove(OTHERS[0]).remove(OTHERS[1]), street / "new") == answers(
        model, street / "new"
    )


@pytest.fixture
def offline(tmp_path):
    """Empty caches, and a hub that refuses every connection."""
    with refusing_port() as port:
        yield {
            "EIGENLENS_CACHE": str(tmp_path / "cache"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_ENDPOINT": f"http://127.0.0.1:{port}",
            "HF_HUB_ETAG_TIMEOUT": "10",  # the default, whatever the developer's shell has
        }


def test_no_network_and_no_weights(offline, street, tmp_path):
    line = refused("train", street / "old", "-o", tmp_path / "model", env=offline)
    assert "--features gist" in line
    assert "--weights" in line
    assert "refused" in line


def test_other_weights_are_refused(offline, street, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"something else")
    words = "train", street / "old", "-o", tmp_path / "model", "--weights"
    for given in (tmp_path, tmp_path / "model.safetensors"):
        assert "not the weights" in refused(*words, given, env=offline)


def test_damaged_weights_in_the_hubs_cache_are_fetched_again_once(tmp_path, monkeypatch):
    import huggingface_hub as hub

    (blob := tmp_path / "blob").write_bytes(b"damaged")
    backbone = BACKBONES["dinov2"]._replace(sha256=hashlib.sha256(b"whole").hexdigest())
    served = [b"whole", b"spoilt by a proxy"]

    def download(*_, force_download, **__):
        if force_download:
            blob.write_bytes(served.pop(0))
        return blob

    monkeypatch.setattr(hub, "try_to_load_from_cache", lambda *_, **__: str(blob))
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda *_, **__: None)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    assert read_weights(backbone) == read_weights(backbone, str(blob)) == b"whole"
    blob.write_bytes(b"damaged")
    with pytest.raises(SetupError, match="a second download gave the same"):
        read_weights(backbone)


def test_concurrent_starts_repair_a_damaged_cache_and_then_need_no_network(
    weights, offline, street, tmp_path
):
    def train(name):
        run(
            "train",
            street / "new",
            "-o",
            tmp_path / name,
            "--weights",
            weights,
            "--no-cache",
            env=offline,
        )
        return (tmp_path / name).read_bytes()

    first = train("a")
    assert str(weights).encode() not in first
    [graph] = (tmp_path / "cache").glob("*.graph")
    whole = graph.read_bytes()
    graph.write_bytes(whole[:5_000_000] + bytes(9000) + whole[5_009_000:])
    assert list(ThreadPoolExecutor().map(train, "bc")) == [first, first]

    code = """
import os, sys
def watch(event, details):
    assert not event.startswith(("socket.connect", "socket.getaddrinfo")), details
    if event == "import" and details[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(watch)
from eigenlens.cli.main import main
try:
    main()
finally:
    print({"huggingface_hub", "onnx", "torch", "sklearn", "scipy", "onnxruntime"} & {*sys.modules})
"""
    words = "identify", tmp_path / "a", street / "old/Library/0.jpg", "--no-cache"
    env = os.environ | offline | {"ORT_DISABLE_TELEMETRY": "0"}
    output = subprocess.check_output([sys.executable, "-c", code, *words], env=env, text=True)
    assert "Library" in output.partition(": ")[2]
    assert output.endswith("{'onnxruntime'}\n")


def test_a_mirror_that_fails_at_first_and_wants_a_token_works(offline, weights, tmp_path):
    content, asked = (weights / "model.safetensors").read_bytes(), []

    class Mirror(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.command)
            allowed = self.headers["Authorization"] == "Bearer secret"
            self.send_response(503 if len(asked) == 1 else 200 if allowed else 401)
            self.send_header("X-Repo-Commit", BACKBONES["dinov2"].revision)
            self.send_header("ETag", BACKBONES["dinov2"].sha256)
            self.send_header("Content-Length", len(content))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        mirror = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_TOKEN": "secret"}
        try:
            run("download", "--to", tmp_path / "copy", env=offline | mirror)
        finally:
            server.shutdown()
    assert (tmp_path / "copy/model.safetensors").read_bytes() == content
