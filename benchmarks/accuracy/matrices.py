"""Every method on the face and object matrices, by the papers' protocol."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.common import Headlined, table
from eigenlens import compare
from eigenlens.numerics.arrays import unit_rows
from eigenlens.numerics.neighbours import nearest
from eigenlens.sources.matrices import read_matrix, read_splits
from eigenlens.subspace import isft
from eigenlens.subspace.catalogue import METHODS

TASKS = ["ORL_2", "ORL_5", "Yale_5", "YaleB_10", "COIL20_10"]
MERGED = ["COIL20_10 mod 4", "ORL_5 mod 4"]
PUBLISHED = {"Yale_2": 56.6, "YaleB_5": 63.6, "YaleB_10": 46.4}
SPLITS, FEWER_SPLITS = 20, 10


def load(data, task):
    key, _, modulus = task.partition(" mod ")
    name = key.split("_")[0]
    X, y, _ = read_matrix(data / "matrices" / f"{name}{'' if name == 'COIL20' else '_32x32'}.mat")
    splits = read_splits(f"{data}/matrices/splits.npz:{key}")
    return X, y % int(modulus) if modulus else y, splits


def run(data, task, methods, n_splits, metric="cosine"):
    X, y, splits = load(data, task)
    return compare(
        X, y, methods=methods, splits=splits, n_splits=n_splits, unit_length=True, metric=metric
    )


def errors_table(data, tasks, methods, n_splits=SPLITS):
    found = [run(data, task, methods, n_splits) for task in tasks]
    rows = []
    for result in found[0].methods:
        errors = [100 * each[result.name].error for each in found]
        mean, cells = np.mean(errors), [f"{error:.1f}" for error in errors]
        rows.append((mean, [result.marked_title, *cells, f"{mean:.2f}"]))
    return table(["Method", *tasks, "Mean"], [row for _, row in sorted(rows)])


def published(data):
    rows = [
        [task, figure, f"{100 * run(data, task, [], 50, metric='euclidean')['none'].error:.2f}"]
        for task, figure in PUBLISHED.items()
    ]
    return table(["Task", "Published", "Measured"], rows)


def methods(data):
    everything = [*METHODS, "kernel-lda", "isomap", "lle", LinearDiscriminantAnalysis()]
    return errors_table(data, TASKS, everything).replace(
        "LinearDiscriminantAnalysis()", "scikit-learn's LDA"
    )


def ablation(data):
    euclidean, bare = ":distance=euclidean", ":use_representatives=false"
    variants = ["lda", "isft", "isft" + euclidean, "isft" + bare, "isft" + euclidean + bare]
    return errors_table(data, TASKS, [*variants, "lfda", "mfa"], FEWER_SPLITS)


def hubs(data):
    """How much of ISFT's between-class graph ends on the most chosen tenth of the rows."""
    X, y, splits = load(data, "COIL20_10")
    shares = []
    for train in splits[:SPLITS]:
        rows, labels = unit_rows(X[train].astype(float)), y[train]
        rows -= rows.mean(axis=0)
        circles = isft.circle_neighbours(rows, labels, isft.neighbour_circles(rows, labels))[1]
        ends = [found.indices.ravel() for found in (circles, nearest(rows, 10, apart=labels))]
        shares.append([np.sort(np.bincount(e))[-len(rows) // 10 :].sum() / len(e) for e in ends])
    cells = [f"{share:.0%}" for share in np.mean(shares, axis=0)]
    return table(["Log-Euclidean", "Euclidean"], [cells])


def merged(data):
    local = ["slpp", "slpp:n_components=32", "isft", "isft:distance=euclidean", "lfda", "mfa"]
    return errors_table(data, MERGED, ["lda", "olpp", *local])


def digits(_):
    X, y = load_digits(return_X_y=True)
    found = compare(X, y, methods=["lda", "kernel-lda"], n_splits=FEWER_SPLITS, metric="cosine")
    rows = [[result.marked_title, f"{100 * result.error:.1f}"] for result in found.methods]
    return table(["Method", "Error"], rows)


def lda_solvers(data):
    solvers = {
        "eigenlens": "lda",
        'scikit-learn, `solver="eigen", shrinkage="auto"`': LinearDiscriminantAnalysis(
            solver="eigen", shrinkage="auto"
        ),
        "scikit-learn's default": LinearDiscriminantAnalysis(),
    }
    found = {task: run(data, task, solvers, FEWER_SPLITS) for task in TASKS}
    shared = [task for task in TASKS if not any(found[task][name].failure for name in solvers)]
    full, brief = [], []
    for name in solvers:
        results = [found[task][name] for task in TASKS]
        cells = ["fails" if each.failure else f"{100 * each.error:.1f}" for each in results]
        error = 100 * np.mean([found[task][name].error for task in shared])
        seconds = np.mean([found[task][name].fit_times for task in shared])
        full.append([name, *cells, f"{error:.1f}", f"{seconds:.2f} s"])
        brief.append([name, f"{error:.1f}%", f"{seconds:.2f} s"])
    return Headlined(
        table(["LDA", *TASKS, f"Mean of {len(shared)}", "A fit"], full),
        table([f"LDA on {len(shared)} face and object tasks", "Mean error", "A fit"], brief),
    )


PARTS = [published, methods, ablation, hubs, merged, digits, lda_solvers]
