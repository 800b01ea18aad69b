"""A trained model, which names photos. It needs no scikit-learn, and so starts quickly."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eigenlens import constants
from eigenlens.errors import PhotoError, warn
from eigenlens.features.describe import Describable, Runner, for_each_photo
from eigenlens.features.extractor import Description, Extractor, View
from eigenlens.imaging.box import Box
from eigenlens.imaging.photo import is_animated_gif
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count, check_number
from eigenlens.recognition.answers import Candidate, Identification
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.recognition.confidence import Calibration, calibration_name, calibrations
from eigenlens.recognition.decision import Decision, decide
from eigenlens.recognition.diagnostics import Review, fold_numbers
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.references import References
from eigenlens.recognition.regions import building_box, likeliest_region
from eigenlens.recognition.retrieval import Evidence, Index, log_nearer, matches_patches
from eigenlens.recognition.space import Space
from eigenlens.sources.entry import Entry, Label
from eigenlens.store.buildings import find_building
from eigenlens.store.gallery import Gallery
from eigenlens.text import counted


class Match(NamedTuple):
    """What one view of a photo came to."""

    description: Description
    evidence: Evidence
    confidence: float
    decision: Decision

    @property
    def building(self) -> int:
        """The first candidate's row among the gallery's buildings."""
        return self.evidence.ranking.classes[0]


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
    features: Extractor
    gallery: Gallery
    space: Space
    references: References
    recipe: Recipe
    review: Review

    def answer(
        self, photo: Describable, top: int = 3, candidates: CandidateFilter | None = None
    ) -> Identification:
        """From a photo to what the model says of it."""
        allowed = candidates.allowed(photo.photo) if candidates else None
        if allowed is not None and not allowed.any():
            photo.describe(self.view)  # an unreadable photo must still say so
            return Identification()
        return self._identification(self.best_match(photo, top, allowed), top)

    def best_match(self, photo: Describable, top: int = 1, allowed: Array | None = None) -> Match:
        """The match of the whole photo; or if that is unknown, of a crop that can be named."""
        whole = self._coarse_to_fine(photo, self.view.box, top, allowed)
        if whole.decision.named or whole.evidence.is_stranger or not self.matches_patches:
            return whole
        if region := likeliest_region(whole.description):
            crop = self._coarse_to_fine(photo, region, top, allowed, constants.CROP_GIVES_UP_UNDER)
            if crop.decision.named and crop.confidence >= constants.CROP_NAMES_AT:
                return crop
        return whole

    def match(
        self, photo: Description, top: int = 1, allowed: Array | None = None, coarse: bool = False
    ) -> Match:
        """Retrieve, verify and decide, for one view that is already described."""
        depth = top if allowed is None else len(allowed)  # the allowed ones may rank last
        [ranking] = self.index.retrieve(photo.descriptor[None], depth)
        evidence = self.index.match(photo, ranking, allowed)
        confidence = self.calibration(coarse).confidence(evidence, self.references)
        least, threshold = self.calibration().least_confidence, self.recipe.threshold
        return Match(
            photo, evidence, confidence, decide(photo, evidence, confidence, least, threshold)
        )

    def identify(
        self,
        entries: Sequence[Entry],
        top: int = 3,
        runner: Runner | None = None,
        candidates: CandidateFilter | None = None,
    ) -> Iterator[Identification]:
        """An answer for each entry, in order, as they become ready."""
        top = check_count("top", top)
        if candidates and (unplaced := candidates.unplaced):
            warn(
                f"left out {counted(len(unplaced), 'label')} with no position, such as "
                f"{unplaced[0]}; give lat and lon with add --details"
            )
        _ = self.index  # built once, before the threads need it
        results = for_each_photo(
            lambda photo: self.answer(photo, top, candidates), self.features, entries, runner
        )
        for entry, result in zip(entries, results, strict=True):
            answer = Identification(error=str(result)) if isinstance(result, PhotoError) else result
            if is_animated_gif(entry.photo):
                warn(f"{entry}: only its first frame is named; for the rest use eigenlens video")
            yield replace(answer, photo=entry.path or entry.origin)

    @cached_property
    def index(self) -> Index:
        return Index(self.space, self.gallery.photos, np.arange(len(self.gallery.photos)))

    @property
    def matches_patches(self) -> bool:
        return matches_patches(self.space, self.gallery.photos)

    @property
    def view(self) -> View:
        """Letterboxing is cut off, unless the model's own photos were described with theirs."""
        return self.features.training_view if self.gallery.photos.has_patches else View()

    @property
    def awaits_cross_validation(self) -> bool:
        """Whether an edit left the accuracy unmeasured, though it could be measured."""
        if self.review.accuracy is not None or self.review.failed_folds:
            return False
        photos = self.gallery.photos
        return bool((fold_numbers(photos, related_photos(photos), self.recipe.seed) >= 0).any())

    def calibration_name(self, coarse: bool = False) -> str:
        n_buildings = len(self.gallery.buildings)
        return calibration_name(self.features, self.matches_patches, coarse, n_buildings)

    def calibration(self, coarse: bool = False) -> Calibration:
        return calibrations()[self.calibration_name(coarse)]

    @property
    def threshold(self) -> float:
        given = self.recipe.threshold
        return self.calibration().least_familiarity if given is None else given

    def with_threshold(self, threshold: float | None) -> "Model":
        """The same model with a user's threshold; None gives it back its own."""
        if threshold == self.recipe.threshold:
            return self
        return replace(self, recipe=replace(self.recipe, threshold=check_threshold(threshold)))

    def renamed(self, old: Label, new: Label) -> "Model | None":
        """The same model with one label changed. None for a merge, which needs a refit."""
        gallery = self.gallery.renamed(old, new)
        if len(gallery.buildings) < len(self.gallery.buildings):
            return None
        row = find_building(self.gallery.buildings, old)
        review = self.review.renamed(self.gallery.labels[row], gallery.labels[row])
        return replace(self, gallery=gallery, review=review)

    def _coarse_to_fine(
        self,
        photo: Describable,
        box: Box | None,
        top: int,
        allowed: Array | None,
        give_up_under: float = 0,
    ) -> Match:
        if self.matches_patches:
            coarse = self.match(photo.describe(View(box, coarse=True)), top, allowed, coarse=True)
            if self._settles(coarse) or coarse.confidence < give_up_under:
                return coarse
        return self.match(photo.describe(View(box)), top, allowed)

    def _settles(self, coarse: Match) -> bool:
        """A look-alike can lead all the rest by far, and only the full pass tells it apart."""
        first, stranger, own = coarse.evidence.first, coarse.evidence.stranger, self.references.own
        if stranger and first.familiarity - stranger.familiarity < constants.COARSE_STRANGER_MARGIN:
            return False
        if own and log_nearer(own.cosine, first.cosine) > math.log(constants.COARSE_MOST_DISTANCE):
            return False
        return coarse.decision.named and coarse.confidence >= constants.COARSE_SETTLES_AT

    def _identification(self, match: Match, top: int) -> Identification:
        description, evidence, confidence, (named, _) = match
        labels, photos = self.gallery.labels, self.gallery.photos
        ranked = zip(*(column[:top] for column in evidence.ranking), strict=True)
        details = self.gallery.buildings[match.building].details
        return Identification(
            label=labels[match.building] if named else None,
            confidence=confidence,
            candidates=tuple(
                Candidate(labels[y], float(score), photos.name[row], photos.digest[row])
                for y, score, row in ranked
            ),
            familiarity=evidence.first.familiarity,
            box=building_box(description) if named and description.attention.size else None,
            details=dict(details) if named and details else None,
        )


def check_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else check_number("threshold", threshold, -1, 1)
