"""What one would write without eigenlens, from OpenCV, scikit-learn and SciPy."""

import cv2
import numpy as np
from scipy import linalg, sparse
from sklearn.linear_model import Lasso
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

_Y, _X = np.mgrid[-4:5, -4:5]
_ENVELOPE = np.exp(-(_X**2 + _Y**2) / (2 * (7 / 3) ** 2))


def _gabor(degrees: int) -> list[np.ndarray]:
    angle = np.radians(degrees)
    kernel = _ENVELOPE * np.exp(2j * np.pi * (_X * np.cos(angle) + _Y * np.sin(angle)) / 7)
    kernel -= _ENVELOPE * kernel.sum() / _ENVELOPE.sum()
    kernel *= np.sqrt(2) / np.sqrt((_ENVELOPE**2).sum())
    return [kernel.real.astype("f4"), kernel.imag.astype("f4")]


_GABORS = [_gabor(degrees) for degrees in (0, 45, 90, 135)]


def plain_gist(pixels: np.ndarray) -> np.ndarray:
    """The definition, step by step, in OpenCV and float32."""
    r, g, b = cv2.split(pixels.astype(np.float32) / 255)
    brightest = np.maximum(np.maximum(r, g), b)
    inverse = (brightest >= 0.1) / np.maximum(brightest, 0.1)
    maps, pyramids = [], []
    for channel in ((r + g + b) / 3, (r - g) * inverse, (b - np.minimum(r, g)) * inverse):
        levels = [channel]
        for _ in range(8):
            levels.append(cv2.pyrDown(levels[-1]))
        pyramids.append(levels)
        for c, s in ((2, 5), (2, 6), (3, 6), (3, 7), (4, 7), (4, 8)):
            maps.append(cv2.absdiff(levels[c], cv2.resize(levels[s], levels[c].shape)))
    for level in pyramids[0][:4]:
        maps += [cv2.magnitude(*(cv2.filter2D(level, -1, k) for k in pair)) for pair in _GABORS]
    return np.ravel([cv2.resize(each, (4, 4), interpolation=cv2.INTER_AREA) for each in maps])


def graph_method(name: str, X: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    """The directions of LPP, NPE or SDA at shrinkage 0.5, as columns."""
    X = X - X.mean(axis=0)
    if name == "npe":
        near = NearestNeighbors(n_neighbors=5).fit(X).kneighbors(return_distance=False)
        offsets = X[near] - X[:, None]
        local = offsets @ offsets.transpose(0, 2, 1)
        local += 1e-3 * np.einsum("ijj->i", local)[:, None, None] * np.eye(5)
        weights = np.linalg.solve(local, np.ones((len(X), 5, 1)))
        residuals = (offsets * (weights / weights.sum(axis=1, keepdims=True))).sum(axis=1)
        A, B = X.T @ X, residuals.T @ residuals
    else:
        W = kneighbors_graph(X, 5, mode="distance").power(2)
        W = W.maximum(W.T)
        W.data = np.exp(-W.data / W.data.mean())
        degrees = np.asarray(W.sum(axis=1))
        B = X.T @ ((sparse.diags(degrees.ravel()) - W) @ X)
        if name == "lpp":
            A = X.T @ (degrees * X)
        else:
            known, labels = X[y >= 0], y[y >= 0]
            means = np.array([known[labels == c].mean(axis=0) for c in range(y.max() + 1)])
            offsets, deviations = means - known.mean(axis=0), known - means[labels]
            A, within = offsets.T * np.bincount(labels) @ offsets, deviations.T @ deviations
            B = within + B * np.trace(within) / np.trace(B)
    d = len(B)
    B = (B + np.trace(B) / d * np.eye(d)) / 2
    return linalg.eigh(A, B, subset_by_index=(d - count, d - 1))[1]


def lasso_codes(U: np.ndarray, penalty: float) -> np.ndarray:
    """One Lasso a sample, on a Gram matrix that is computed once."""
    gram, codes = U @ U.T, np.zeros((len(U),) * 2)
    for i in range(len(U)):
        others = np.arange(len(U)) != i
        alpha = penalty * np.abs(gram[i, others]).max() / U.shape[1]
        lasso = Lasso(
            alpha,
            fit_intercept=False,
            precompute=gram[others][:, others].copy("C"),
            max_iter=10_000,
        )
        codes[i, others] = lasso.fit(U[others].T, U[i], check_input=False).coef_
    return codes
