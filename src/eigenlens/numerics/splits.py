"""Splitting labelled rows so that related ones stay on one side."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from eigenlens import constants
from eigenlens.numerics.arrays import (
    Array,
    blocks,
    class_members,
    squared_distances,
    squared_lengths,
    unit_rows,
)
from eigenlens.numerics.sparse_rows import Rows, is_sparse


def row_identities(X: Rows) -> Array:
    """A number for each row, shared by its exact copies."""
    if is_sparse(X):
        X = X.sorted_indices()
        rows = (np.append(X.indices[a:b], X.data[a:b]) for a, b in pairwise(X.indptr))
    else:
        rows = (row + 0.0 for row in np.ascontiguousarray(X))
    digests = [hashlib.sha256(row.data).digest() for row in rows]
    return np.unique(digests, return_inverse=True)[1]


def merge_groups(keys: Sequence[Array]) -> Array:
    """Number the groups that form when rows with an equal key go together.

    Each array in ``keys`` holds whole numbers, of which negative ones join nothing.
    """
    from scipy import sparse  # here, since opening a model needs the rest and must be quick
    from scipy.sparse.csgraph import connected_components

    n = len(keys[0])
    links = []
    for key in keys:
        _, first, which = np.unique(key, return_index=True, return_inverse=True)
        links.append(np.column_stack([np.arange(n), first[which]])[key >= 0])
    starts, ends = np.vstack(links).T
    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(n, n))
    return connected_components(graph, directed=False)[1]


def join_near_duplicates(X: Array, y: Array, groups: Array) -> Array:
    """Let each group in turn take in the free groups that hold a near-copy of one of its rows.

    A group that was taken in takes in no other. Otherwise the frames of a slow pan would chain
    into one group, though its ends have nothing in common. Only classmates (y >= 0) count.
    """
    unit = unit_rows(X)
    unit -= unit.mean(axis=0)
    radius = constants.NEAR_DUPLICATE * 2 * squared_lengths(unit).mean()
    leaders = np.full(groups.max() + 1, -1)
    for members in class_members(y):
        if y[members[0]] < 0:
            continue
        classmates, their_groups = unit[members], groups[members]
        for block in blocks(len(members), len(members)):
            near = squared_distances(classmates[block], classmates) <= radius
            near &= their_groups[block, None] != their_groups
            for row in np.flatnonzero(near.any(axis=1)):
                if leaders[group := their_groups[block][row]] in (-1, group):
                    copies = their_groups[near[row]]
                    if len(free := copies[leaders[copies] < 0]):
                        leaders[free] = leaders[group] = group
    return np.where(leaders[groups] < 0, groups, leaders[groups])


def deal_folds(y: Array, groups: Array, lots: Array, n_folds: int) -> Array:
    """A fold for each row, with each class's groups dealt in the order of their ``lots``.

    A class's folds thus depend on no other class. One with a single group could not be
    recognised once held out, so it gets -1.
    """
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    folds = np.empty(len(first), int)
    for members in class_members(y[first]):
        order = members[np.argsort(lots[first[members]])]
        folds[order] = (lots[first[order[0]]] + np.arange(len(order))) % n_folds
    folds = folds[which]
    for members in class_members(y):
        if (folds[members] == folds[members[0]]).all():
            folds[members] = -1
    return folds


def random_training_rows(
    y: Array, groups: Array, wanted: Array, random: np.random.Generator
) -> Array:
    """``wanted[c]`` rows of each class c, from whole groups where that many can be had so.

    A class that is still short takes part of one more group, whose other rows must not be tested.
    """
    members = class_members(groups)
    contents = [np.unique(y[rows], return_counts=True) for rows in members]
    missing, order = wanted.copy(), random.permutation(len(members))
    untouched, chosen, passed = np.bincount(y), [], []
    for group in order:
        classes, counts = contents[group]
        if (counts <= missing[classes]).all():
            chosen.append(members[group])
            missing[classes] -= counts
            untouched[classes] -= counts
        else:
            passed.append(group)
    for group in passed:
        classes, counts = contents[group]
        # Never use up a class's last rows for testing, unless it has none to train on.
        spared = (untouched[classes] > counts).all() or (missing == wanted)[classes].any()
        if missing[classes].any() and spared:
            untouched[classes] -= counts
            for label in classes:
                rows = members[group][y[members[group]] == label]
                chosen.append(random.permutation(rows)[: missing[label]])
                missing[label] -= len(chosen[-1])
    return np.sort(np.concatenate(chosen))
