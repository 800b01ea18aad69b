"""Slow, literal versions of the methods: dense matrices, loops, and no code from the package."""

import numpy as np
from scipy import linalg
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist
from sklearn.linear_model import Lasso


def graph(distances, k, allowed=None):
    n = len(distances)
    W = np.zeros((n, n))
    for i in range(n):
        others = [j for j in range(n) if j != i and (allowed is None or allowed[i, j])]
        for j in sorted(others, key=lambda j: distances[i, j])[:k]:
            W[i, j] = W[j, i] = 1
    return W


def heat(X, allowed=None):
    squared = cdist(X, X, "sqeuclidean")
    W = graph(squared, 5, allowed)
    return W * np.exp(-squared / squared[W > 0].mean())


def scatter(X, W):
    return X.T @ (np.diag(W.sum(axis=1)) - W) @ X


def residual(X, S):
    return (X - S @ X).T @ (X - S @ X)


def sb(X, y):
    offsets = {c: X[y == c].mean(axis=0) - X.mean(axis=0) for c in set(y)}
    return sum((y == c).sum() * np.outer(offset, offset) for c, offset in offsets.items())


def sw(X, y):
    deviations = [x - X[y == c].mean(axis=0) for x, c in zip(X, y, strict=True)]
    return sum(np.outer(deviation, deviation) for deviation in deviations)


def plus(first, second):
    if np.trace(first) == 0:
        return second
    return first + second * np.trace(first) / np.trace(second)


def same(y):
    return y[:, None] == y


def l1(X, allowed=None, positive=False, penalty=0.05):
    n, d = X.shape
    lengths = np.linalg.norm(X, axis=1)
    U, S = X / lengths[:, None], np.zeros((n, n))
    for i in range(n):
        others = [j for j in range(n) if j != i and (allowed is None or allowed[i, j])]
        pull = U[others] @ U[i]
        most = pull.max() if positive else abs(pull).max()
        if most > 0:
            lasso = Lasso(
                penalty * most / d,
                fit_intercept=False,
                positive=positive,
                tol=1e-12,
                max_iter=10**6,
            )
            S[i, others] = lasso.fit(U[others].T, U[i]).coef_ * lengths[i] / lengths[others]
    return S


def lle(X):
    S = np.zeros((len(X), len(X)))
    for i, x in enumerate(X):
        near = np.argsort(np.linalg.norm(X - x, axis=1))[1:6]
        local = (X[near] - x) @ (X[near] - x).T
        weights = np.linalg.solve(local + 1e-3 * np.trace(local) * np.eye(5), np.ones(5))
        S[i, near] = weights / weights.sum()
    return S


def isoprojection(X, y):
    distances = cdist(X, X)
    W = graph(distances, 5)
    while np.isinf(G := floyd_warshall(W * distances)).any():
        i, j = np.unravel_index(np.where(np.isinf(G), distances, np.inf).argmin(), G.shape)
        W[i, j] = W[j, i] = 1
    H = np.eye(len(X)) - 1 / len(X)
    return X.T @ (-H @ G**2 @ H / 2) @ X, X.T @ X


def lpp(X, allowed=None):
    W = heat(X, allowed)
    return X.T @ np.diag(W.sum(axis=1)) @ X, scatter(X, W)


def sda(X, y):
    known = y != -1
    return sb(X[known], y[known]), plus(sw(X[known], y[known]), scatter(X, heat(X)))


def dne(X, y):
    distances = cdist(X, X)
    return scatter(X, graph(distances, 3, ~same(y)) - graph(distances, 3, same(y))), None


def lfda(X, y):
    n, distances = len(X), cdist(X, X)
    reach = [np.sort(distances[i, y == y[i]])[:8][-1] for i in range(n)]
    between, within = np.full((n, n), 1 / n), np.zeros((n, n))
    for i, j in np.argwhere(same(y)):
        scale, size = reach[i] * reach[j], (y == y[i]).sum()
        affinity = np.exp(-(distances[i, j] ** 2) / scale) if scale else 0
        between[i, j], within[i, j] = affinity * (1 / n - 1 / size), affinity / size
    return scatter(X, between), scatter(X, within)


def mfa(X, y):
    distances = cdist(X, X)
    W = np.zeros_like(distances)
    for c in set(y):
        pairs = [(i, j) for i in np.flatnonzero(y == c) for j in np.flatnonzero(y != c)]
        for i, j in sorted(pairs, key=lambda pair: distances[pair])[:20]:
            W[i, j] = W[j, i] = 1
    return scatter(X, W), scatter(X, graph(distances, 5, same(y)))


