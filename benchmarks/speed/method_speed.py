"""Time the methods and the gist beside their peers, and check that the results agree."""

import sys

import numpy as np
from scipy.linalg import subspace_angles

from benchmarks.common import machine, manifest, table
from benchmarks.speed import workloads
from benchmarks.speed.measuring import (
    SIDE_BY_SIDE,
    isolated,
    isolated_on_best_threads,
    side_by_side,
)


def both_sides(workload, *arguments, measure=isolated_on_best_threads):
    return [measure(workload, *arguments, ours) for ours in (True, False)]


def gist(data):
    photos = manifest(data / "buildings/campus/test.csv")[0]
    ours, peer = both_sides(workloads.gist, photos, measure=isolated)
    check = f"differ by {np.abs(ours.result - peer.result).max():.0e}"
    yield "Gist, one core, a photo", "plain OpenCV", *side_by_side(ours, peer, len(photos)), check


def lda(_):
    for shrinkage, solvers in ((0.5, ("svd", "eigen", "lsqr")), ("auto", ("eigen", "lsqr"))):
        for n, d in workloads.SEPARATIONS:
            tried = {
                solver: isolated_on_best_threads(workloads.lda, n, d, solver, shrinkage)
                for solver in solvers
            }
            solver = min(solvers, key=lambda each: tried[each].seconds)
            for rescale in ["auto", "never"][: 1 if shrinkage == "auto" else 2]:
                ours = isolated_on_best_threads(workloads.lda, n, d, None, shrinkage, rescale)
                sides = ours, tried[solver]
                check = "error {:.1%} / {:.1%}".format(
                    *(workloads.lda_error(s.result, n, d) for s in sides)
                )
                work = f"LDA, shrinkage {shrinkage}, {n} x {d}"
                work += ', `rescale="never"`' * (rescale == "never")
                yield work, f"scikit-learn, {solver}", *side_by_side(*sides), check


def pca(_):
    for n, d in workloads.SEPARATIONS:
        ours, peer = both_sides(workloads.pca, n, d)
        check = f"{ours.result / peer.result:.4f} of its variance"
        yield f"PCA, {n} x {d}", "scikit-learn", *side_by_side(ours, peer), check


def graphs(_):
    for name in ("lpp", "npe", "sda"):
        ours, peer = both_sides(workloads.graph_method, name)
        check = f"angle {subspace_angles(ours.result, peer.result).max():.0e}"
        work = f"{name.upper()}, {workloads.GRAPH_ROWS} x 544"
        yield work, "scikit-learn, SciPy", *side_by_side(ours, peer), check


def circles(_):
    ours, peer = both_sides(workloads.log_euclidean)
    check = f"squares differ by {np.abs(ours.result**2 - peer.result**2).max():.0e}"
    yield "Log-Euclidean, 400 circles in 399", "pyRiemann", *side_by_side(ours, peer), check


def codes(data):
    for name, source in (("Yale B", data), ("synthetic", None)):
        ours, peer = both_sides(workloads.l1_codes, source)
        check = f"{ours.result / peer.result:.6f} of its objective"
        work = f"SPP's codes, {workloads.CODED_ROWS} x 1024, {name}"
        yield work, "a Lasso a sample", *side_by_side(ours, peer), check


def fits(data):
    rows = []
    for group in (gist, lda, pca, graphs, circles, codes):
        for row in group(data):
            print(*row, sep=" | ", file=sys.stderr, flush=True)
            rows.append(row)
    text = table(["Work", "Peer", *SIDE_BY_SIDE, "Check"], rows)
    return f"{text}\n\n{machine('numpy', 'scipy', 'scikit-learn')}"
