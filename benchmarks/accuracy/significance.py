"""How often the comparison calls an equal method worse, and whether it sees real differences."""

from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.accuracy.matrices import run
from benchmarks.common import table
from eigenlens.evaluation.significance import LEVEL, Cases, Outcome, against_the_first
from eigenlens.subspace.catalogue import METHODS
from eigenlens.text import counted

SPLITS = 1, 2, 5, 10, 50


def equal_methods(random, classes, size, per_class, n_splits, n_methods):
    """Each is the nearest neighbour in its own four columns, which are all drawn alike."""
    y = np.arange(classes * size) % classes
    views = random.normal(size=(classes, 4))[y] + random.normal(size=(n_methods, len(y), 4))
    tested, nearest = [], []
    for _ in range(n_splits):
        order = random.permuted(np.arange(len(y)).reshape(size, classes), axis=0)
        train, test = order[:per_class].ravel(), order[per_class:].ravel()
        tested.append(test)
        nearest.append([train[cdist(X[test], X[train]).argmin(axis=1)] for X in views])
    rows = np.concatenate(tested)
    cases = Cases(np.repeat(range(n_splits), len(test)), rows, np.full(len(rows), 1 / len(rows)))
    return cases, [Outcome(y[found] != y[rows], found) for found in np.hstack(nearest)]


def share_called_worse(*design, n_methods, runs):
    """The share of runs in which any method is."""
    random, called = np.random.default_rng(7), 0
    for _ in range(runs):
        cases, outcomes = equal_methods(random, *design, n_methods)
        outcomes.sort(key=lambda outcome: outcome.wrong.sum())
        called += min(against_the_first(cases, outcomes)) < LEVEL
    return called / runs


def false_findings(_):
    rows = []
    for (classes, size), per_class, (n_methods, runs) in product(
        [(2, 100), (15, 20)], [2, 10], [(2, 2000), (15, 300)]
    ):
        shares = [
            share_called_worse(classes, size, per_class, n_splits, n_methods=n_methods, runs=runs)
            for n_splits in SPLITS
        ]
        rows.append([f"{classes} of {size}", per_class, n_methods, *(f"{s:.1%}" for s in shares)])
    return table(["Classes", "Trained on", "Methods", *(counted(n, "split") for n in SPLITS)], rows)


def real_findings(data):
    rows = []
    for n_splits in SPLITS:
        pair, every = (run(data, "Yale_2", m, n_splits, "auto") for m in (["lda"], list(METHODS)))
        errors = [f"{100 * pair[name].error:.1f}" for name in ("lda", "none")]
        standings = [f"{f['none'].standing} (p = {f['none'].p_value:.1g})" for f in (pair, every)]
        rows.append([n_splits, *errors, *standings])
    header = ["Splits", "LDA", "No projection", "Its standing", "Among all 18 methods"]
    return table(header, rows)


PARTS = [false_findings, real_findings]
