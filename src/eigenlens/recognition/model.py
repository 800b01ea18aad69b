"""A trained model, which names photos. It needs no scikit-learn, and so starts quickly."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from eigenlens.errors import PhotoError
from eigenlens.features.describe import Describable, Runner, for_each_photo
from eigenlens.parameters import check_count, check_number
from eigenlens.recognition.calibration import Calibration, confidence
from eigenlens.recognition.review import Review
from eigenlens.recognition.search import Evidence, Index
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
    ``error``. ``confidence`` is the chance that the first candidate is right, if the photo
    shows a building of the model at all; ``familiarity`` is what decides that.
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
    calibration: Calibration
    recipe: Recipe
    review: Review

    def answer(self, photo: Describable, top: int = 3) -> Identification:
        """From a photo to its name: describe, retrieve, match, decide. Every caller ends here."""
        description = photo.describe()
        [ranking] = self.index.retrieve(description.descriptor[None], top)
        evidence = self.index.match(description.descriptor, ranking)
        return self._decide(evidence, top)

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
    def threshold(self) -> float:
        given = self.recipe.threshold
        return self.calibration.threshold if given is None else given

    def with_threshold(self, threshold: float | None) -> "Model":
        """The same model with a user's threshold; None gives it back its own."""
        if threshold == self.recipe.threshold:
            return self
        return replace(self, recipe=replace(self.recipe, threshold=check_threshold(threshold)))

    def _decide(self, evidence: Evidence, top: int) -> Identification:
        labels, names = self.gallery.labels, self.gallery.photos.name
        ranked = zip(evidence.buildings[:top], evidence.scores, evidence.nearest_rows, strict=False)
        candidates = tuple(
            Candidate(labels[y], float(score), names[row]) for y, score, row in ranked
        )
        return Identification(
            label=candidates[0].label if evidence.familiarity >= self.threshold else None,
            confidence=float(confidence(evidence.scores[None], self.calibration.temperature)[0]),
            candidates=candidates,
            familiarity=evidence.familiarity,
        )


def check_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else check_number("threshold", threshold, -1, 1)
