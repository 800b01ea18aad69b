"""The recogniser as a scikit-learn classifier of photos."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from eigenlens.errors import ModelError, ParameterError, PhotoError
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.features.transformers import DinoV2, Pixels, resolve_features
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count
from eigenlens.recognition.gallery import Gallery
from eigenlens.recognition.learning import AUTO
from eigenlens.recognition.loading import load_model
from eigenlens.recognition.model import Identification, Model, check_threshold
from eigenlens.recognition.review import Review
from eigenlens.recognition.saving import locked_existing, save_model
from eigenlens.recognition.training import train
from eigenlens.sources.collection import labelled_photos, listed_photos
from eigenlens.sources.entry import Entry, Label
from eigenlens.subspace.catalogue import build_method, parse_method, takes_unlabelled

FilePath = str | os.PathLike[str]


class Recognizer(ClassifierMixin, BaseEstimator):
    """Learn to name photos: descriptors, then a subspace, then the nearest neighbour.

    Photos are paths, PIL images or uint8 RGB arrays. A folder, or a CSV with a ``path``
    column, stands for the photos in it.

    Parameters
    ----------
    features : "dinov2", "gist", "pixels" or a transformer
    method : "auto", "none", a transformer, or a name: "isft", "lda:shrinkage=0.5"
        "auto" is LDA, or SDA with unlabelled photos, joined with the rest of the whitened space.
    threshold : float or None
        The familiarity, from -1 to 1, under which a photo is unknown. None lets the model set
        it, and -1 names every photo. A new value needs no refit.
    seed : int
        Deals the folds of the cross-validation.

    Attributes
    ----------
    classes_ : ndarray
    threshold_ : float
        The threshold in force.
    review_ : Review
        The cross-validated accuracy, and what to fix in the training photos.

    Examples
    --------
    >>> from eigenlens import Recognizer
    >>> from eigenlens.sources.street import render_street
    >>> photos, names = render_street(buildings=3, views=8)  # synthetic
    >>> model = Recognizer(features="gist").fit(photos[1:], names[1:])
    >>> model.identify(photos[0])[0].label == names[0]
    True
    """

    def __init__(
        self,
        features: Any = "dinov2",
        method: Any = AUTO,
        *,
        threshold: float | None = None,
        seed: int = 0,
    ) -> None:
        self.features = features
        self.method = method
        self.threshold = threshold
        self.seed = seed

    def fit(
        self,
        photos: Any,
        labels: Any = None,
        groups: Any = None,
        unlabelled: Any = None,
        *,
        runner: Runner | None = None,
    ) -> Self:
        """Learn from photos and labels, or from a folder of label folders or a CSV alone.

        Photos that share a value in ``groups`` (a walk, a day) stay on one side of the
        cross-validation. An unreadable photo is named in a ``DataWarning`` and skipped.
        """
        features, entries = (
            resolve_features(self.features),
            self._entries(photos, labels, groups, unlabelled),
        )
        return self._train(
            features, Gallery.empty().with_photos(describe_readable(features, entries, runner))
        )

    def add(
        self,
        photos: Any,
        labels: Any = None,
        groups: Any = None,
        unlabelled: Any = None,
        *,
        relabel: bool = False,
        runner: Runner | None = None,
    ) -> Self:
        """Take in more photos, with the same result as ``fit`` on the old and new together.

        A photo that the model already has keeps its label, unless ``relabel`` is set.
        """
        old, entries = self._fitted, self._entries(photos, labels, groups, unlabelled)
        gallery = old.gallery.with_photos(describe_readable(old.features, entries, runner), relabel)
        return (
            self if gallery.records == old.gallery.records else self._train(old.features, gallery)
        )

    def remove(self, label: Label | None = None, *, photo: str | None = None) -> Self:
        """Forget a label, or one photo by the name that ``nearest_photo`` gives it."""
        return self._train(self._fitted.features, self._fitted.gallery.without(label, photo))

    def rename(self, old: Label, new: Label) -> Self:
        """Give a label another name. If that name is in use, the two are merged."""
        return self._train(self._fitted.features, self._fitted.gallery.renamed(old, new))

    def identify(
        self, photos: Any, top: int = 3, *, runner: Runner | None = None
    ) -> list[Identification]:
        """For each photo: its label or None, a confidence, and the ``top`` candidates."""
        return list(self.model.identify(listed_photos(photos), top, runner))

    def predict(self, photos: Any) -> Array:
        """The best label for each photo, however strange the photo is."""
        answers = self.identify(photos, 1)
        if failed := next((answer for answer in answers if answer.error), None):
            raise PhotoError(f"{failed.photo}: {failed.error}")
        return np.array([answer.candidates[0].label for answer in answers], self.classes_.dtype)

    def save(self, path: FilePath) -> None:
        """Write one file, which replaces any old one only once it is whole."""
        save_model(self.model, Path(path))

    @classmethod
    def load(cls, path: FilePath, *, weights: FilePath | None = None) -> Self:
        """Open a saved model. ``weights`` is as in ``DinoV2``."""
        model = load_model(Path(path), Path(weights) if weights else None)
        recipe, features = model.recipe, model.features.name
        if features == "pixels":
            features = Pixels(model.features.size)
        elif features == "dinov2" and weights:
            features = DinoV2(weights)
        try:
            method = (
                AUTO if recipe.method == AUTO else build_method(recipe.method, recipe.parameters)
            )
        except ParameterError as error:
            raise ModelError(f"{path}: a damaged model ({error})") from None
        recognizer = cls(features, method or "none", threshold=recipe.threshold, seed=recipe.seed)
        recognizer._model = model
        return recognizer

    @classmethod
    @contextmanager
    def editing(
        cls, path: FilePath, *, backup: bool = False, weights: FilePath | None = None
    ) -> Iterator[Self]:
        """Load, change and save a model while other writers wait, so that no change is lost."""
        with locked_existing(Path(path)):
            recognizer = cls.load(path, weights=weights)
            before = recognizer.model
            yield recognizer
            if recognizer.model is not before:
                save_model(recognizer.model, Path(path), backup)

    @property
    def model(self) -> Model:
        """The fitted state, with the present ``threshold``."""
        self._model = self._fitted.with_threshold(self.threshold)
        return self._model

    @property
    def classes_(self) -> Array:
        classes = self._fitted.gallery.classes
        return np.array(classes, None if len(set(map(type, classes))) == 1 else object)

    @property
    def threshold_(self) -> float:
        return self.model.threshold

    @property
    def review_(self) -> Review:
        return self._fitted.review

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _settings(self) -> tuple[Any, float | None, int]:
        method = self.method
        if isinstance(method, str):
            method = AUTO if method.lower() == AUTO else build_method(*parse_method(method))
        elif not (hasattr(method, "fit") and hasattr(method, "transform")):
            raise ParameterError(f"method must be a name or a transformer; got {method!r}")
        return method, check_threshold(self.threshold), check_count("seed", self.seed, 0)

    def _entries(self, photos: Any, labels: Any, groups: Any, unlabelled: Any) -> list[Entry]:
        method = self._settings()[0]  # bad settings show before any photo is described
        entries = [] if photos is None else labelled_photos(photos, labels, groups)
        extra = [] if unlabelled is None else listed_photos(unlabelled)
        if extra and method is not AUTO and not takes_unlabelled(method):
            raise ParameterError(
                f"method {self.method} cannot use unlabelled photos; use auto or sda"
            )
        return entries + [replace(entry, label=None) for entry in extra]

    def _train(self, features: Any, gallery: Gallery) -> Self:
        self._model = train(features, gallery, *self._settings())
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags
