"""Time eigenlens beside its peers, with the same threads, and check that the results agree."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import workloads
from common import arguments, machine, manifest, publish, table, wanted
from measuring import EIGENLENS, command, duration, in_fresh_process, isolated
from PIL import Image
from scipy.linalg import subspace_angles

SHAPES = [(200, 1024), (1600, 544), (400, 10304), (20000, 544)]


def row(work, peer_name, ours, peer, target, check, per=1):
    ratio = peer.seconds / ours.seconds
    line = [
        *(work, peer_name, duration(ours.seconds / per), duration(peer.seconds / per)),
        f"{ratio:.1f}x" + (" **missed**" if round(ratio, 1) < target else ""),
        *(f"{target:g}x", f"{ours.megabytes:.0f} / {peer.megabytes:.0f}", check),
    ]
    print(*line, sep=" | ", file=sys.stderr, flush=True)
    return line


def twelve_megapixels(photos, folder):
    """Synthetic large files: real photos scaled up, with grain to give them a phone's size."""
    grain = np.random.default_rng(0).normal(0, 5, (3000, 4000, 1)).astype(np.float32)
    for photo in photos:
        pixels = np.asarray(Image.open(photo).convert("RGB").resize((4000, 3000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            folder / f"{photo.stem}.jpg", quality=90
        )
    return [folder / f"{photo.stem}.jpg" for photo in photos]


def dinov2(data):
    photos, labels = manifest(data / "buildings/campus/five-shot-1.csv")
    queries = manifest(data / "buildings/campus/test.csv")[0][::2]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        large = twelve_megapixels(photos, folder), twelve_megapixels(queries, folder)
        for size, (taught, asked), target in (
            ("320 x 240", (photos, queries), 2),
            ("12 MP", large, 3),
        ):
            for step, count in (("train", len(taught)), ("identify", len(asked))):
                ours, peer = (
                    isolated(workloads.recognise, side, step, taught, labels, asked)
                    for side in (True, False)
                )
                check = (
                    "see identify"
                    if step == "train"
                    else f"{np.mean(ours.result == peer.result):.0%} same labels"
                )
                yield row(
                    f"`{step}`, {size}, a photo", "transformers", ours, peer, target, check, count
                )


def process(data):
    taught = data / "buildings/campus/five-shot-1.csv"
    photo = manifest(data / "buildings/campus/test.csv")[0][0]
    with tempfile.TemporaryDirectory() as scratch:
        model, classifier = Path(scratch, "model"), Path(scratch, "classifier")
        command(*EIGENLENS, "train", taught, "-o", model, "--no-cache", "--force")
        in_fresh_process(workloads.save_classifier, classifier, *manifest(taught))
        ours = command(*EIGENLENS, "identify", model, photo, "--no-cache", "--top", 1)
        peer = command(
            sys.executable, Path(__file__).with_name("usual_recipe.py"), classifier, photo
        )
    check = "same label" if peer.result.strip() in ours.result else "labels differ"
    yield row("`identify`, one photo, whole process", "transformers", ours, peer, 4, check)


def gist(data):
    photos = manifest(data / "buildings/campus/test.csv")[0]
    ours, peer = (isolated(workloads.gist, photos, side) for side in (True, False))
    check = f"differ by {np.abs(ours.result - peer.result).max():.0e}"
    yield row("Gist, one core, a photo", "plain OpenCV", ours, peer, 3, check, len(photos))


def lda(data):
    for shrinkage, target in ((0.5, 2), ("auto", 4)):
        ratios = []
        for n, d in SHAPES:
            solvers = ["eigen", "lsqr"] if shrinkage == "auto" else ["svd", "eigen", "lsqr"]
            if d > 5000:  # svd cannot shrink, and the others take minutes here: one is enough
                solvers = solvers[:1]
            ours = isolated(workloads.lda, n, d, None, shrinkage)
            tried = {each: isolated(workloads.lda, n, d, each, shrinkage) for each in solvers}
            solver = min(tried, key=lambda each: tried[each].seconds)
            errors = (workloads.lda_error(side.result, n, d) for side in (ours, tried[solver]))
            check = "error {:.1%} / {:.1%}".format(*errors)
            ratios.append(tried[solver].seconds / ours.seconds)
            yield row(
                f"LDA, shrinkage {shrinkage}, {n} x {d}",
                f"scikit-learn, {solver}",
                ours,
                tried[solver],
                target,
                check,
            )
        if shrinkage != "auto":
            mean = np.exp(np.log(ratios).mean())
            yield [
                "The four above, geometric mean",
                "",
                "",
                "",
                f"{mean:.1f}x" + " **missed**" * int(mean < 4),
                "4x",
                "",
                "",
            ]


def pca(data):
    for n, d in SHAPES:
        ours, peer = (isolated(workloads.pca, n, d, side) for side in (True, False))
        check = f"{ours.result / peer.result:.4f} of its variance"
        yield row(f"PCA, {n} x {d}", "scikit-learn", ours, peer, 1 if n > 10 * d else 2, check)


def graphs(data):
    for name in ("lpp", "npe", "sda"):
        ours, peer = (isolated(workloads.graph_method, name, side) for side in (True, False))
        check = f"angle {subspace_angles(ours.result, peer.result).max():.0e}"
        yield row(f"{name.upper()}, 20000 x 544", "scikit-learn, SciPy", ours, peer, 2.5, check)


def circles(data):
    ours, peer = (isolated(workloads.log_euclidean, side) for side in (True, False))
    check = f"squares differ by {np.abs(ours.result**2 - peer.result**2).max():.0e}"
    yield row("Log-Euclidean, 400 circles in 399", "pyRiemann", ours, peer, 100, check)


def codes(data):
    for name, source in (("Yale B", data), ("synthetic", None)):
        ours, peer = (isolated(workloads.l1_codes, source, side) for side in (True, False))
        check = f"{ours.result / peer.result:.6f} of its objective"
        yield row(f"SPP's codes, 1000 x 1024, {name}", "a Lasso a sample", ours, peer, 10, check)


if __name__ == "__main__":
    options = arguments(__doc__)
    parts = [dinov2, process, gist, lda, pca, graphs, circles, codes]
    rows = [
        line for part in parts if wanted(part.__name__, options.only) for line in part(options.data)
    ]
    header = [
        "Work",
        "Peer",
        "Ours",
        "Peer's",
        "Ratio",
        "Target",
        "Peak MB, ours / peer's",
        "Check",
    ]
    versions = machine("numpy", "scipy", "scikit-learn", "onnxruntime", "torch", "transformers")
    publish("speed.md", "peers", f"{table(header, rows)}\n\n{versions}", options.write)
