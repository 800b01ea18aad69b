"""A trained model, which names photos. It needs no scikit-learn, and so starts quickly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eigenlens.errors import PhotoError, warn
from eigenlens.features.describe import Describable, Runner, for_each_photo
from eigenlens.features.extractor import Description, Look
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count, check_number
from eigenlens.recognition.answers import Candidate, Identification
from eigenlens.recognition.calibration import (
    Calibration,
    calibration_name,
    calibrations,
    falls_short,
)
from eigenlens.recognition.levels import Levels
from eigenlens.recognition.narrowing import Narrowing
from eigenlens.recognition.regions import building_box, likeliest_region
from eigenlens.recognition.review import Review
from eigenlens.recognition.search import Evidence, Index, matches_patches
from eigenlens.recognition.space import Space
from eigenlens.sources.entry import Entry, Label
from eigenlens.sources.framing import WHOLE, Box
from eigenlens.sources.photo import is_animated_gif
from eigenlens.store.buildings import find_building
from eigenlens.store.gallery import Gallery
from eigenlens.text import counted

_SETTLED = 0.72  # the confidence at which a coarse look is enough
_SECOND_CHANCE = 0.55  # a closer look is also a second chance to be wrong, so it needs this much
_HOPELESS = 0.17  # under this, a coarse closer look is not followed up


class Sighting(NamedTuple):
    """What one look at a photo found."""

    description: Description
    evidence: Evidence
    confidence: float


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

    def answer(
        self, photo: Describable, top: int = 3, narrowing: Narrowing | None = None
    ) -> Identification:
        """From a photo to its name, looking only as hard as needed. Every caller ends here."""
        allowed = narrowing.allowed(photo.photo) if narrowing else None
        if allowed is not None and not allowed.any():
            photo.describe(Look(self.framing))  # an unreadable photo must still say so
            return Identification()
        sighting = self._sight(photo, self.framing, top, allowed)
        unknown = self.matches_patches and not self._names(sighting)
        if unknown and (region := likeliest_region(sighting.description)):
            closer = self._sight(photo, region, top, allowed, give_up=_HOPELESS)
            if closer.confidence >= _SECOND_CHANCE and self._names(closer):
                sighting = closer
        return self._decide(sighting, top)

    def look(
        self, photo: Describable, look: Look, top: int = 1, allowed: Array | None = None
    ) -> Sighting:
        """Describe, retrieve, match."""
        description = photo.describe(look)
        depth = top if allowed is None else len(allowed)  # the allowed ones may rank last
        [ranking] = self.index.retrieve(description.descriptor[None], depth)
        evidence = self.index.match(description, ranking, allowed)
        confidence = self.calibration(look.coarse).confidence(evidence, self.levels)
        return Sighting(description, evidence, confidence)

    def identify(
        self,
        entries: Sequence[Entry],
        top: int = 3,
        runner: Runner | None = None,
        narrowing: Narrowing | None = None,
    ) -> Iterator[Identification]:
        """An answer for each entry, in order, as they become ready."""
        top = check_count("top", top)
        if narrowing and (unplaced := narrowing.unplaced):
            warn(
                f"left out {counted(len(unplaced), 'label')} with no position, such as "
                f"{unplaced[0]}; give lat and lon with add --details"
            )
        _ = self.index  # built once, before the threads need it
        results = for_each_photo(
            lambda photo: self.answer(photo, top, narrowing), self.features, entries, runner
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
    def framing(self) -> Box | None:
        """Bars are cut off, unless the model's photos were described with theirs."""
        return None if self.gallery.photos.has_patches else WHOLE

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

    def _sight(
        self,
        photo: Describable,
        box: Box | None,
        top: int,
        allowed: Array | None,
        give_up: float = 0,
    ) -> Sighting:
        """A coarse look if that settles it, and otherwise a full one."""
        if self.matches_patches:
            glance = self.look(photo, Look(box, coarse=True), top, allowed)
            settled = glance.confidence >= _SETTLED and self._names(glance)
            # A look-alike can lead all the rest by far, and only the full look tells it apart.
            settled = settled and not falls_short(glance.evidence, self.levels)
            if settled or glance.confidence < give_up:
                return glance
        return self.look(photo, Look(box), top, allowed)

    def _names(self, sighting: Sighting) -> bool:
        if sighting.description.blank:  # its noise can resemble anything
            return False
        if self.recipe.threshold is None:
            return sighting.confidence >= self.calibration().least_confidence
        return sighting.evidence.first.familiarity >= self.recipe.threshold

    def _decide(self, sighting: Sighting, top: int) -> Identification:
        (description, evidence, confidence), named = sighting, self._names(sighting)
        labels, names = self.gallery.labels, self.gallery.photos.name
        ranked = zip(*(column[:top] for column in evidence.ranking), strict=True)
        candidates = tuple(
            Candidate(labels[y], float(score), names[row]) for y, score, row in ranked
        )
        located = named and description.attention.size
        details = self.gallery.buildings[evidence.ranking.classes[0]].details
        return Identification(
            label=candidates[0].label if named else None,
            confidence=confidence,
            candidates=candidates,
            familiarity=evidence.first.familiarity,
            box=building_box(description) if located else None,
            details=dict(details) if named and details else None,
        )


def check_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else check_number("threshold", threshold, -1, 1)
