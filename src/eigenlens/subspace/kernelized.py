"""A kernel form of any method."""

from collections.abc import Callable
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.metrics import pairwise
from sklearn.utils import get_tags

from eigenlens.errors import DataError, ParameterError
from eigenlens.numerics.arrays import Array, blocks, spread_sample, squared_lengths
from eigenlens.numerics.kernels import Kernel, KernelName
from eigenlens.numerics.projection import Projection
from eigenlens.numerics.sparse_rows import dense
from eigenlens.parameters import check_choice, check_count, check_number
from eigenlens.subspace.base import Projector, SubspaceMethod
from eigenlens.subspace.labels import fit_with_groups
from eigenlens.subspace.pca import PCA


class Kernelized(Projector):
    """Put a Nystroem map of a kernel before a method.

    This gives kernel PCA, kernel LDA and, through LPP, Laplacian eigenmaps for new points.

    Parameters
    ----------
    method : an eigenlens method or None
        None is PCA. Its parameters are reached as ``method__n_components`` and so on.
    kernel : "rbf", "laplacian", "chi2", "poly", "sigmoid", "linear", "cosine" or a function
        The names are scikit-learn's. A function takes two matrices of rows, as in ``SVC``.
    n_landmarks : int
        With no more rows than this the kernel is exact. The cost grows with its cube.
    gamma : float or None
        By default 1 over the mean of what it multiplies: the kernel's distance between two rows,
        or for "poly" and "sigmoid" a row's squared length.
    degree, coef0
        As in scikit-learn's "poly" and "sigmoid".

    Attributes
    ----------
    method_ : the fitted method
    eigenvalues_ : ndarray of shape (n_components,)
    gamma_ : float

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from eigenlens import LDA, Kernelized
    >>> X, y = make_circles(100, factor=0.3, noise=0.05, random_state=0)
    >>> z = Kernelized(LDA()).fit_transform(X, y)[:, 0]
    >>> bool(z[y == 0].max() < z[y == 1].min() or z[y == 1].max() < z[y == 0].min())
    True
    """

    def __init__(
        self,
        method: SubspaceMethod | None = None,
        *,
        kernel: KernelName | Callable[[Array, Array], Array] = "rbf",
        n_landmarks: int = 1000,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.method = method
        self.kernel = kernel
        self.n_landmarks = n_landmarks
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Learn from (n_samples, n_features), and labels if the method uses any."""
        method = self._method()
        rows = dense(self._rows(X, ensure_min_samples=2))
        method.check_size(len(rows))
        lengths = squared_lengths(rows - rows.mean(axis=0, dtype=float))
        if (rows == rows[0]).all():
            raise DataError("all rows of X are the same, so there is no direction to learn")
        # Picking by distance from the mean needs no seed and ignores the order of the rows.
        order = np.argsort(lengths, kind="stable")
        landmarks = rows[spread_sample(order, check_count("n_landmarks", self.n_landmarks, 2))]
        kernel = self._kernel(landmarks, lengths.mean())
        self.gamma_ = kernel.gamma

        spectrum, axes = np.linalg.eigh(kernel(landmarks, landmarks))
        if spectrum[-1] <= 0:
            raise ParameterError("this kernel has no positive eigenvalue on X; choose another")
        stable = spectrum > 1e-10 * spectrum[-1]
        whitening = (axes[:, stable] / np.sqrt(spectrum[stable])) @ axes[:, stable].T
        mapped, mean = np.empty((len(rows), len(landmarks))), np.zeros(len(landmarks))
        for block in blocks(*mapped.shape):
            values = kernel(rows[block], landmarks)
            mapped[block] = values @ whitening
            mean += values.sum(axis=0) / len(rows)

        self.method_ = fit_with_groups(clone(method), mapped, y, groups)
        self.eigenvalues_ = self.method_.eigenvalues_.astype(rows.dtype)
        self.n_components_ = self.method_.n_components_
        components = self.method_.components_ @ whitening
        self._projection = Projection(mean, components, landmarks, kernel)
        return self

    def _kernel(self, landmarks: Array, variance: float) -> Kernel:
        if not callable(self.kernel):
            check_choice("kernel, unless a function,", self.kernel, get_args(KernelName))
        if self.gamma is not None:
            gamma = check_number("gamma", self.gamma, strict=True)
        elif self.kernel == "laplacian":
            gamma = 1 / pairwise.manhattan_distances(landmarks).mean()
        elif self.kernel == "chi2":
            gamma = -1 / pairwise.additive_chi2_kernel(landmarks).mean()
        elif self.kernel in ("poly", "sigmoid"):
            gamma = 1 / squared_lengths(landmarks).mean()
        else:
            gamma = 0.5 / variance
        coef0 = check_number("coef0", self.coef0, -np.inf)
        return Kernel(self.kernel, float(gamma), check_count("degree", self.degree), coef0)

    def textbook(self, **parameters: Any) -> Self:
        """An unfitted clone around the method's published form.

        ``parameters`` win over that preset; those that are not the kernel's go to the method.
        """
        own = {key: parameters.pop(key) for key in self.get_params(deep=False) if key in parameters}
        twin = clone(self).set_params(**own)
        inner = {key.removeprefix("method__"): value for key, value in parameters.items()}
        return twin.set_params(method=twin._method().textbook(**inner))

    def _method(self) -> SubspaceMethod:
        method = PCA() if self.method is None else self.method
        if not isinstance(method, SubspaceMethod) or get_tags(method).input_tags.pairwise:
            raise ParameterError(f"method must be an eigenlens method on rows; got {method!r}")
        return method

    def projection(self) -> Projection:
        return self._projection

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = getattr(self.method, "labels", "no") != "no"
        return tags
