"""Splitting labelled rows so that related ones stay on one side."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenlens.numerics.arrays import UNLABELLED, Array, class_members, squared_lengths, unit_rows
from eigenlens.numerics.neighbours import Neighbours, nearest, within_classes

# As a share of the mean squared distance between all rows, at unit length.
_NEAR_DUPLICATE = 0.1


def merge_groups(keys: Sequence[Array], pairs: Array | None = None) -> Array:
    """Number the groups that form when rows with an equal key, or in a pair, go together.

    Each array in ``keys`` holds whole numbers, of which negative ones join nothing.
    """
    n = len(keys[0])
    links = [np.empty((0, 2), int) if pairs is None else pairs]
    for key in keys:
        _, first, which = np.unique(key, return_index=True, return_inverse=True)
        links.append(np.column_stack([np.arange(n), first[which]])[key >= 0])
    starts, ends = np.vstack(links).T
    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(n, n))
    return connected_components(graph, directed=False)[1]


def near_duplicates(X: Array, labels: Array) -> Array:
    """Pairs of classmates that hardly differ. Rows labelled -1 have no classmates."""
    unit = unit_rows(X)
    unit -= unit.mean(axis=0)

    def search(members: Array) -> Neighbours:
        if labels[members[0]] == UNLABELLED:
            return Neighbours.empty(len(members), 1)
        return nearest(unit[members], 5)

    found = within_classes(labels, 5, search)
    rows, places = np.nonzero(found.distances <= _NEAR_DUPLICATE * 2 * squared_lengths(unit).mean())
    return np.column_stack([rows, found.indices[rows, places]])


def deal_folds(labels: Array, groups: Array, n_folds: int, seed: int) -> Array:
    """A fold for each row, with each class's groups spread over the folds.

    A class with only one group could not be recognised once held out, so it gets -1.
    """
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort([np.random.default_rng(seed).random(len(first)), labels[first]])
    folds = (np.argsort(order) % n_folds)[which]
    for members in class_members(labels):
        if (folds[members] == folds[members[0]]).all():
            folds[members] = -1
    return folds


def random_training_rows(
    labels: Array, groups: Array, wanted: Array, random: np.random.Generator
) -> Array:
    """About ``wanted[c]`` rows of each class c, in whole groups; exactly so without groups."""
    members = class_members(groups)
    contents = [np.unique(labels[rows], return_counts=True) for rows in members]
    taken, chosen = np.zeros(len(wanted), int), np.zeros(len(members), bool)
    totals, order = np.bincount(labels), random.permutation(len(members))
    for group in order:
        classes, counts = contents[group]
        if (taken[classes] + counts <= wanted[classes]).all():
            chosen[group] = True
            taken[classes] += counts
    # Where no group fitted, take one that is too large: first one that leaves rows to test.
    for spare in (1, 0):
        for group in order[~chosen[order]]:
            classes, counts = contents[group]
            if (
                not taken[classes].all()
                and (taken[classes] + counts + spare <= totals[classes]).all()
            ):
                chosen[group] = True
                taken[classes] += counts
    return np.sort(np.concatenate([members[group] for group in np.flatnonzero(chosen)]))
