"""Every method on the face and object matrices, by the papers' protocol."""

from functools import partial

import numpy as np
from scipy.fft import dct
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.common import Headlined, table
from eigenlens import LDA, LPP, PCA, SLPP, compare
from eigenlens.numerics.arrays import unit_rows
from eigenlens.numerics.neighbours import nearest
from eigenlens.numerics.span import Span
from eigenlens.sources.matrices import read_matrix, read_splits
from eigenlens.subspace import isft
from eigenlens.subspace.catalogue import METHODS

TASKS = ["ORL_2", "ORL_5", "Yale_5", "YaleB_10", "COIL20_10"]
MERGED = ["COIL20_10 mod 4", "ORL_5 mod 4"]
PUBLISHED = {"Yale_2": 56.6, "YaleB_5": 63.6, "YaleB_10": 46.4}
# What his MATLAB code gives under Octave, on the first 20 splits.
CAI = {
    "Yale_2": (57.4, 58.0, 42.8),
    "Yale_5": (44.6, 21.4, 21.4),
    "ORL_2": (33.2, 33.3, 22.3),
    "ORL_5": (13.4, 6.8, 6.5),
}
TEXTBOOK = {"pca": "Eigenfaces", "lda": "Fisherfaces", "slpp": "Laplacianfaces"}
SPLITS, FEWER_SPLITS = 20, 10


def load(data, task):
    key, _, modulus = task.partition(" mod ")
    name = key.split("_")[0]
    X, y, _ = read_matrix(data / "matrices" / f"{name}{'' if name == 'COIL20' else '_32x32'}.mat")
    splits = read_splits(f"{data}/matrices/splits.npz:{key}")
    return X, y % int(modulus) if modulus else y, splits


def run(data, task, methods, n_splits, metric="cosine", **options):
    X, y, splits = load(data, task)
    return compare(
        X,
        y,
        methods=methods,
        splits=splits,
        n_splits=n_splits,
        unit_length=True,
        metric=metric,
        **options,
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


def textbook(data):
    found = [run(data, task, list(TEXTBOOK), SPLITS, "euclidean", textbook=True) for task in CAI]
    rows = [
        [f"{title}, `{name.upper()}().textbook()`"]
        + [
            f"{100 * ours[name].error:.1f} / {his[row]}"
            for ours, his in zip(found, CAI.values(), strict=True)
        ]
        for row, (name, title) in enumerate(TEXTBOOK.items())
    ]
    ranges = [f"{min(each):.1f} to {max(each):.1f}" for each in map(partial(_rotated, data), CAI)]
    return table(["Ours / his", *CAI], [*rows, ["Laplacianfaces, other rotations", *ranges]])


def _rotated(data, task, draws=50):
    """Mean errors with Laplacianfaces' tied directions rotated otherwise, then at unit length.

    Besides random rotations, these are made triangular on the strongest and on the weakest
    principal axes, as an eigensolver's can be.
    """
    X, y, splits = load(data, task)
    X, errors = unit_rows(X.astype(float)), []
    for train in splits[:SPLITS].astype(int):
        fitted, test = SLPP().textbook().fit(X[train], y[train]), np.setdiff1d(range(len(y)), train)
        span = Span(X[train])
        degrees = fitted._graph(span, np.unique(y[train], return_inverse=True)[1]).sum(axis=1)
        tied = fitted.components_ / np.sqrt(degrees @ fitted.transform(X[train]) ** 2)[:, None]
        count, axes = len(tied), PCA("all").fit(X[train]).components_
        rotations = [np.linalg.qr(tied @ each[:count].T)[0].T for each in (axes, axes[::-1])]
        rotations += list(ortho_group.rvs(count, size=draws, random_state=0))
        projected = (X @ unit_rows(rotation @ tied).T for rotation in rotations)
        errors.append(
            [np.mean(y[train][cdist(Z[test], Z[train]).argmin(1)] != y[test]) for Z in projected]
        )
    return 100 * np.mean(errors, axis=0)


def units(data):
    """Accuracy of the Euclidean nearest neighbour, on raw columns, over 25 splits."""
    iris, faces = load_iris(return_X_y=True), {n: load(data, f"{n}_2")[:2] for n in ("Yale", "ORL")}
    time = 1.7e9 + 1e7 * np.random.default_rng(0).normal(size=150)
    sets = {
        "iris": iris,
        "iris and a Unix time": (np.column_stack([iris[0], time]), iris[1]),
        "wine": load_wine(return_X_y=True),
        "breast cancer": load_breast_cancer(return_X_y=True),
    }
    for name, (X, y) in faces.items():
        X = X.astype(float)
        sets |= {name: (X, y), f"{name} after a DCT": (dct(X, norm="ortho"), y)}
        sets[f"{name} after PCA"] = PCA("all").fit_transform(X), y
    methods = LDA(), LDA(shrinkage=0.1), LPP(), LinearDiscriminantAnalysis()
    folds, rows = RepeatedStratifiedKFold(n_repeats=5, random_state=0), []
    tasks = {name: (X, y, folds) for name, (X, y) in sets.items()}
    X, y, few = load(data, "YaleB_5")
    tasks["Yale B, five rows a class"] = X, y, few[:25]
    tasks["The same after a DCT"] = dct(X.astype(float), norm="ortho"), y, few[:25]
    for name, (X, y, splits) in tasks.items():
        found = compare(X, y, methods=dict(enumerate(methods)), splits=splits, metric="euclidean")
        results = [found[str(place)] for place in range(len(methods))]
        rows.append(
            [
                name,
                *(
                    f"{100 - 100 * r.error:.1f}" + f" ({sum(r.rescaled)})" * any(r.rescaled)
                    for r in results
                ),
            ]
        )
    return table(["Columns", *(f"`{each!r}`" for each in methods[:3]), "scikit-learn's LDA"], rows)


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


PARTS = [published, textbook, units, methods, ablation, hubs, merged, digits, lda_solvers]
