"""The methods' timed work. Each function prepares its input, and returns the part to time."""

from pathlib import Path

import numpy as np

import eigenlens
from benchmarks.speed import peers

FURTHER_ROWS, GRAPH_ROWS, CODED_ROWS = 1000, 10_000, 600
# The fewer the rows, the further apart the classes: each shape can be learnt, but not perfectly.
SEPARATIONS = {(200, 1024): 0.45, (1600, 544): 0.25, (400, 2048): 0.25, (20_000, 544): 0.2}


def synthetic(
    n: int, d: int, classes: int = 40, separation: float = 0.2
) -> tuple[np.ndarray, np.ndarray]:
    """Class means, fifty shared factors of falling strength, and noise."""
    random, y = np.random.default_rng(0), np.arange(n) % classes
    factors = random.normal(size=(50, d)) * np.geomspace(0.6, 0.05, 50)[:, None]
    X, means = random.normal(size=(n, d)), separation * random.normal(size=(classes, d))
    for start in range(0, n, 2000):
        rows = slice(start, start + 2000)
        X[rows] += random.normal(size=(len(X[rows]), 50)) @ factors + means[y[rows]]
    return X, y


def learnable(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    """``n`` rows to fit, then further ones to test on."""
    return synthetic(n + FURTHER_ROWS, d, separation=SEPARATIONS[n, d])


def faces(data: Path, n: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.io import loadmat

    file = loadmat(data / "matrices/YaleB_32x32.mat")
    X = file["fea"][:n].astype(float)
    return X - X.mean(axis=0), file["gnd"].ravel()[:n]


def lda(n, d, solver, shrinkage, rescale="auto"):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    X, y = (whole[:n] for whole in learnable(n, d))
    if solver is None:
        return lambda: eigenlens.LDA(shrinkage=shrinkage, rescale=rescale).fit(X, y)
    shrinkage = None if solver == "svd" else shrinkage
    return lambda: LinearDiscriminantAnalysis(solver=solver, shrinkage=shrinkage).fit(X, y)


def lda_error(fitted, n, d):
    """The share of further rows that are not nearest to their class's mean."""
    from sklearn.neighbors import NearestCentroid

    X, y = learnable(n, d)
    if isinstance(fitted, eigenlens.LDA):
        X = fitted.transform(X)
        fitted = NearestCentroid().fit(X[:n], y[:n])
    return 1 - fitted.score(X[n:], y[n:])


def pca(n, d, ours):
    from sklearn.decomposition import PCA

    X, _ = synthetic(n, d)
    return lambda: (eigenlens.PCA if ours else PCA)(39).fit(X).explained_variance_.sum()


def graph_method(name, ours):
    from eigenlens.subspace.spec import MethodSpec

    X, y = synthetic(GRAPH_ROWS, 544)
    y[len(y) // 4 :] = -1
    if ours:
        method = MethodSpec(name, {"n_components": 39, "shrinkage": 0.5}).build()
        return lambda: method.fit(X, y).components_.T
    return lambda: peers.graph_method(name, X, y, 39)


def log_euclidean(ours):
    from eigenlens.subspace.isft.circles import log_euclidean_distances, neighbour_circles

    X, y = synthetic(400, 399)
    X -= X.mean(axis=0)
    circles = neighbour_circles(X, y)
    if ours:
        return lambda: log_euclidean_distances(X, circles)
    from pyriemann.geometry.distance import pairwise_distance

    unit = (X**2).sum(axis=1).mean()
    extended = np.column_stack([X, np.full(len(X), np.sqrt(unit))])
    moments = [np.cov(rows.T) + np.outer(rows.mean(0), rows.mean(0)) for rows in extended[circles]]
    matrices = np.array(moments) + 0.1 * unit * np.eye(400)
    return lambda: pairwise_distance(matrices, metric="logeuclid")


def l1_codes(data, ours):
    """Returns the summed objective."""
    from eigenlens.subspace.sparse import lasso

    X = (faces(data, CODED_ROWS) if data else synthetic(CODED_ROWS, 1024))[0]
    U = X / np.linalg.norm(X, axis=1, keepdims=True)
    penalties = 0.05 * np.abs(U @ U.T - np.eye(len(U))).max(axis=1)

    def work():
        codes = lasso.l1_codes(U, 0.05).toarray() if ours else peers.lasso_codes(U, 0.05)
        return ((U - codes @ U) ** 2).sum() / 2 + penalties @ np.abs(codes).sum(axis=1)

    return work


def gist(photos, ours):
    import cv2

    from eigenlens.features.registry import build_extractor
    from eigenlens.imaging.photo import read_photo

    cv2.setNumThreads(1)
    extractor = build_extractor("gist")
    pictures = [read_photo(photo, extractor.fit_size)[0] for photo in photos]
    describe = (lambda picture: extractor(picture).descriptor) if ours else peers.plain_gist
    return lambda: np.vstack([describe(picture) for picture in pictures])
