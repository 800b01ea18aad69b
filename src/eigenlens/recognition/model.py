"""A trained model, which names photos. It needs no scikit-learn, and so starts quickly."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eigenlens.errors import PhotoError
from eigenlens.features.describe import Description, Runner, describe
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count, check_number
from eigenlens.recognition.gallery import Gallery
from eigenlens.recognition.review import Review
from eigenlens.recognition.rule import RIVALS, Rule, confidence
from eigenlens.recognition.space import Index, Space
from eigenlens.sources.entry import Entry, Label

_BATCH = 64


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

    photo: str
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


class Recipe(NamedTuple):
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
    rule: Rule
    recipe: Recipe
    review: Review

    @cached_property
    def index(self) -> Index:
        numbers = self.gallery.numbers
        return Index(self.space, self.gallery.descriptors, numbers, np.flatnonzero(numbers >= 0))

    @property
    def threshold(self) -> float:
        return self.rule.threshold if self.recipe.threshold is None else self.recipe.threshold

    def with_threshold(self, threshold: float | None) -> "Model":
        """The same model with a user's threshold; None gives it back its own."""
        if threshold == self.recipe.threshold:
            return self
        return replace(self, recipe=self.recipe._replace(threshold=check_threshold(threshold)))

    def identify(
        self, entries: Sequence[Entry], top: int = 3, runner: Runner | None = None
    ) -> Iterator[Identification]:
        """An answer for each entry, in order, as they become ready."""
        check_count("top", top)
        batch: list[tuple[str, Description | PhotoError]] = []
        for entry, result in zip(entries, describe(self.features, entries, runner), strict=True):
            batch.append((entry.path or entry.origin, result))
            if len(batch) == _BATCH:
                yield from self._answer_batch(batch, top)
                batch = []
        yield from self._answer_batch(batch, top)

    def answer(self, names: Sequence[str], descriptors: Array, top: int) -> list[Identification]:
        """Answers for photos that are already described."""
        ranking = self.index.rank(descriptors, max(top, RIVALS))
        familiarity = self.index.familiarity(descriptors, ranking.classes[:, 0]).tolist()
        chances = confidence(ranking.scores, self.rule.temperature).tolist()
        labels, records = self.gallery.classes, self.gallery.records
        answers = []
        for name, known, chance, *ranked in zip(names, familiarity, chances, *ranking, strict=True):
            candidates = tuple(
                Candidate(labels[number], float(score), records[row].name)
                for number, score, row in zip(*(column[:top] for column in ranked), strict=True)
            )
            label = candidates[0].label if known >= self.threshold else None
            answers.append(Identification(name, label, chance, candidates, known))
        return answers

    def _answer_batch(
        self, batch: list[tuple[str, Description | PhotoError]], top: int
    ) -> Iterator[Identification]:
        good = [
            (name, result.views[0]) for name, result in batch if isinstance(result, Description)
        ]
        names, rows = [name for name, _ in good], np.array([row for _, row in good])
        answers = iter(self.answer(names, rows, top) if good else ())
        for name, result in batch:
            failed = isinstance(result, PhotoError)
            yield Identification(name, error=str(result)) if failed else next(answers)


def check_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else check_number("threshold", threshold, -1, 1)