def olpp(X, count, shrinkage):
    """Cai et al.'s recurrence, which minimises the ratio, one direction after another."""
    A, B, basis = problem(MATRICES["lpp"], X, None, shrinkage)
    inverse, B = np.linalg.inv(basis.T @ A @ basis), basis.T @ B @ basis
    P, ratios = np.zeros((len(B), 0)), []
    for k in range(count):
        M = (np.eye(len(B)) - inverse @ P @ np.linalg.inv(P.T @ inverse @ P) @ P.T) @ inverse @ B
        values, vectors = np.linalg.eig(M)
        best = np.argsort(values.real)[k]  # each earlier direction leaves a zero
        P = np.column_stack([P, vectors[:, best].real])
        ratios.append(1 / values[best].real)
    return np.array(ratios), basis @ P


def dspp(X, y):
    S, distances = l1(X, same(y), positive=True), cdist(X, X)
    W = np.zeros_like(S)
    for i in np.flatnonzero(S.any(axis=1)):
        for j in np.flatnonzero((y != y[i]) & (distances[i] < distances[i, S[i].argmax()])):
            W[i, j] = W[j, i] = 1
    return plus(scatter(X, W), sb(X, y)), plus(scatter(X, (S + S.T) / 2), sw(X, y))


def circle_matrix(members, unit):
    m, s = members.mean(axis=0)[:, None], np.sqrt(unit)
    C = np.cov(members.T) if len(members) > 1 else 0
    G = np.block([[C + m @ m.T, s * m], [s * m.T, s**2]])
    return G + 0.1 * unit * np.eye(len(G))


def isft_steps(X, y):
    n = len(X)
    unit = (X**2).sum(axis=1).mean()
    S = np.zeros((n, n))
    for i in range(n):
        mates = [j for j in range(n) if y[j] == y[i] and j != i]
        gram = X[mates] @ X[mates].T + 0.01 * unit * np.eye(len(mates))
        S[i, mates] = np.linalg.solve(gram, X[mates] @ X[i])
    circles = [[i, *np.argsort(-abs(S[i]))[:3]] for i in range(n)]
    logs = []
    for circle in circles:
        values, axes = np.linalg.eigh(circle_matrix(X[sorted(circle)], unit))
        logs.append((axes * np.log(values) @ axes.T).ravel())
    chosen = []
    for c in set(y):
        members = np.flatnonzero(y == c)
        ranked = members[np.argsort(-abs(S).sum(axis=0)[members])]
        chosen.extend(ranked[: int(np.ceil(len(members) / 2))])
    return S, np.array(circles), cdist(logs, logs), sorted(chosen)


def isft(X, y, euclidean=False, with_representatives=True):
    _, _, distances, chosen = isft_steps(X, y)
    order = np.empty(distances.shape, object)
    for (i, j), plain in np.ndenumerate(cdist(X, X)):
        order[i, j] = (0 if euclidean else distances[i, j], plain)
    A = scatter(X, graph(order, 10, ~same(y)))
    if with_representatives:
        A = plus(A, sb(X[chosen], y[chosen]))
    return A, scatter(X, graph(order, 5, same(y)))


MATRICES = {
    "pca": lambda X, y: (X.T @ X, None),
    "mds": lambda X, y: (X.T @ X, None),
    "lda": lambda X, y: (sb(X, y), sw(X, y)),
    "mmc": lambda X, y: (sb(X, y) - sw(X, y), None),
    "lpp": lambda X, y: lpp(X),
    "slpp": lambda X, y: lpp(X, same(y)),
    "npe": lambda X, y: (X.T @ X, residual(X, lle(X))),
    "isoprojection": isoprojection,
    "sda": sda,
    "dne": dne,
    "lfda": lfda,
    "mfa": mfa,
    "spp": lambda X, y: (X.T @ X, residual(X, l1(X))),
    "dlsp": lambda X, y: (X.T @ X, plus(residual(X, l1(X, same(y))), sw(X, y))),
    "dsnpe": lambda X, y: (sb(X, y) - sw(X, y) - residual(X, l1(X, same(y))), X.T @ X),
    "dspp": dspp,
    "isft": isft,
}


def problem(matrices, X, y, shrinkage):
    """A and the shrunk B in the data's own columns, and a basis of the data's span."""
    X = X - X.mean(axis=0)
    basis = linalg.orth(X.T, rcond=1e-9)
    A, B = matrices(X, y)
    if B is None:
        return A, np.eye(len(A)), basis
    return A, (1 - shrinkage) * B + shrinkage * np.trace(B) / basis.shape[1] * np.eye(len(B)), basis


def solve(matrices, X, y, count, shrinkage):
    A, B, basis = problem(matrices, X, y, shrinkage)
    values, vectors = linalg.eigh(basis.T @ A @ basis, basis.T @ B @ basis)
    return values[::-1][:count], basis @ vectors[:, ::-1][:, :count]
