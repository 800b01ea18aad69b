"""The recogniser as a scikit-learn classifier of photos."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from eigenlens.errors import ModelError, ParameterError, PhotoError
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.features.extractor import Extractor, View
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count
from eigenlens.recognition.answers import Identification
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.recognition.classifier import Preprocessed, SubspaceClassifier, classifier_for
from eigenlens.recognition.diagnostics import Review
from eigenlens.recognition.model import Model, check_threshold
from eigenlens.recognition.orientation import warn_of_turned_photos
from eigenlens.recognition.persistence import load_for_editing, load_model, save_model
from eigenlens.recognition.training import cross_validated, saved_classifier, train
from eigenlens.sources.collection import labelled_photos, listed_photos, unlabelled_photos
from eigenlens.sources.details import read_details
from eigenlens.sources.entry import Entry, Label
from eigenlens.sources.placing import warn_of_unused_positions, with_positions
from eigenlens.store.copies import as_originals
from eigenlens.store.gallery import Gallery
from eigenlens.store.writing import locked_existing
from eigenlens.subspace.catalogue import AUTO, NO_PROJECTION
from eigenlens.tracking.live import LiveAnswer, track
from eigenlens.tracking.segments import Segment
from eigenlens.tracking.sightings import Observer
from eigenlens.tracking.video import identify_video

_CROSS_VALIDATED_EDITS_UP_TO = 200  # photos; for more, that would take most of an edit's time
FilePath = str | os.PathLike[str]


class Recognizer(ClassifierMixin, BaseEstimator):
    """Learn to name photos: descriptors, then a subspace, then the nearest neighbour.

    Photos are paths, bytes, open files, PIL images or uint8 arrays. A folder, or a CSV with a
    ``path`` column, stands for the photos in it.

    Parameters
    ----------
    features : "dinov2", "gist", "pixels" or a transformer
        In a pipeline, the first step describes the photos, and later unfitted steps are fitted.
    method : "auto", "none", a transformer, or a name: "isft", "lda:shrinkage=0.5"
        "auto" is ``BlendedLDA``.
    threshold : float or None
        The familiarity, from -1 to 1, under which a photo is unknown. -1 names every photo.
        With None, the confidence decides. A new value needs no refit.
    seed : int
        Deals the folds of the cross-validation.

    Attributes
    ----------
    classes_ : ndarray
    threshold_ : float
        The familiarity under which a photo is unknown, unless spatial verification names it.
    review_ : Review
        The cross-validated accuracy, and what to fix in the training photos. After an edit of a
        large model, it is measured when it is first read.

    Examples
    --------
    >>> from eigenlens import Recognizer
    >>> from eigenlens.sources.street import render_street
    >>> photos, names = render_street(buildings=3, views=8)  # synthetic
    >>> model = Recognizer(features="gist").fit(photos[1:], names[1:])
    >>> model.identify(photos[0])[0].label == names[0]
    True
    """

    _model: Model
    _classifier: SubspaceClassifier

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
        strangers: Any = None,
        details: Any = None,
        positions: bool = False,
        runner: Runner | None = None,
    ) -> Self:
        """Learn from photos and labels, or from a folder of label folders or a CSV alone.

        Photos that share a value in ``groups`` (a walk, a day) stay on one side of the
        cross-validation. ``strangers`` are photos of things that the model should not name. An
        unreadable photo is named in a ``DataWarning`` and skipped.

        ``details`` gives labels ``lat``, ``lon`` and any other columns: the path of a CSV with a
        ``label`` column, or a mapping from each label to its columns.

        With ``positions`` the model keeps where each photo was taken, from a CSV's ``lat`` and
        ``lon`` or else from its GPS, and answers then have a ``position``.
        """
        features = resolve_features(self.features).extractor
        entries = self._entries(features, photos, labels, groups, unlabelled, strangers, positions)
        told = read_details(details)  # a bad row shows before any photo is described
        gallery = _with_photos(Gallery.empty(), features, features.training_view, entries, runner)
        return self._train(features, gallery.with_details(told), with_accuracy=True)

    def add(
        self,
        photos: Any = None,
        labels: Any = None,
        groups: Any = None,
        unlabelled: Any = None,
        *,
        strangers: Any = None,
        details: Any = None,
        positions: bool = False,
        relabel: bool = False,
        runner: Runner | None = None,
    ) -> Self:
        """Take in more photos, with the same result as ``fit`` on the old and new together.

        A photo that the model already has keeps its label, unless ``relabel`` is set.
        ``details`` alone need no refit.
        """
        old = self._fitted
        entries = self._entries(
            old.features, photos, labels, groups, unlabelled, strangers, positions
        )
        gallery, told = old.gallery, read_details(details)
        if entries:
            gallery = _with_photos(gallery, old.features, old.view, entries, runner, relabel)
        gallery = gallery.with_details(told)
        if gallery.photos is not old.gallery.photos:
            return self._train(old.features, gallery)
        self._model = old if gallery is old.gallery else replace(old, gallery=gallery)
        return self

    def remove(
        self, label: Label | None = None, *, photo: str | None = None, as_strangers: bool = False
    ) -> Self:
        """Forget a label, or one photo by the name that ``nearest_photo`` gives it.

        With ``as_strangers`` the photos stay, as things that the model should not name.
        """
        gallery = self._fitted.gallery
        return self._train(
            self._fitted.features, gallery.without(gallery.rows_of(label, photo), as_strangers)
        )

    def rename(self, old: Label, new: Label) -> Self:
        """Give a label another name. Only if that is in use are the two merged and refitted."""
        model = self._fitted
        if (renamed := model.renamed(old, new)) is None:
            return self._train(model.features, model.gallery.renamed(old, new))
        self._model = renamed
        return self

    def identify(
        self,
        photos: Any,
        top: int = 3,
        *,
        within: float | None = None,
        at: Any = None,
        only: Any = None,
        runner: Runner | None = None,
    ) -> list[Identification]:
        """For each photo: its label or None, a confidence, and the ``top`` candidates.

        ``only`` lists the labels to consider. ``within`` considers those so many metres from each
        photo's GPS, or from ``at``, a (lat, lon) pair. A photo of any other comes back unknown.
        """
        return self._answers(photos, top, runner, within=within, at=at, only=only)

    def detect(
        self,
        photos: Any,
        top: int = 3,
        *,
        within: float | None = None,
        at: Any = None,
        only: Any = None,
        runner: Runner | None = None,
    ) -> list[Identification]:
        """As ``identify``, and each answer's ``buildings`` lists every known one in the photo.

        Each has a ``label``, a ``confidence`` and a ``box``. The rest of the answer is that of the
        first, which is the surest. It needs DINOv2 and the default method.
        """
        return self._answers(
            photos, top, runner, every_building=True, within=within, at=at, only=only
        )

    def identify_video(
        self, video: Any, *, within: float | None = None, at: Any = None, only: Any = None
    ) -> Iterator[Segment]:
        """Which building is in view, and when. Segments are yielded as they close.

        ``video`` is a path, or any iterable of (seconds, photo) pairs. The rest are as in
        ``identify``.
        """
        return identify_video(Observer(self.model, within, at, only), video)

    def track(
        self, frames: Any, *, within: float | None = None, at: Any = None, only: Any = None
    ) -> Iterator[LiveAnswer]:
        """For each frame as it comes: a ``time``, ``label``, ``confidence`` and ``position``.

        The arguments are as in ``identify_video``. Earlier frames steady each label. ``frames`` is
        read on another thread, and where they come too fast, all but the newest are skipped.
        """
        return track(Observer(self.model, within, at, only), frames)

    def predict(self, photos: Any) -> Array:
        """The best label for each photo, however strange the photo is."""
        answers = self.identify(photos, 1)
        if failed := next((answer for answer in answers if answer.error), None):
            raise PhotoError(f"{failed.photo}: {failed.error}")
        return np.array([answer.candidates[0].label for answer in answers], self.classes_.dtype)

    def save(self, path: FilePath) -> None:
        """Write one file, which replaces any old one only once it is whole."""
        gallery = self.model.gallery
        # Windows refuses to replace a file that is mapped, as the one that was loaded may be.
        if (photos := gallery.photos.in_memory()) is not gallery.photos:
            gallery = replace(gallery, photos=photos)
            self._model = replace(self._model, gallery=gallery)
        save_model(self._model, Path(path))

    @classmethod
    def load(cls, path: FilePath, *, weights: FilePath | None = None) -> Self:
        """Open a saved model. ``weights`` is as in ``DinoV2``."""
        return cls._opened(load_model, path, weights)

    @classmethod
    @contextmanager
    def editing(
        cls, path: FilePath, *, backup: bool = False, weights: FilePath | None = None
    ) -> Iterator[Self]:
        """Load, change and save a model while other writers wait, so that no change is lost."""
        with locked_existing(Path(path)):
            recognizer = cls._opened(load_for_editing, path, weights)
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
        classes = list(self._fitted.gallery.sizes)
        return np.array(classes, None if len(set(map(type, classes))) == 1 else object)

    @property
    def threshold_(self) -> float:
        return self.model.threshold

    @property
    def review_(self) -> Review:
        if self._fitted.awaits_cross_validation:
            self._model = cross_validated(self._model, self._classifier)
        return self._model.review

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _answers(
        self,
        photos: Any,
        top: int,
        runner: Runner | None,
        every_building: bool = False,
        **filters: Any,
    ) -> list[Identification]:
        candidates = CandidateFilter(self.model.gallery, **filters)
        entries = listed_photos(self.model.features.photos_in(photos))
        return list(self.model.identify(entries, top, runner, candidates, every_building))

    def _settings(self) -> tuple[SubspaceClassifier, float | None, int]:
        classifier = classifier_for(self.method)
        if (preprocessing := resolve_features(self.features).preprocessing) is not None:
            classifier = Preprocessed(preprocessing, classifier)
        return classifier, check_threshold(self.threshold), check_count("seed", self.seed, 0)

    def _entries(
        self,
        features: Extractor,
        photos: Any,
        labels: Any,
        groups: Any,
        unlabelled: Any,
        strangers: Any,
        positions: bool,
    ) -> list[Entry]:
        # Bad settings show before any photo is described.
        takes_unlabelled = self._settings()[0].takes_unlabelled()
        photos, unlabelled, strangers = map(features.photos_in, (photos, unlabelled, strangers))
        entries = []
        if photos is not None:
            entries = labelled_photos(photos, labels, groups, keep_unlabelled=takes_unlabelled)
        extra = [] if unlabelled is None else unlabelled_photos(unlabelled)
        if extra and not takes_unlabelled:
            raise ParameterError(
                f"method {self.method} cannot use unlabelled photos; use auto or sda"
            )
        foreign = [] if strangers is None else unlabelled_photos(strangers)
        entries += [*extra, *(replace(entry, stranger=True) for entry in foreign)]
        if positions:
            return with_positions(entries)
        warn_of_unused_positions(entries)
        return entries

    @classmethod
    def _opened(cls, load: Callable[..., Model], path: FilePath, weights: FilePath | None) -> Self:
        model = load(Path(path), Path(weights) if weights else None)
        try:
            recipe, classifier = model.recipe, saved_classifier(model.recipe)
        except ParameterError as error:
            raise ModelError(f"{path}: a damaged model ({error})") from None
        method = getattr(classifier, "method", classifier) or NO_PROJECTION
        recognizer = cls(model.features, method, threshold=recipe.threshold, seed=recipe.seed)
        recognizer._model, recognizer._classifier = model, classifier
        return recognizer

    def _train(self, features: Extractor, gallery: Gallery, with_accuracy: bool = False) -> Self:
        gallery.check_named()
        classifier, threshold, seed = self._settings()
        model = train(features, gallery, classifier, threshold, seed)
        if with_accuracy or len(gallery.photos) <= _CROSS_VALIDATED_EDITS_UP_TO:
            model = cross_validated(model, classifier)
        self._model, self._classifier = model, classifier
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


def _with_photos(
    old: Gallery,
    features: Extractor,
    view: View,
    entries: list[Entry],
    runner: Runner | None,
    relabel: bool = False,
) -> Gallery:
    described = as_originals([*describe_readable(features, entries, runner, view)], old, relabel)
    gallery, known = old.with_photos(described, relabel), set(old.photos.digest)
    new = {found.digest: entry for entry, found in described if found.digest not in known}
    warn_of_turned_photos(gallery.photos, new, features, runner)
    return gallery
