"""A trained model, which names photos. It needs no scikit-learn, and so starts quickly."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from eigenlens.errors import PhotoError
from eigenlens.features.describe import Describable, Runner, for_each_photo
from eigenlens.features.extractor import Description
from eigenlens.parameters import check_count, check_number
from eigenlens.recognition.calibration import Calibration, calibration_name, calibrations
from eigenlens.recognition.levels import Levels
from eigenlens.recognition.review import Review
from eigenlens.recognition.search import Evidence, Index, matches_patches
from eigenlens.recognition.space import Space
from eigenlens.sources.entry import Entry, Label
from eigenlens.store.gallery import Gallery


@dataclass(frozen=True)
class Candidate:
    label: Label
    score: float
    nearest_photo: str


@dataclass(frozen=True)
class Identification:
    """The answer for one photo.

    ``label`` is None for an unknown building, and for an unreadable photo, which has an
    ``error``. ``confidence`` is the chance that the first candidate is right, allowing that the
    photo may show something else altogether. ``familiarity`` is what a threshold acts on.
    """

    photo: str = ""
    label: Label | None = None
    confidence: float = 0.0
    candidates: tuple[Candidate, ...] = ()
    familiarity: float = 0.0
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        """The object that ``identify --json`` prints."""
        if self.error is not None:
            return {"photo": self.photo, "error": self.error}
        return {
            "photo": self.photo,
            "label": self.label,
            "confidence": round(self.confidence, 4),
            "familiarity": round(self.familiarity, 4),
            "candidates": [
                asdict(each) | {"score": round(each.score, 4)} for each in self.candidates
            ],
        }


@dataclass(frozen=True)
class Recipe:
    """What the user asked for, which a refit repeats, and what that came to."""

    method: str
    parameters: dict[str, Any] | None  # None for a method that is not ours
    threshold: float | None
    seed: int
    fitted_method: str
    shrinkage: float | None


@dataclass(frozen=True, eq=False)
class Model:
    features: Any  # an Extractor, or someone else's transformer
    gallery: Gallery
    space: Space
    levels: Levels
    recipe: Recipe
    review: Review

    def answer(self, photo: Describable, top: int = 3) -> Identification:
        """From a photo to its name: describe, retrieve, match, decide. Every caller ends here."""
        return self._decide(self.examine(photo.describe(), top), top)

    def examine(self, description: Description, top: int = 1) -> Evidence:
        [ranking] = self.index.retrieve(description.descriptor[None], top)
        return self.index.match(description, ranking)

    def identify(
        self, entries: Sequence[Entry], top: int = 3, runner: Runner | None = None
    ) -> Iterator[Identification]:
        """An answer for each entry, in order, as they become ready."""
        task = partial(self.answer, top=check_count("top", top))
        _ = self.index  # built once, before the threads need it
        results = for_each_photo(task, self.features, entries, runner)
        for entry, result in zip(entries, results, strict=True):
            answer = Identification(error=str(result)) if isinstance(result, PhotoError) else result
            yield replace(answer, photo=entry.path or entry.origin)

    @cached_property
    def index(self) -> Index:
        return Index(self.space, self.gallery.photos, np.arange(len(self.gallery.photos)))

    @property
    def calibration_name(self) -> str:
        with_patches = matches_patches(self.space, self.gallery.photos)
        return calibration_name(self.features, with_patches, len(self.gallery.buildings))

    @property
    def calibration(self) -> Calibration:
        return calibrations()[self.calibration_name]

    @property
    def threshold(self) -> float:
        given = self.recipe.threshold
        return self.calibration.least_familiarity if given is None else given

    def with_threshold(self, threshold: float | None) -> "Model":
        """The same model with a user's threshold; None gives it back its own."""
        if threshold == self.recipe.threshold:
            return self
        return replace(self, recipe=replace(self.recipe, threshold=check_threshold(threshold)))

    def _decide(self, evidence: Evidence, top: int) -> Identification:
        labels, names = self.gallery.labels, self.gallery.photos.name
        ranked = zip(*(column[:top] for column in evidence.ranking), strict=True)
        candidates = tuple(
            Candidate(labels[y], float(score), names[row]) for y, score, row in ranked
        )
        confidence = self.calibration.confidence(evidence, self.levels)
        known = confidence >= self.calibration.least_confidence
        if self.recipe.threshold is not None:
            known = evidence.first.familiarity >= self.recipe.threshold
        return Identification(
            label=candidates[0].label if known else None,
            confidence=confidence,
            candidates=candidates,
            familiarity=evidence.first.familiarity,
        )


def check_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else check_number("threshold", threshold, -1, 1)
