"""Classifiers on arrays: a learnt space, then the nearest neighbour."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from eigenlens import constants
from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED, Array, spread_sample, squared_lengths
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.scatter import within_whitening
from eigenlens.numerics.whitening import Whitening
from eigenlens.parameters import check_transformer
from eigenlens.recognition.space import Space, preprocessed
from eigenlens.subspace.base import FLOATS, Shrinkage
from eigenlens.subspace.catalogue import AUTO, declared_labels
from eigenlens.subspace.labels import encode_groups, encode_labels, fit_with_groups
from eigenlens.subspace.lda import LDA
from eigenlens.subspace.sda import SDA
from eigenlens.subspace.spec import MethodSpec, describe_method


class Learnt(NamedTuple):
    space: Space
    method: Any  # the fitted subspace method, or None where there is no projection


class SubspaceClassifier(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator, ABC
):
    """What ``Recognizer`` asks of a method, and the scikit-learn interface that follows from it."""

    labels: ClassVar[str] = "some"

    @abstractmethod
    def learn(self, X: Array, y: Array, parts: Array | None, groups: Array) -> Learnt:
        """The space for checked rows, whose ``y`` numbers the classes, or is -1."""

    @abstractmethod
    def described(self) -> MethodSpec | str:
        """The spec that rebuilds it, or the name of the class that is not ours."""

    def takes_unlabelled(self) -> bool:
        return True

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        parts: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn from (n_samples, n_features). Beside two or more classes, -1 is no label.

        ``parts``, of shape (n_samples, n_parts, n_features), are further views of each sample,
        such as crops. They shape the space, and are never a nearest neighbour. Rows with the
        same value in ``groups`` share an inner fold.
        """
        rows = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        partial = y is not None and len(np.unique(np.asarray(y, str))) > 2
        self.classes_, numbers = encode_labels(rows, y, type(self).__name__, partial)
        views = None if parts is None else np.asarray(parts, rows.dtype)
        if views is not None and (views.ndim != 3 or views.shape[::2] != rows.shape):
            raise DataError(f"parts has shape {views.shape}; give (n_samples, n_parts, n_features)")
        self.space_, self.method_ = self.learn(rows, numbers, views, encode_groups(rows, groups))
        embedded = self.space_.embed(rows[numbers >= 0])
        self._search = NearestNeighbour(
            embedded, numbers[numbers >= 0], with_means=self.space_.class_means
        )
        self._n_features_out = embedded.shape[1]
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Unit rows, whose products are the cosines."""
        return self._embed(X)

    def decision_function(self, X: ArrayLike) -> Array:
        """Each class's score; with two classes, the lead of the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: ArrayLike) -> Array:
        embedded = self._embed(X)
        return self._search.class_scores(embedded)

    def _embed(self, X: ArrayLike) -> Array:
        check_is_fitted(self, "space_")
        return self.space_.embed(validate_data(self, X, dtype=FLOATS, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class BlendedLDA(SubspaceClassifier):
    """The recogniser's default method, ``auto``, as a classifier for any embeddings.

    Rows are compared by the mean of two cosines: in LDA's subspace, and in the whole space
    whitened by the within-class scatter. A class scores by its nearest row, and where there are
    ``parts`` by its mean too.
    With unlabelled rows it fits SDA, then fits again with the clearly
    recognised ones as classmates.

    Parameters
    ----------
    shrinkage : float or "auto"
        As in ``LDA``. With ``parts``, "auto" is 0.3.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    method_ : the fitted LDA or SDA

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from eigenlens import BlendedLDA
    >>> X, y = load_digits(return_X_y=True)
    >>> BlendedLDA().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.93
    True
    """

    def __init__(self, shrinkage: Shrinkage = "auto") -> None:
        self.shrinkage = shrinkage

    def described(self) -> MethodSpec | str:
        return (
            MethodSpec(AUTO, self.get_params()) if type(self) is BlendedLDA else type(self).__name__
        )

    def learn(self, X: Array, y: Array, parts: Array | None, groups: Array) -> Learnt:
        settings: dict[str, Any] = {"shrinkage": self.shrinkage}
        if parts is not None:  # which would sit on both sides of the inner folds, so none are made
            settings["rescale"] = "never"
            if self.shrinkage == "auto":
                settings["shrinkage"] = constants.BLEND_SHRINKAGE
        if not (y == UNLABELLED).any():
            return self._learn_with(LDA(**settings), X, y, parts, groups)
        first = self._learn_with(SDA(**settings), X, y, parts, groups)
        if first.method is None:
            return first
        guessed = _with_sure_guesses(first.space, X, y)
        return self._learn_with(SDA(**settings), X, guessed, parts, groups)

    @staticmethod
    def _learn_with(method: LDA, X: Array, y: Array, parts: Array | None, groups: Array) -> Learnt:
        views, views_y = _with_parts(X, y, parts)
        whitening = _whitening(views, views_y)
        # Without parts a class is less compact, and its mean raised the error.
        class_means = parts is not None
        if _nothing_to_separate(X, y):
            return Learnt(Space(None, whitening, blend=True, class_means=class_means), None)
        method.fit(views, views_y, groups if parts is None else None)
        projection = method.projection().leading(constants.MOST_DIRECTIONS)
        bias = _rms_length(projection(_sample(X, y)))
        return Learnt(
            Space(projection, whitening, bias, blend=True, class_means=class_means), method
        )


class NearestInSubspace(SubspaceClassifier):
    """The papers' classifier: the nearest row by cosine after ``method``, which may be None."""

    def __init__(self, method: Any = None) -> None:
        self.method = method

    def described(self) -> MethodSpec | str:
        return describe_method(self.method) or type(self.method).__name__

    def takes_unlabelled(self) -> bool:
        return declared_labels(self.method) != "yes"

    def learn(self, X: Array, y: Array, parts: Array | None, groups: Array) -> Learnt:
        whitening = _whitening(*_with_parts(X, y, parts))
        if self.method is None or _nothing_to_separate(X, y):
            return Learnt(Space(None, whitening), None)
        fitted = fit_with_groups(clone(self.method), X, y, groups)
        projection = fitted.projection() if describe_method(fitted) else fitted.transform
        projected = np.asarray(projection(_sample(X, y)))
        if not np.isfinite(projected).all():
            raise DataError(f"{type(fitted).__name__} gave values that are not finite")
        bias = _rms_length(projected) if projected.shape[1] <= 2 else 0.0
        return Learnt(Space(projection, whitening, bias), fitted)


class Preprocessed(SubspaceClassifier):
    """A classifier behind a user's transformer, which is fitted on the same labelled rows."""

    def __init__(self, preprocessing: Any, classifier: SubspaceClassifier) -> None:
        self.preprocessing = preprocessing
        self.classifier = classifier

    def described(self) -> MethodSpec | str:
        return self.classifier.described()

    def takes_unlabelled(self) -> bool:
        return self.classifier.takes_unlabelled()

    def learn(self, X: Array, y: Array, parts: Array | None, groups: Array) -> Learnt:
        fitted = clone(self.preprocessing).fit(X[y >= 0], y[y >= 0])
        rows, parts = preprocessed(fitted, X, parts)
        space, method = self.classifier.learn(rows, y, parts, groups)
        return Learnt(replace(space, preprocessing=fitted), method)


def classifier_for(method: Any) -> SubspaceClassifier:
    """The classifier for a ``method``: text or its spec, a transformer, or such a classifier."""
    spec = MethodSpec.parse(method) if isinstance(method, str) else method
    built = (
        spec.build({AUTO: BlendedLDA()})
        if isinstance(spec, MethodSpec)
        else check_transformer(spec)
    )
    return built if isinstance(built, SubspaceClassifier) else NearestInSubspace(built)


def _with_parts(X: Array, y: Array, parts: Array | None) -> tuple[Array, Array]:
    if parts is None:
        return X, y
    views = (parts if (y >= 0).all() else parts[y >= 0]).reshape(-1, X.shape[1])
    return np.vstack([X, views]), np.append(y, np.repeat(y[y >= 0], parts.shape[1]))


def _whitening(X: Array, y: Array) -> Whitening:
    if (y < 0).any():
        X, y = X[y >= 0], y[y >= 0]
    return within_whitening(X, np.unique(y, return_inverse=True)[1], constants.BLEND_SHRINKAGE)


def _nothing_to_separate(X: Array, y: Array) -> bool:
    return len(np.unique(y[y >= 0])) < 2 or bool((X[0] == X).all())


def _sample(X: Array, y: Array) -> Array:
    return X[spread_sample(np.flatnonzero(y >= 0), 2000)]


def _rms_length(rows: Array) -> float:
    return float(np.sqrt(squared_lengths(rows).mean()))


def _with_sure_guesses(space: Space, X: Array, y: Array) -> Array:
    """``y``, with a label for each unlabelled row that is named beyond doubt."""
    known, unknown = np.flatnonzero(y >= 0), np.flatnonzero(y < 0)
    best = NearestNeighbour(space.embed(X[known]), y[known]).rank(space.embed(X[unknown]), 2)
    plain = NearestNeighbour(space.embed_unprojected(X[known]), y[known])
    cosine = plain.class_scores(space.embed_unprojected(X[unknown]))
    cosine = cosine[np.arange(len(unknown)), np.searchsorted(plain.classes, best.classes[:, 0])]
    sure = (best.scores[:, 0] - best.scores[:, 1] > constants.SELF_TRAINING_MARGIN) & (
        cosine > constants.SELF_TRAINING_COSINE
    )
    guessed = y.copy()
    guessed[unknown[sure]] = best.classes[sure, 0]
    return guessed
