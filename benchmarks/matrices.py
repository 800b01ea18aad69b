"""Every method on the face and object matrices, by the papers' protocol."""

import numpy as np
from common import table
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from eigenlens import compare
from eigenlens.sources.matrices import read_matrix, read_splits
from eigenlens.subspace.catalogue import METHODS

TASKS = ["ORL_2", "ORL_5", "Yale_5", "YaleB_10", "COIL20_10"]
MERGED = ["COIL20_10 mod 4", "ORL_5 mod 4"]
PUBLISHED = {"Yale_2": 56.6, "YaleB_5": 63.6, "YaleB_10": 46.4}


def run(data, task, methods, n_splits=20, **options):
    key, _, modulus = task.partition(" mod ")
    name = key.split("_")[0]
    X, y, _ = read_matrix(data / "matrices" / f"{name}{'' if name == 'COIL20' else '_32x32'}.mat")
    splits = read_splits(f"{data}/matrices/splits.npz:{key}")
    y = y % int(modulus) if modulus else y
    return compare(
        X, y, methods=methods, splits=splits, n_splits=n_splits, unit_length=True, **options
    )


def errors_table(data, tasks, methods):
    found = [run(data, task, methods) for task in tasks]
    rows = []
    for result in found[0].methods:
        errors = [100 * each[result.name].error for each in found]
        mean = np.mean(errors[: len(TASKS)])
        cells = [f"{error:.1f}" for error in errors]
        rows.append(
            (mean, [result.marked_title, *cells[: len(TASKS)], f"{mean:.2f}", *cells[len(TASKS) :]])
        )
    return table(["Method", *TASKS, "Mean", *tasks[len(TASKS) :]], [row for _, row in sorted(rows)])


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
    return errors_table(data, TASKS + MERGED, variants)


PARTS = [published, methods, ablation]
